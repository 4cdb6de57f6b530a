"""One batch on its way to the history: journal entries with the matches that they ended, or older matches."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pydantic_core import to_json

from matchmaker.history.archive import Archive
from matchmaker.history.entries import MATCHES, Entry, Position
from matchmaker.models.matches import Match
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


class Stored(NamedTuple):
    """The arguments of history_done.lua."""

    position: str
    last_entry: str
    revisions: bytes


def take(realm: Realm, identity: str, token: str = "") -> Op[Batch | None]:
    """With a token, only if no other worker is at it. None also if the realm's ledger is not this one."""
    _, taken = yield from realm.run("history_take", str(_ENTRIES_PER_BATCH), identity, token)
    if not taken:
        return None
    after, entries, match_ids = taken
    match_ids += [match_id for entry in entries for match_id in _MATCH_ID.findall(entry)]
    return Batch(Position.parse(after), entries, (yield from read_records(realm, match_ids)))


def read_records(realm: Realm, match_ids: Sequence[str]) -> Op[dict[str, str]]:
    # Not through a script, which would cost Redis several times as much.
    key = f"{realm.prefix}matches"
    records = text((yield Call(lambda redis: redis.hmget(key, match_ids)))) if match_ids else []
    return {match_id: record for match_id, record in zip(match_ids, records) if record}


def store(archive: Archive, batch: Batch) -> Stored | None:
    """Runs off the caller's thread. None means that the ledger does not end where the batch expects."""
    final = list(final_matches(batch.records))
    head = archive.ledger_writer.append(batch.after, [Entry.parse(one) for one in batch.entries], final)
    revisions = {match.id: batch.records[match.id].partition("\n")[0] for match in final}
    return head and Stored(str(head), batch.entries[-1] if batch.entries else "", to_json(revisions))


def final_matches(records: Mapping[str, str]) -> Iterator[Match]:
    for match_id, record in records.items():
        try:
            match = parse_match(record).match
        except Exception:  # One damaged record must not hold up the others of its batch.
            _log.exception("match %r cannot be read, and stays in the backlog", match_id)
            continue
        if match.final:
            yield match
