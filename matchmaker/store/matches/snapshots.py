"""Stored matches and ratings as one step sees them, and its decisions as `include/changes.lua` takes them."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json, to_json

from matchmaker.config import Config
from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.lifecycle.backfill import has_open_seats
from matchmaker.lifecycle.deadlines import next_deadline
from matchmaker.lifecycle.placing import dispatch_at
from matchmaker.lifecycle.record import Bookkeeping, MatchRecord
from matchmaker.lifecycle.unit_of_work import NotLoaded, UnitOfWork
from matchmaker.models.fields import new_id
from matchmaker.models.matches import Match
from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings
from matchmaker.store.configuration.queues import exclusive_queues
from matchmaker.store.format.packing import pack, unpack
from matchmaker.store.format.records import joiners_pool, parse_skill
from matchmaker.store.matches.recent import seats_of, to_remember
from matchmaker.store.ratings.rows import encode_row, ranks_key, rating_keys

# An abort's time in `placements` is moved below zero, so that aborts and starts can be leased apart.
ABORT_OFFSET_MS = 10**13


def parse_match(stored: str) -> MatchRecord:
    _, assignment, document, books = stored.split("\n")
    match = Match.model_validate_json(unpack(document))
    if assignment:
        match.assignment = from_json(assignment)
    return MatchRecord(match, Bookkeeping.model_validate_json(books or "{}"))


def encode_match(record: MatchRecord) -> str:
    """The record after its revision. The assignment has its own line, where scripts can reach it."""
    match = record.match
    assignment = "" if match.assignment is None else to_json(match.assignment).decode()
    document = match.model_dump_json(exclude_defaults=True, exclude={"assignment", "quality"})
    if match.final:
        document = pack(document)
    books = record.books.model_dump_json(exclude_defaults=True)
    return f"{assignment}\n{document}\n{'' if books == '{}' else books}"


class Taken(Exception):
    """The step needs a record that an earlier step of its round is about to change."""


class Snapshot:
    """Records as they were read; empty text for one that does not exist."""

    def __init__(self) -> None:
        self.matches: dict[str, str] = {}
        self.ratings: dict[tuple[str, str], str] = {}
        self.now_ms = 0
        self.taken: set[str | tuple[str, str]] = set()

    def take(self, work: UnitOfWork) -> None:
        """What this step has changed is out of date for the steps after it."""
        self.taken.update(work.changed, work.skills)


class _Reads:
    """What one step has read. Within `Amendment` it would make a cycle, which only the collector frees."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.records: dict[str, MatchRecord | None] = {}
        self.ratings: list[tuple[str, str]] = []

    def load_matches(self, ids: Sequence[str]) -> list[MatchRecord | None]:
        stored = self._snapshot.matches
        if not self._snapshot.taken.isdisjoint(ids):
            raise Taken
        if absent := [match_id for match_id in ids if match_id not in stored]:
            raise NotLoaded(matches=absent)
        for match_id in ids:
            if match_id not in self.records:
                self.records[match_id] = parse_match(stored[match_id]) if stored[match_id] else None
        return [self.records[match_id] for match_id in ids]

    def load_skills(self, board: str, player_ids: Sequence[str]) -> dict[str, Skill | None]:
        stored, rows = self._snapshot.ratings, [(board, name) for name in player_ids]
        if not self._snapshot.taken.isdisjoint(rows):
            raise Taken
        if absent := [row for row in rows if row not in stored]:
            raise NotLoaded(ratings=absent)
        self.ratings += rows
        return {row[1]: parse_skill(stored[row]) if stored[row] else None for row in rows}


