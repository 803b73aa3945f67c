"""Proves that the hooks fire in every checkout, and that what they read is sound."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from scopehooks.git import hook_config
from scopehooks.git.checkout import Checkout
from scopehooks.guard import symbol_names
from scopehooks.guard.workspace import Workspace
from scopehooks.harnesses.known import HARNESSES
from scopehooks.install import agent_settings, chain, scripts
from scopehooks.install.layout import Layout
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import SELF, CannotCheck, Problem
from scopehooks.model.notice import Topic
from scopehooks.model.team_claims import REF as CLAIMS_REF
from scopehooks.store.plans import PlanFile
lazy from scopehooks.install import server
lazy from scopehooks.store import team_claims

PROBE_REPLY = "scopehooks: this hook fires\n"
_INSTALL = (SELF, "install")


class Check(NamedTuple):
    subject: str
    problem: Problem | None


def checks(workspace: Workspace) -> Iterator[Check]:
    if is_server(workspace.checkout):
        yield _check("the server's hook fires", server.probe, workspace.checkout)
        yield _check("the team's claims can be read", _team_claims, workspace)
    yield from _server_settings(workspace) if is_only_a_server(workspace.checkout) else _clone_checks(workspace)


def is_server(checkout: Checkout) -> bool:
    return server.is_installed(checkout) or is_only_a_server(checkout)


def is_only_a_server(checkout: Checkout) -> bool:
    """Some people keep a bare repository for its worktrees, and some checkouts are marked bare by accident."""
    git_dir = checkout.common_dir
    has_checkouts = (git_dir / "worktrees").exists() or (git_dir.name == ".git" and (git_dir / "index").exists())
    is_meant = server.is_installed(checkout) or not has_checkouts
    return checkout.is_bare and is_meant and not Layout(git_dir).home.exists()


def _team_claims(workspace: Workspace) -> None:
    tip = workspace.checkout.git("for-each-ref", "--format=%(objectname)", CLAIMS_REF).strip()
    team_claims.read(workspace.objects, tip or None)


def _server_settings(workspace: Workspace) -> Iterator[Check]:
    yield _check("the settings are valid", workspace.plans.config)
    for file in workspace.plans.task_files.values():
        yield _check(f"{file.path} is valid", file.declaration)


def _clone_checks(workspace: Workspace) -> Iterator[Check]:
    yield _check("git sees the checkout", _not_bare, workspace.checkout)
    for checkout in workspace.checkout.siblings():
        yield _check(f"hooks fire in {checkout.root}", _probe, checkout)
    settings = Layout(workspace.checkout.common_dir).settings()
    for name in settings.agents if settings else ():
        path = agent_settings.holding_ours(workspace.checkout.root, name, workspace.env) or HARNESSES[name].setup.file
        yield _check(f"{path} has our hooks in every checkout", _agent, workspace, name)
    for name in agent_settings.guarded(workspace.checkout) if settings else ():
        if settings and name not in settings.agents:  # a teammate committed them
            yield _check(f"{HARNESSES[name].title} runs our hooks", require_agent_hooks_on, workspace.checkout, name)
    for name, obstacle in agent_settings.left_to_the_user(workspace.checkout, workspace.env).items():
        workspace.tell(Topic.REMINDER, f"warning: no settings of {HARNESSES[name].title} have our hooks: {obstacle}")
    yield _check("the store opens", lambda: workspace.store.verify())
    yield _check("every manifest is in the notes", workspace.manifests.publish)
    yield _check("the settings are valid", _settings, workspace)
    for file in workspace.plans.task_files.values():
        yield _check(f"{file.path} is valid", _task_file, workspace, file)


def has_other_hook(workspace: Workspace, name: str) -> bool:
    """Whether any file but ours may run for this hook."""
    layout, directory = Layout(workspace.checkout.common_dir), workspace.hooks_directory
    kept = [layout.kept / f"{name}{suffix}" for suffix in ("", chain.PREK_SUFFIX)]
    is_theirs = (directory / name).exists() and not scripts.is_ours(directory / name)
    return directory == layout.home or is_theirs or any(map(os.path.lexists, kept))


def why_off(checkout: Checkout, directory: Path | None = None) -> Problem | None:
    """Why git would not run our hooks in this checkout."""
    layout, directory = Layout(checkout.common_dir), directory or hook_config.hooks_directory(checkout)
    absent = [
        name
        for name in scripts.GUARDS
        if not (scripts.is_ours(directory / name) and os.access(directory / name, os.X_OK))
    ]
    if not absent:
        return None
    if not layout.home.exists():
        return CannotCheck("the hooks are not installed", next_command=_INSTALL)
    if directory.resolve() in (layout.default_hooks, layout.home):
        return CannotCheck(f"the {absent[0]} hook was replaced, removed or made non-executable", next_command=_INSTALL)
    cause = f"core.hooksPath sends git to {directory}, past our hooks"
    if checkout.setting("--worktree", "core.hooksPath") and checkout.setting("extensions.worktreeConfig"):
        return CannotCheck(
            cause, next_command=("git", "-C", str(checkout.root), "config", "--worktree", "--unset", "core.hooksPath")
        )
    if any("hookspath" in value.lower() for name, value in checkout.env.items() if name.startswith("GIT_CONFIG_")):
        return CannotCheck(
            cause, "This shell sets it, so leave it. `scopehooks commit` checks and records commits all the same."
        )
    return CannotCheck(cause, next_command=_INSTALL)


def require_agent_hooks_on(checkout: Checkout, name: str) -> None:
    if found := agent_settings.switched_off_by(checkout, name):
        file, switch = found
        raise CannotCheck(f"`{switch.key}` in {file} turns our hooks off for {HARNESSES[name].title}", switch.advice)


def _not_bare(checkout: Checkout) -> None:
    """A hook that runs `git init` with git's variables still set leaves it so."""
    git_dir = checkout.common_dir
    is_marked = checkout.setting("--file", str(git_dir / "config"), "--type=bool", "core.bare") == "true"
    if is_marked and git_dir.name == ".git" and (git_dir / "index").exists():
        mend = ("git", "config", "core.bare", "false")
        raise CannotCheck(f"core.bare is set, though {git_dir.parent} is a checkout", next_command=mend)


def _probe(checkout: Checkout) -> None:
    if problem := why_off(checkout):
        raise problem
    for name in scripts.GUARDS:
        done = checkout.as_user("hook", "run", name, "--", "probe", env={"SCOPEHOOKS_PROBE": "1"}, capture=True)
        said = os.fsdecode(done.stdout + done.stderr)
        if PROBE_REPLY not in said:
            raise CannotCheck(f"the {name} hook did not answer", *said.splitlines()[:3], next_command=_INSTALL)


def _settings(workspace: Workspace) -> None:
    config = workspace.plans.config()
    symbol_names.require_all(workspace, [*config.protected, *(t for one in config.invariants for t in one.covers)])


def _task_file(workspace: Workspace, file: PlanFile) -> None:
    symbol_names.checked(workspace, file.declaration(), Declaration())


def _agent(workspace: Workspace, name: str) -> None:
    workspace.tell(Topic.REMINDER, HARNESSES[name].setup.reminder)
    for checkout in workspace.checkout.siblings():
        if not agent_settings.is_installed(checkout, name):
            raise CannotCheck(f"they are missing in {checkout.root}", next_command=(*_INSTALL, "--agent", name))
        require_agent_hooks_on(checkout, name)


def _check(subject: str, test: Callable[..., object], *arguments: object) -> Check:
    try:
        test(*arguments)
    except Problem as problem:
        return Check(subject, problem)
    return Check(subject, None)
