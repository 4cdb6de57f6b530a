"""One batch on its way to the history: journal entries with their matches, and ended tickets."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic_core import to_json

from matchmaker.history.archive import Archive
from matchmaker.history.entries import MATCHES, Entry, Position
from matchmaker.models.matches import Match
from matchmaker.store.history.tickets import ticket_rows
from matchmaker.store.matches.snapshots import parse_match
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Call, Op, text

_ENTRIES_PER_BATCH = 1_000
# Quicker than parsing, which is left to another thread. A player of this name costs one needless read.
_MATCH_ID = re.compile(f"\n{MATCHES}\n(?=([^\n]*))")

_log = logging.getLogger("matchmaker.history")


class Batch(NamedTuple):
    after: Position
    entries: list[str]
    records: dict[str, str]
    tickets: dict[str, str]
    # How many entries of `finals` will then have been archived, and the last of them.
    finals: tuple[str, str]


class Stored(NamedTuple):
    """The arguments of history_done.lua."""

    position: str
    last_entry: str
    revisions: bytes
    finals: str
    last_final: str


def take(realm: Realm, identity: str, token: str = "") -> Op[Batch | None]:
    """With a token, only if no other worker is at it. After None, the caller must look again."""
    _, taken = yield from realm.run("history_take", str(_ENTRIES_PER_BATCH), identity, token)
    if not taken:
        return None
    after, entries, match_ids, finals_before, finals = taken
    match_ids += [match_id for entry in entries for match_id in _MATCH_ID.findall(entry)]
    ticket_ids = [ticket_id for entry in finals for ticket_id in entry.split("\t")[1:] if ticket_id]

    def read(redis: Any) -> Any:
        # Not through a script, which would cost Redis several times as much. No record has an empty name.
        pipeline = redis.pipeline(transaction=False)
        pipeline.hmget(f"{realm.prefix}matches", match_ids or [""])
        pipeline.hmget(f"{realm.prefix}tickets", ticket_ids or [""])
        return pipeline.lindex(f"{realm.prefix}journal", len(entries) - 1).execute()

    matches, ended, last_entry = text((yield Call(read)))
    # Another worker has taken them, or Redis has gone back in time and these records are not theirs.
    if entries and last_entry != entries[-1]:
        return None
    records, tickets = _found(match_ids, matches), _found(ticket_ids, ended)
    reached = str(finals_before + len(finals)), finals[-1] if finals else ""
    return Batch(Position.parse(after), entries, records, tickets, reached)


def read_records(realm: Realm, match_ids: Sequence[str]) -> Op[dict[str, str]]:
    _, (records,) = yield from realm.read(("HMGET", "matches", "", *match_ids))
    return _found(match_ids, records[1:])


def _found(ids: Sequence[str], records: Sequence[str | None]) -> dict[str, str]:
    return {name: record for name, record in zip(ids, records) if record}


def store(archive: Archive, batch: Batch) -> Stored | None:
    """Runs off the caller's thread. None means that the ledger does not end where the batch expects."""
    final = list(final_matches(batch.records))
    entries = [Entry.parse(one) for one in batch.entries]
    head = archive.ledger_writer.append(batch.after, entries, final, ticket_rows(batch.tickets))
    revisions = {match.id: batch.records[match.id].partition("\n")[0] for match in final}
    return head and Stored(
        str(head), batch.entries[-1] if batch.entries else "", to_json(revisions), *batch.finals
    )


def final_matches(records: Mapping[str, str]) -> Iterator[Match]:
    for match_id, record in records.items():
        try:
            match = parse_match(record).match
        except Exception:  # One damaged record must not hold up the others of its batch.
            _log.exception("match %r cannot be read, and stays in the backlog", match_id)
            continue
        if match.final:
            yield match
