"""Where two tasks meet, and the order in which to merge them."""

from typing import Any, NamedTuple


class Meeting(NamedTuple):
    kind: str  # direct, blast_radius or shared_invariant
    tasks: tuple[str, str]  # for a blast radius, the caller's task and then the callee's
    chain: tuple[str, ...]  # the call chain; the one symbol or file; or each task's part in the invariant
    is_certain: bool = True
    invariant: str | None = None
    about: str | None = None

    def to_json(self) -> dict[str, Any]:
        invariant = {"invariant": self.invariant, "about": self.about} if self.invariant else {}
        return {
            "kind": self.kind,
            "tasks": sorted(self.tasks),
            "chain": self.chain,
            "certain": self.is_certain,
        } | invariant


class Landing(NamedTuple):
    task: str
    tip: str
    changed: int  # symbols
    impact: int  # those, and the symbols that reach them within two calls
    files: int
    whole_files: tuple[str, ...]  # changed, and not readable by symbol
    conflicts: tuple[str, ...] = ()
    in_the_way: tuple[str, ...] = ()  # files that it changes, and that are dirty where the branch is checked out
    repeats: tuple[str, ...] = ()  # symbols that a task before it in the order changes too
    outcome: str = "planned"  # or landed, already landed, conflicts, failed, blocked, not tried
    commit: str | None = None
    log: str | None = None  # the file that holds a failed check's output
    last_words: tuple[str, ...] = ()  # how that output ends, or why git would not move the branch
    is_live: bool = True  # its task has not been released

    @property
    def has_stopped(self) -> bool:
        return self.outcome in ("conflicts", "failed", "blocked")