class Amendment:
    """One run of one step. Everything that it reads is checked again when its change is applied."""

    def __init__(self, snapshot: Snapshot, config: Config, now_ms: int) -> None:
        self._snapshot = snapshot
        self._reads = reads = _Reads(snapshot)
        self._boards: dict[str, Standings] = {}
        self.work = UnitOfWork(config, now_ms, reads.load_matches, reads.load_skills)

    def keys(self) -> set[str]:
        """Those that the change is known to need."""
        boards = {board for board, _ in self._reads.ratings}
        keys = {key for board in boards for key in rating_keys(board)}
        for (board, _), skill in self.work.skills.items():
            if skill.roles:
                keys.update([ranks_key(board, role) for role in skill.roles])
        return keys

    def change(self) -> dict[str, Any] | None:
        work = self.work
        if not work.changed:
            return None
        change = {
            # Random, so that a script that is sent twice can tell its own write from another's.
            "revision": new_id()[:8],
            "matches": [self._match(match_id) for match_id in {**self._reads.records, **work.changed}],
            "events": [
                (
                    kind,
                    to_json(data).decode()
                    if isinstance(data, dict)
                    else data.model_dump_json(exclude_defaults=True, exclude={"quality"}),
                )
                for kind, data in work.events
            ],
            "tickets": [dict(zip(("match", "ids", "to", "detail"), move)) for move in work.moves if move[1]],
            "ratings": [self._rating(row) for row in self._reads.ratings],
            "notes": [(f"quit\t{name}", str(until), str(until)) for name, until in work.penalties.items()],
            "offences": work.offences,
            "recent": [self._recent(record) for record in work.played],
            "counts": work.counts,
            "outcomes": work.outcomes,
            "audit": work.audit and work.audit.stored(),
            "seat": work.seated and self._seat(work.seated),
        }
        # Null is truthy in Lua.
        return {name: value for name, value in change.items() if value}

    def _match(self, match_id: str) -> dict[str, Any]:
        entry: dict[str, Any] = {
            "id": match_id,
            "was": self._snapshot.matches.get(match_id, "").partition("\n")[0],
        }
        work, record = self.work, self.work.changed.get(match_id)
        if record is None:
            return entry
        entry["record"] = encode_match(record)
        if deadline := next_deadline(work, record):
            entry["due"] = str(deadline[0])
        if (place_ms := dispatch_at(record)) is not None:
            entry["place"] = str(place_ms - ABORT_OFFSET_MS if record.match.final else place_ms)
        if record.match.ended_at is not None:
            # Retention must not take the record before the abort that is owed has had its chance.
            owed_ms = (
                0
                if place_ms is None
                else place_ms + ms(work.delivery.attempt_timeout) - ms(work.config.retention)
            )
            stays_ms = record.books.stays_until - ms(work.config.retention)
            entry["ended"] = str(max(ms(record.match.ended_at), owed_ms, stays_ms))
        if record.books.pool:
            entry["pool"], entry["open"] = record.books.pool, has_open_seats(work.queue(record), record)
        if former := work.former_pools.get(match_id):
            entry["former_pool"] = former
        if record.books.awaited:
            entry["joiners"] = joiners_pool(record.match.queue, match_id)
        return entry

    def _seat(self, match: Match) -> dict[str, Any]:
        entry: dict[str, Any] = {"match": match.id, "players": match.player_ids}
        if match.rated and self.work.config.queues[match.queue].refuses_playing:
            entry["exclusive"] = exclusive_queues(self.work.config)
        return entry

    def _recent(self, record: MatchRecord) -> dict[str, Any]:
        work, match = self.work, record.match
        match_id = match.backfill_of or match.id
        config = work.queue(record)
        return to_remember(match.queue, config, match_id, seats_of(match), match.attributes, work.now_ms)

    def _standings(self, board: str) -> Standings:
        if board not in self._boards:
            self._boards[board] = Standings(self.work.config.ratings.get(board) or BoardConfig())
        return self._boards[board]

    def _rating(self, row: tuple[str, str]) -> dict[str, str]:
        entry = {"board": row[0], "player": row[1], "was": self._snapshot.ratings[row]}
        if row in self.work.skills:
            entry["row"] = encode_row(
                self._standings(row[0]), self.work.skills[row], self.work.now_ms, roles_owe=True
            )
        return entry
