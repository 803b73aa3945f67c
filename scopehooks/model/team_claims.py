"""The file in the claims ref, format "claims 1". Anyone who can push may have written it, so none is trusted."""

import itertools
import json
import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from scopehooks.model import patterns
from scopehooks.model.declaration import KEYS, Declaration, is_task_name
from scopehooks.model.errors import CannotCheck
from scopehooks.model.task import Task

REF = "refs/scopehooks/claims"
FILE = "claims.json"
VERSION = 1
MAX_BYTES = 1 << 20
MAX_CLAIMS = 2000
CLOCK_SLACK = 600.0  # seconds by which two clones' clocks may disagree
CLONE_MARK = "@"  # between a task's name and its clone's id. No local name has one.

_ID = re.compile(r"[0-9a-f]{12}")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LAST_TIME = 1e11


class UnreadableClaims(CannotCheck):
    pass


class DamagedClaims(UnreadableClaims):
    def __init__(self, why: str) -> None:
        super().__init__(f"the team's claims in {REF} are damaged: {why}")


class NewerClaims(UnreadableClaims):
    def __init__(self) -> None:
        super().__init__(f"the team's claims in {REF} were written by a newer scopehooks", "Upgrade scopehooks.")


class State(StrEnum):
    HELD = "held"
    WAITING = "waiting"  # for `claim --wait`
    ENDED = "ended"  # by a person in another clone. It stays so that its own clone can be told.


class TeamClaim(NamedTuple):
    """Its times are by the clock of its own clone."""

    task: str
    clone: str
    declaration: Declaration  # only the writeSet, sharedSet and protectedSet
    claimed_at: float
    expires_at: float
    state: State = State.HELD
    written_at: float = 0
    stamp: str = ""  # random, and new with each push by that clone

    @property
    def name(self) -> str:
        """What other clones call it."""
        return f"{self.task}{CLONE_MARK}{self.clone[:8]}"

    def as_task(self, ends_at: float | None = None) -> Task:
        """A holder like any other, which is at work in no checkout here."""
        lease = max(self.expires_at - self.written_at, 0)
        active_at = self.written_at if ends_at is None else ends_at - lease
        return Task(
            name=self.name, claimed_at=self.claimed_at, active_at=active_at, ttl=lease, claimed=self.declaration
        )


class TeamClaims(NamedTuple):
    claims: tuple[TeamClaim, ...] = ()
    depth: int = 0  # commits in the ref's history, this one included

    def held_at(self, moment: float) -> list[TeamClaim]:
        return [one for one in self.claims if one.state == State.HELD and moment < one.expires_at + CLOCK_SLACK]


def publishable(declaration: Declaration) -> Declaration:
    """Resources and what a task reads stay in its clone, as does a pattern that other clones would refuse."""
    sets = (itertools.dropwhile(lambda text: text[0] == "!", filter(_is_pattern, texts)) for texts in declaration[:3])
    return Declaration(*(tuple(texts)[: patterns.MAX_PATTERNS] for texts in sets))


def encode(content: TeamClaims) -> bytes:
    """One claim to a line, so that `git log -p` reads well."""
    rows = ",\n".join(json.dumps(to_json(claim)) for claim in content.claims)
    return f'{{"version": {VERSION}, "depth": {content.depth}, "claims": [\n{rows}\n]}}\n'.encode()


def decode(content: bytes) -> TeamClaims:
    require_size(len(content))
    try:
        data = json.loads(content)
    except ValueError, RecursionError:
        raise DamagedClaims(f"{FILE} is not JSON") from None
    version = _field(data, "version", int)
    if version != VERSION:
        raise NewerClaims() if version > VERSION else DamagedClaims("there is no such version")
    if len(rows := _field(data, "claims", list)) > MAX_CLAIMS:
        raise DamagedClaims(f"there are more than {MAX_CLAIMS:,} claims")
    claims = tuple(map(_checked, rows))
    if len({(claim.name, claim.state) for claim in claims}) < len(claims):
        raise DamagedClaims("a claim is listed twice")
    return TeamClaims(claims, int(_number(data, "depth")))


def require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise DamagedClaims(f"{FILE} is over {MAX_BYTES >> 20} MB")


def to_json(claim: TeamClaim) -> dict[str, Any]:
    times = {"claimedAt": claim.claimed_at, "writtenAt": claim.written_at, "expiresAt": claim.expires_at}
    names = {"task": claim.task, "clone": claim.clone, "state": claim.state}
    return names | claim.declaration.to_json() | times | {"stamp": claim.stamp}


def from_json(row: Any) -> TeamClaim:
    """For a row that has been checked."""
    declaration = Declaration.from_json({key: row[key] for key in KEYS[:3] if key in row})
    times = row["claimedAt"], row["expiresAt"]
    return TeamClaim(
        row["task"], row["clone"], declaration, *times, State(row["state"]), row["writtenAt"], row["stamp"]
    )


def _checked(row: Any) -> TeamClaim:
    if not is_task_name(_field(row, "task", str)):
        raise DamagedClaims("a task has a name that is not allowed")
    if not all(_ID.fullmatch(_field(row, key, str)) for key in ("clone", "stamp")):
        raise DamagedClaims("an id is not 12 hex digits")
    if _field(row, "state", str) not in State:
        raise DamagedClaims("a claim has an unknown state")
    for key in ("claimedAt", "writtenAt", "expiresAt"):
        _number(row, key)
    sets: Iterable[list[Any]] = (_field(row, key, list) for key in KEYS[:3] if key in row)
    if not all(len(texts) <= patterns.MAX_PATTERNS and all(map(_is_pattern, texts)) for texts in sets):
        raise DamagedClaims(f"task {row['task']} has a pattern that is not allowed, or too many")
    return from_json(row)


def _is_pattern(text: object) -> bool:
    if not isinstance(text, str) or len(text) > 2 * patterns.MAX_LENGTH or _CONTROL.search(text):
        return False
    parts = text.removeprefix("!").partition("::")[0].removesuffix("/").split("/")
    return patterns.is_safe(text) and not {"", ".", ".."}.intersection(parts)


def _number(data: Any, key: str) -> float:
    if not 0 <= (value := _field(data, key, int, float)) < _LAST_TIME:
        raise DamagedClaims(f"`{key}` is out of range")
    return float(value)


def _field(data: Any, key: str, *kinds: type) -> Any:
    if not isinstance(data, dict) or type(data.get(key)) not in kinds:
        raise DamagedClaims(f"`{key}` is missing, or of the wrong kind")
    return data[key]
