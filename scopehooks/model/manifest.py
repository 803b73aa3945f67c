"""The record of one commit. `docs/manifests.md` describes the format."""

import json
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.folding import EXACT, Folding
from scopehooks.model.generated import Generated

VERSION = 1


class FileClass(StrEnum):
    EXPECTED = "expected"
    SHARED_APPROVED = "shared-approved"
    CARRIED = "carried"
    UNEXPECTED = "unexpected"
    CONCURRENT = "concurrent"


class UnreadableManifest(ValueError):
    pass


class NewerManifest(UnreadableManifest):
    pass


class FileRecord(NamedTuple):
    path: str
    status: str
    blob: str | None
    mode: str | None
    file_class: str
    notes: dict[str, Any]  # writers, approvedBy, adopted, widened, rule, owner

    def to_json(self) -> dict[str, Any]:
        fixed = {"path": self.path, "status": self.status, "class": self.file_class}
        return fixed | self.notes | {"mode": self.mode, "blob": self.blob}


class Rewrite(NamedTuple):
    how: str  # amend, rebase or cherry-pick
    commits: tuple[str, ...]
    actor: str
    task: str | None


class Manifest(NamedTuple):
    commit: str
    actor: str  # task, session, person, or unknown for the copy of a commit that had no manifest
    task: str | None = None
    session: str | None = None
    override: str | None = None
    overridden: tuple[dict[str, Any], ...] = ()
    inherited: tuple[dict[str, Any], ...] = ()  # findings on the commits that it replaces
    declaration: Declaration | None = None
    protected: tuple[str, ...] = ()
    generated: tuple[Generated, ...] = ()
    folding: Folding = EXACT  # how those patterns were matched, which a clone elsewhere cannot know
    sources: tuple[str, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()
    evidence: tuple[dict[str, Any], ...] = ()
    files: tuple[FileRecord, ...] = ()
    clone: str | None = None  # where the task worked

    def to_json(self) -> dict[str, Any]:
        optional = {
            "session": self.session,
            "clone": self.clone,
            "overridden": self.overridden,
            "inherited": self.inherited,
            "declaration": self.declaration and self.declaration.to_json(),
            "protected": self.protected,
            "generated": [entry.to_json() for entry in self.generated],
            "folds": self.folding.to_json(),
            "sources": self.sources,
            "rewrites": [rewrite._asdict() for rewrite in self.rewrites],
        }
        return {
            "version": VERSION,
            "commit": self.commit,
            "task": self.task,
            "actor": self.actor,
            "override": self.override,
            **{key: value for key, value in optional.items() if value},
            "evidence": self.evidence,
            "files": [file.to_json() for file in self.files],
        }

    def encode(self) -> bytes:
        """One file a line, so that `git log --notes` reads well."""
        data = self.to_json()
        files = ",\n".join(f"  {_dumps(file)}" for file in data.pop("files"))
        head = ",\n ".join(f'"{key}": {_dumps(value)}' for key, value in data.items())
        # A byte of a file name that is not UTF-8 becomes a JSON escape, which reads back as the same byte.
        return f'{{{head},\n "files": [\n{files}\n ]}}\n'.encode(errors="backslashreplace")


def decode(content: bytes | str) -> Manifest:
    """Notes come from other people's clones, so nothing about their shape is assumed."""
    try:
        text = content if isinstance(content, str) else content.decode()
        # Under notes.rewriteRef, git appends the original's note to the copy's.
        data = json.loads(text.partition('\n{"version": ')[0])
        if _typed(data["version"], int) != VERSION:
            kind = NewerManifest if data["version"] > VERSION else UnreadableManifest
            raise kind(f"has format version {data['version']}; this scopehooks reads {VERSION}")
        declaration = data.get("declaration")
        return Manifest(
            commit=_typed(data["commit"], str),
            actor=_typed(data["actor"], str),
            task=_typed(data["task"], str | None),
            session=_typed(data.get("session"), str | None),
            clone=_typed(data.get("clone"), str | None),
            override=_typed(data["override"], str | None),
            overridden=_each(data["overridden"], dict) if "overridden" in data else (),
            inherited=_each(data["inherited"], dict) if "inherited" in data else (),
            declaration=declaration and _declaration(tuple([(k, *_typed(v, list)) for k, v in declaration.items()])),
            protected=_patterns(data["protected"]) if "protected" in data else (),
            generated=tuple(
                [Generated(_patterns(g["paths"]), _patterns(g["from"])) for g in data.get("generated", ())]
            ),
            folding=Folding.from_json(_each(data["folds"], str)) if "folds" in data else EXACT,
            sources=_each(data["sources"], str) if "sources" in data else (),
            rewrites=tuple(map(_rewrite, data.get("rewrites", ()))),
            evidence=_each(data["evidence"], dict),
            files=tuple(map(_file, data["files"])),
        )
    except UnreadableManifest:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UnreadableManifest(f"is damaged ({type(error).__name__}: {error})") from None


@lru_cache(maxsize=1024)
def _declaration(sets: tuple[tuple[str, ...], ...]) -> Declaration:
    return Declaration.from_json({key: _patterns(values) for key, *values in sets})


def _file(data: dict[str, Any]) -> FileRecord:
    path, status, file_class = data.pop("path"), data.pop("status"), data.pop("class")
    blob, mode = data.pop("blob"), data.pop("mode")
    "".join((path, status, file_class, blob or "", mode or "", data.get("owner", "")))  # raises unless all are text
    return FileRecord(path, status, blob, mode, file_class, data)


def _rewrite(data: dict[str, Any]) -> Rewrite:
    how, actor, task = _typed(data["how"], str), _typed(data["actor"], str), _typed(data["task"], str | None)
    return Rewrite(how, _each(data["commits"], str), actor, task)


def _patterns(values: Any) -> tuple[str, ...]:
    if not all(map(patterns.is_safe, _each(values, str))):
        raise ValueError("a pattern is malformed")
    return tuple(values)


def _typed(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"unexpected {type(value).__name__}")
    return value


def _each(values: Any, kind: type) -> tuple[Any, ...]:
    return () if values == [] else tuple([_typed(value, kind) for value in _typed(values, list)])


def _dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
