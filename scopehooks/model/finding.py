"""What a rule found."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple


class Rule(StrEnum):
    SWEEP = "sweep"
    BYPASS = "bypass"
    NO_TASK = "no-task"
    WRONG_PLACE = "wrong-place"
    FOREIGN_COMMIT = "foreign-commit"
    AMEND_WIP = "amend-wip"
    FOREIGN_STASH = "foreign-stash"
    UNDOES_WORK = "undoes-work"
    PROTECTED = "protected"
    GENERATED = "generated"
    SHARED_UNAPPROVED = "shared-unapproved"
    FOREIGN = "foreign"
    OUT_OF_SCOPE = "out-of-scope"
    PRE_EXISTING = "pre-existing"
    CONCURRENT = "concurrent"
    BUILDS_ON = "builds-on"
    UNSURE = "unsure"
    STALE_WRITE = "stale-write"
    WRONG_TRAILER = "wrong-trailer"
    # Only `audit` finds these.
    MANIFEST_MISMATCH = "manifest-mismatch"
    BAD_MANIFEST = "bad-manifest"
    NO_MANIFEST = "no-manifest"
    OVERRIDE = "override"
    ADOPTED = "adopted"
    WIDENED = "widened"
    SHALLOW = "shallow"
    STRAY_FILE = "stray-file"


class Why(StrEnum):
    """Which of a rule's cases applies."""

    SECRET = "secret"
    EMBEDDED_REPOSITORY = "embedded-repository"
    SETTINGS = "settings"
    CONFIG = "config"
    PROTECTED_SET = "protected-set"
    SEVERAL_TASKS = "several-tasks"
    SEVERAL_AGENTS = "several-agents"
    STALE_INDEX = "stale-index"
    MOVED_BASE = "moved-base"
    MOVED_BASE_EDITED = "moved-base-edited"
    DROPPED_FROM_MERGE = "dropped-from-merge"
    KEPT_OURS = "kept-ours"
    WORKTREE = "worktree"
    BRANCH = "branch"
    PAUSED = "paused"
    SWITCH = "switch"
    STASH_ENTRY = "stash-entry"
    THEIR_LINES = "their-lines"
    UNKNOWN_RESULT = "unknown-result"
    BEING_WRITTEN = "being-written"
    OWNED_WHOLE = "owned-whole"
    IN_ORDER = "in-order"
    DOES_NOT_PARSE = "does-not-parse"
    HALF_A_MOVE = "half-a-move"
    NOT_LISTED = "not-listed"
    NOT_CHANGED = "not-changed"
    OTHER_CONTENT = "other-content"
    APPROVAL_UNKNOWN = "approval-unknown"
    WHOLE_FILE = "whole-file"
    COPY = "copy"
    REPLACED = "replaced"
    NEWER_FORMAT = "newer-format"
    DELETES_NEW_FILE = "deletes-new-file"
    RESTORES_OLD_FILE = "restores-old-file"
    TAKES_BACK_LINES = "takes-back-lines"
    IGNORED = "ignored"
    SCRATCH = "scratch"
    LARGE = "large"
    NOT_PROSE = "not-prose"
    UNRELATED = "unrelated"
    UNRELATED_DELETION = "unrelated-deletion"


class Finding(NamedTuple):
    rule: Rule
    path: str | None = None
    owner: str | None = None  # the other task, if there is one
    commit: str | None = None
    why: Why | None = None
    base: str | None = None  # where it starts from: a commit, a branch, or a generated file's source
    detail: str | None = None
    symbol: str | None = None

    @property
    def is_about_a_part(self) -> bool:
        """The file may be the task's to commit, and only some of its edit is not."""
        return bool(self.symbol) or self.why == Why.WHOLE_FILE

    @classmethod
    def from_json(cls, data: Mapping[str, object]) -> Finding:
        """From a manifest, so nothing is assumed. A rule of a later version reads as `foreign`."""
        text = {key: value for key, value in data.items() if isinstance(value, str)}
        rule = next((rule for rule in Rule if rule == text.get("rule")), Rule.FOREIGN)
        why = next((why for why in Why if why == text.get("why")), None)
        get = text.get
        return cls(rule, get("path"), get("owner"), get("commit"), why, None, get("detail"), get("symbol"))

    def to_json(self) -> dict[str, str | None]:
        extras = {
            "owner": self.owner,
            "commit": self.commit,
            "why": self.why,
            "detail": self.detail,
            "symbol": self.symbol,
        }
        return {"rule": self.rule, "path": self.path} | {key: value for key, value in extras.items() if value}
