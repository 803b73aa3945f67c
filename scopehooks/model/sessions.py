"""Every session that is remembered. Most have ended, so each of those is read only when it is asked for."""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from typing import Protocol

from scopehooks.model.session import SessionRecord


class Archive(Protocol):
    def ids(self, limit: int = -1, **fields: str) -> list[str]:
        """Of those whose records have these values, the latest first."""

    def record(self, key: str) -> SessionRecord | None: ...


class Sessions(MutableMapping[str, SessionRecord]):
    """By id. A loop over it reads them all, so a hook loops over `open` instead."""

    def __init__(self, at_hand: Mapping[str, SessionRecord] | None = None, archive: Archive | None = None) -> None:
        self.at_hand, self._archive = dict(at_hand or {}), archive
        self._absent = {""}

    @property
    def open(self) -> dict[str, SessionRecord]:
        """Those that have not ended, or have left a call running."""
        return {key: record for key, record in self.at_hand.items() if not record.ended or record.calls}

    def open_or(self, keys: Iterable[str | None]) -> dict[str, SessionRecord]:
        return self.open | {key: self[key] for key in sorted(filter(None, keys)) if key in self}

    def having(self, **fields: str) -> dict[str, SessionRecord]:
        archived = self._archive.ids(-1, **fields) if self._archive else []
        found = {key: self[key] for key in (*self.open, *archived, *self.at_hand) if key in self}
        return {key: record for key, record in found.items() if fields.items() <= vars(record).items()}

    def id_of(self, name: str) -> str | None:
        return next(iter(self.having(name=name)), None)

    def named(self, name: str) -> SessionRecord | None:
        return self.get(self.id_of(name) or "")

    def __getitem__(self, key: str) -> SessionRecord:
        if key not in self.at_hand and key not in self._absent and self._archive:
            if record := self._archive.record(key):
                self.at_hand[key] = record
            else:
                self._absent.add(key)
        return self.at_hand[key]

    def __setitem__(self, key: str, record: SessionRecord) -> None:
        self.at_hand[key] = record

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        del self.at_hand[key]
        self._absent.add(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids())

    def __len__(self) -> int:
        return len(self._ids())

    def __bool__(self) -> bool:
        return bool(self.at_hand or self._ids(limit=len(self._absent)))

    def _ids(self, limit: int = -1) -> list[str]:
        archived = self._archive.ids(limit=limit) if self._archive else []
        return [key for key in dict.fromkeys([*self.at_hand, *archived]) if key in self]
