"""The repository's optional settings."""

import re
from typing import NamedTuple

from scopehooks.model import patterns, yamlfile
from scopehooks.model.errors import BadInput
from scopehooks.model.generated import Generated

DIRECTORY = ".scopehooks"
CONFIG_FILES = (f"{DIRECTORY}/config.yaml", f"{DIRECTORY}/config.yml")
TASKS_DIRECTORY = f"{DIRECTORY}/tasks"
KEYS = ("protected", "sweep", "amend", "sync", "team", "generated", "resources", "verify", "invariants")


class Resource(NamedTuple):
    ports: tuple[int, int] | None = None
    env: str | None = None
    check: str | None = None  # a command that shows it to be sound after its holder died


class Invariant(NamedTuple):
    name: str
    covers: tuple[str, ...]
    about: str | None


class Config(NamedTuple):
    protected: tuple[str, ...] = ()
    sweep: str = "foreign"
    amend: str = "when-alone"
    sync: str = "manual"
    team: str | None = None  # the remote that keeps every clone's claims
    generated: tuple[Generated, ...] = ()
    resources: tuple[tuple[str, Resource], ...] = ()
    verify_run: str | None = None
    verify_links: tuple[str, ...] = ()
    invariants: tuple[Invariant, ...] = ()


def parse_config(file: str, content: bytes) -> Config:
    given = {key: field for key, field in yamlfile.load(file, content, KEYS).items() if not field.is_empty}
    default, verify = Config(), given["verify"].mapping(("run", "link")) if "verify" in given else {}
    resources = (
        [pair for item in given["resources"].items() for pair in item.mapping().items()] if "resources" in given else []
    )
    return Config(
        protected=given["protected"].patterns() if "protected" in given else default.protected,
        sweep=given["sweep"].choice("foreign", "always") if "sweep" in given else default.sweep,
        amend=given["amend"].choice("when-alone", "never") if "amend" in given else default.amend,
        sync=given["sync"].choice("manual", "on-push") if "sync" in given else default.sync,
        team=given["team"].parsed(_remote_name) if "team" in given else None,
        generated=tuple(map(_generated, given["generated"].items())) if "generated" in given else (),
        resources=tuple((name, _resource(field)) for name, field in resources),
        verify_run=verify["run"].text() if "run" in verify else None,
        verify_links=tuple(item.parsed(_link) for item in verify["link"].items()) if "link" in verify else (),
        invariants=tuple(_invariant(*pair) for pair in given["invariants"].mapping().items())
        if "invariants" in given
        else (),
    )


def _remote_name(text: str) -> str | None:
    if text.lower() in ("false", "no", "off"):
        return None
    if not re.fullmatch(r"\w[\w./-]{0,99}", text) or text.lower() in ("true", "yes", "on"):
        raise BadInput(f"{text[:80]!r} is not the name of a remote", "Write it as `team: origin`.")
    return text


def _generated(field: yamlfile.Field) -> Generated:
    parts = field.mapping(("paths", "from", "by"))
    paths, sources = (parts[key].patterns() if key in parts else () for key in ("paths", "from"))
    if not paths or not sources:
        raise field.error("an entry of `generated` needs both `paths` and `from`")
    return Generated(paths, sources, parts["by"].text() if "by" in parts else None)


def _invariant(name: str, field: yamlfile.Field) -> Invariant:
    parts = field.mapping(("covers", "about"))
    if "covers" not in parts or not (covers := parts["covers"].patterns()):
        raise field.error(f"invariant {name} needs `covers`: the symbols or files that it rests on")
    return Invariant(name, covers, parts["about"].text() if "about" in parts else None)


def _resource(field: yamlfile.Field) -> Resource:
    parts = field.mapping(Resource._fields)
    ports = parts["ports"].parsed(_port_range) if "ports" in parts else None
    env = parts["env"].text().removeprefix("$") if "env" in parts else None
    if env is not None and not re.fullmatch(r"[A-Za-z_]\w*", env, re.A):
        raise parts["env"].error(f"{env!r} cannot name an environment variable")
    return Resource(ports, env, parts["check"].text() if "check" in parts else None)


def _port_range(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,5})(?:\s*(?:[-\u2013]|\.\.)\s*(\d{1,5}))?", text)
    if not found or not 0 < int(found[1]) <= int(found[2] or found[1]) < 65536:
        raise BadInput(f"{text!r} is not a range of ports", "Write it as 3100-3199.")
    return int(found[1]), int(found[2] or found[1])


def _link(text: str) -> str:
    pattern = patterns.compiled(patterns.canonical(text))
    if not pattern.is_literal or pattern.negated:
        raise BadInput(f"{text} is not one file or directory")
    return pattern.prefix.removesuffix("/")


def task_named_by(path: str) -> str | None:
    """The task that a file at this path declares, if it is a task file."""
    directory, _, file = path.rpartition("/")
    name, _, extension = file.rpartition(".")
    return name if directory == TASKS_DIRECTORY and extension in ("yaml", "yml") and name else None
