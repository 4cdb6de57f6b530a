"""The ledger's entries, as `include/journal.lua` writes them."""

import hashlib
from typing import NamedTuple

from pydantic_core import from_json

# A change's `place` is one of these, or begins with one of the first two.
BOARD = "board:"
NOTES = "notes:"
META = "meta"
CONFIGS = "configs"
AUDIT = "audit"
MATCHES = "matches"
ERASURES = "erasures"

# The causes that no audit entry names.
START = "start"
START_ENDED = "start_ended"
# These have no audit entry for each player, so only the ledger has their points in a rating's history.
BULK_CAUSES = {"bulk_import": "import_ratings", "carry": "start_season"}


class Position(NamedTuple):
    """The last entry that a copy of the ledger has."""

    number: int = 0
    mark: int = 0

    @classmethod
    def parse(cls, stored: str) -> "Position":
        return cls(*map(int, stored.split()))

    def __str__(self) -> str:
        return f"{self.number} {self.mark}"


class Head(NamedTuple):
    position: Position = Position()
    at_ms: int = 0
    # Names the realm in Redis that the ledger follows, and any that was restored from it.
    lineage: str = ""


class Change(NamedTuple):
    """Empty text is no value."""

    place: str
    name: str
    old: str
    new: str


class Value(NamedTuple):
    """The last that a name has had, and the number of the entry that gave it."""

    number: int
    place: str
    name: str
    value: str


class Entry(NamedTuple):
    """All that one step changed."""

    mark: int
    at_ms: int
    cause: str
    # Tells equal steps apart. At the end of a starting record, the number of the entry before its first.
    detail: str
    changes: list[Change]

    @classmethod
    def parse(cls, stored: str) -> "Entry":
        header, *lines = stored.split("\n")
        at_ms, cause, detail = header.split("\t")
        changes = list(map(Change._make, zip(*[iter(lines)] * len(Change._fields))))
        if cause != START and cause not in BULK_CAUSES and changes and changes[-1].place == AUDIT:
            cause = from_json(changes[-1].new)["action"]
        return cls(mark_of(stored), int(at_ms), cause, detail, changes)

    @property
    def match_ids(self) -> list[str]:
        """The final matches that it stored."""
        return [change.name for change in self.changes if change.place == MATCHES]


def mark_of(stored: str) -> int:
    return int.from_bytes(hashlib.blake2b(stored.encode(), digest_size=8).digest(), signed=True)


def digest_of(identity: str, player_id: str) -> str:
    """What the ledger keeps of an erased player. `identity` is the database's."""
    return hashlib.sha256(f"{identity}\t{player_id}".encode()).hexdigest()[:32]
