"""What a server concludes about the commits that a push brings to one branch."""

from dataclasses import dataclass, field

from scopehooks.model.audit import Audited


@dataclass
class Received:
    """Each list has the newest commit first."""

    ref: str
    tip: str
    refused: list[Audited] = field(default_factory=list)
    noted: list[Audited] = field(default_factory=list)  # let through, with something that the pusher has not been told
    sound_base: str | None = None  # where the branch can start again, with no refused commit behind it
    settings_commit: str | None = None  # it changes the settings, and a later commit relies on that
