"""Things worth telling that stop nothing. `report.notices` has their words."""

from enum import Enum, auto
from typing import NamedTuple


class Topic(Enum):
    LEASE_RENEWED = auto()
    PATHS_TAKEN = auto()
    FIRST_USE = auto()
    WHOLE_FILE = auto()
    NO_GRAPH = auto()
    NO_CHECK = auto()
    NOT_LANDED = auto()
    READ_SET_CHANGED = auto()
    NUMBER_TAKEN = auto()
    RESOURCE_LOST = auto()
    LEFT_OUT = auto()
    LEFT_BEHIND = auto()
    STILL_ON_DISK = auto()
    OVERRIDDEN = auto()
    MANIFEST_WAITING = auto()
    HOOKS_OFF = auto()
    NOT_COPIED = auto()
    ALSO_EDITED = auto()
    READ_CHANGED = auto()
    INTRUDED = auto()
    VANISHED = auto()
    DROPPED = auto()
    UNSURE = auto()
    MADE_BY_HOOK = auto()
    RECOVERED_IN_CONFLICT = auto()
    LINES_LOST = auto()
    LINES_CHANGED = auto()
    AWAITED = auto()
    YOUR_TURN = auto()
    LANDED_WRONG = auto()
    HOLDINGS = auto()
    WELCOME = auto()
    REMINDER = auto()
    UNGUARDED = auto()
    NOT_FETCHED = auto()
    SHALLOW = auto()
    STORE_UNREAD = auto()
    NOT_SYNCED = auto()
    ALSO_PUBLISHED = auto()
    NOT_SHARED = auto()
    NOT_HEARD = auto()
    CLAIM_LOST = auto()
    ENDED_ELSEWHERE = auto()
    HOOKS_REMOVED = auto()
    UNREADABLE_PLAN = auto()
    UNREADABLE_CONFIG = auto()
    CONFIG_PASSED_OVER = auto()
    UNREADABLE_CLAIMS = auto()
    NO_SUCH_TASK = auto()


class Notice(NamedTuple):
    topic: Topic
    subject: str = ""
    items: tuple[str, ...] = ()
