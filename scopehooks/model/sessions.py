"""Every session that is remembered. Most have ended, so each of those is read only when it is asked for."""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from typing import Protocol

from scopehooks.model.session import SessionRecord


class Archive(Protocol):
    def records(self, key: str | None, limit: int, fields: Mapping[str, str]) -> Mapping[str, SessionRecord]:
        """The latest first that have this id, if one is given, and these values. None is given twice."""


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
        self._fetch(fields=fields)
        found = self.open | self.at_hand
        return {key: record for key, record in found.items() if fields.items() <= vars(record).items()}

    def id_of(self, name: str) -> str | None:
        return next(iter(self.having(name=name)), None)

    def named(self, name: str) -> SessionRecord | None:
        return self.get(self.id_of(name) or "")

    def __getitem__(self, key: str) -> SessionRecord:
        if key not in self.at_hand and key not in self._absent:
            self._fetch(key)
            if key not in self.at_hand:
                self._absent.add(key)
        return self.at_hand[key]

    def __setitem__(self, key: str, record: SessionRecord) -> None:
        self._fetch(key)  # so that the one it replaces cannot turn up later
        self.at_hand[key] = record

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        del self.at_hand[key]
        self._absent.add(key)

    def __iter__(self) -> Iterator[str]:
        self._fetch()
        return iter(list(self.at_hand))

    def __len__(self) -> int:
        self._fetch()
        return len(self.at_hand)

    def __bool__(self) -> bool:
        if not self.at_hand:
            self._fetch(limit=len(self._absent))
        return bool(self.at_hand)

    def _fetch(self, key: str | None = None, limit: int = -1, fields: Mapping[str, str] | None = None) -> None:
        for found, record in self._archive.records(key, limit, fields or {}).items() if self._archive else ():
            self.at_hand.setdefault(found, record)
