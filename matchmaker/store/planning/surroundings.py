"""What a pass reads beside its pool's tickets: matches with open seats, and players' recent matches."""

from collections.abc import Generator, Sequence
from typing import Any, NamedTuple, TypeVar

from matchmaker.lifecycle.backfill import has_open_seats
from matchmaker.lifecycle.deadlines import next_deadline
from matchmaker.lifecycle.unit_of_work import NotLoaded
from matchmaker.matching.pool.entries import Candidate, Opening
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.matches.recent import note_name, recall
from matchmaker.store.matches.rounds import load
from matchmaker.store.matches.snapshots import Amendment, Snapshot
from matchmaker.store.planning.candidates import opening
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Request

_OPENINGS_PER_SCAN = 100
_PLAYERS_PER_RECALL = 1_000

_T = TypeVar("_T")
# An operation that also yields None, as a checkpoint at which the tick may end.
Work = Generator[Request | None, Any, _T]


class _Known(NamedTuple):
    record: str
    # When the match is next due to change by itself.
    deadline_ms: float
    opening: Opening | None


# By match id. A busy pool meets the same open matches in pass after pass, and most have not changed.
KnownOpenings = dict[str, _Known]


def read_openings(
    realm: Realm, queue: Queue, pool: str, parents: Snapshot, version: bytes, known: KnownOpenings
) -> Work[list[Opening]]:
    """Leaves their matches' records in `parents`, for the commit, and brings `known` up to date."""
    found: list[Opening] = []
    earlier = known.copy()
    known.clear()
    after = f"[{pool}\t"
    while queue.config.backfill:
        _, (members,) = yield from realm.read(
            ("ZRANGEBYLEX", "openings", after, f"({pool}\n", "LIMIT", 0, _OPENINGS_PER_SCAN)
        )
        ids, page = [member.partition("\t")[2] for member in members], Snapshot()
        now_ms = yield from load(realm, page, NotLoaded(ids), version)
        parents.matches |= page.matches
        work = Amendment(page, queue.realm_config, now_ms).work
        for match_id in ids:
            own = earlier.get(match_id)
            if own is None or own.record != page.matches[match_id]:
                [record] = work.load_matches([match_id])
                deadline = record and next_deadline(work, record)
                seats = (
                    opening(queue.config, record) if record and has_open_seats(queue.config, record) else None
                )
                own = _Known(page.matches[match_id], deadline[0] if deadline else 0, seats)
            known[match_id] = own
            # One that is past a deadline is about to change, and that change marks the pool.
            if own.opening and own.deadline_ms > now_ms:
                found.append(own.opening)
        if len(members) < _OPENINGS_PER_SCAN:
            break
        after = f"({members[-1]}"
        yield None
    return found


def recall_recent(realm: Realm, queue: Queue, tickets: Sequence[Candidate]) -> Work[None]:
    if not queue.remembers_ms:
        return
    members = [member for ticket in tickets for member in ticket.members]
    for start in range(0, len(members), _PLAYERS_PER_RECALL):
        if start:
            yield None
        some = members[start : start + _PLAYERS_PER_RECALL]
        now_ms, (notes,) = yield from realm.read(
            ("HMGET", "notes", *[note_name(member.id) for member in some])
        )
        recall(queue.name, some, notes, now_ms)
    for ticket in tickets:
        ticket.share_recent()
