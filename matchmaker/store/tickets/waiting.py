"""A ticket's life after it was submitted."""

import math
import time
from collections.abc import Iterable, Sequence
from functools import partial

from matchmaker.errors import Invalid, MatchmakerError, NotFound, shorten
from matchmaker.models.fields import ID, checked, checked_seconds
from matchmaker.models.tickets import TicketRecord, TicketState
from matchmaker.store.format.records import StoredTicket, id_in, in_queue, parse_state
from matchmaker.store.matches.operations import get_match
from matchmaker.store.paging import page
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import AwaitWakeUp, Listen, Op, pairs
from matchmaker.store.sharing.batches import each, shared
from matchmaker.store.tickets.states import STATES_PER_SCRIPT, states

# A wake-up can be lost with its connection unnoticed, so a waiter looks again this often.
_LOOK_AGAIN_SECONDS = 60.0


def no_ticket(ticket_id: str) -> NotFound:
    return NotFound(f"there is no ticket {shorten(ticket_id)}; it never arrived, or retention has removed it")


def _look(action: str, realm: Realm, ids: list[str]) -> Op[list[tuple[TicketState, float] | MatchmakerError]]:
    """Each ticket's state, and the seconds until its deadline."""
    now_ms, answer = yield from realm.run("look", action, "\t".join(ids))
    found: list[tuple[TicketState, float] | MatchmakerError] = []
    for ticket_id, line in zip(ids, answer.split("\n")):
        deadline, _, state = line.partition("\t")
        seconds = (int(deadline) - now_ms) / 1000 if deadline else math.inf
        found.append((parse_state(ticket_id, state), seconds) if line else no_ticket(ticket_id))
    return found


_read, _beat, _watch = partial(_look, "look"), partial(_look, "heartbeat"), partial(_look, "watch")


def get_ticket(realm: Realm, ticket_id: str) -> Op[TicketState]:
    """The ticket's state. One that is past its deadline is `expired`, whether or not a worker has seen it."""
    return (yield from shared(realm, _read, checked(ID, ticket_id, "ticket_id")))[0]


def heartbeat(realm: Realm, ticket_id: str) -> Op[TicketState]:
    """Keep an active ticket alive for another `heartbeat_ttl`. It cannot revive one that has expired."""
    return (yield from shared(realm, _beat, checked(ID, ticket_id, "ticket_id")))[0]


def heartbeat_many(realm: Realm, ticket_ids: Iterable[str]) -> Op[list[TicketState | MatchmakerError]]:
    """`heartbeat` for each ticket: a state or an error object."""
    found = yield from each(realm, _beat, "ticket_ids", ticket_ids, partial(checked, ID, name="ticket_id"))
    return [one if isinstance(one, MatchmakerError) else one[0] for one in found]


def heartbeat_ttl(realm: Realm, ticket_id: str) -> Op[float | None]:
    """The one that the ticket was submitted under, if it needs heartbeats."""
    _, (record,) = yield from realm.read(("HGET", "tickets", ticket_id))
    return int(beat) / 1000 if record and (beat := StoredTicket.parse(record).beat) else None


def wait(realm: Realm, ticket_id: str, timeout: float | None = None) -> Op[TicketState]:
    """Block until the ticket is final or has a proposal to accept; after `timeout` s, return it as it is."""
    give_up = time.monotonic() + (math.inf if timeout is None else checked_seconds(timeout, "timeout"))
    yield Listen(realm.prefix + "tickets", checked(ID, ticket_id, "ticket_id"))
    while True:
        state, expires_in = yield from shared(realm, _watch, ticket_id)
        left = give_up - time.monotonic()
        if state.final or left <= 0:
            return state
        if state.status == "proposed" and state.match_id:
            match = yield from get_match(realm, state.match_id)
            if match.status != "proposed":
                continue
            if any(seat.ticket_id == ticket_id and seat.id not in match.accepted for seat in match.seats):
                return state
        yield AwaitWakeUp(min(left, _LOOK_AGAIN_SECONDS, expires_in if expires_in > 0 else math.inf))


def list_tickets(realm: Realm, queue: str, *, limit: int = 100, offset: int = 0) -> Op[list[TicketRecord]]:
    """A page of a queue's waiting tickets, longest wait first."""
    first, last = page(limit, offset)
    (yield from realm.refresh()).queue(queue)
    _, (members,) = yield from realm.read(("ZRANGE", f"arrivals:{queue}", first, last))
    found = yield from ticket_records(realm, [id_in(member) for member in members], queue)
    return [record for record in found if record.state.status == "waiting"]


def scan_tickets(realm: Realm, cursor: str = "0") -> Op[tuple[str | None, list[TicketRecord]]]:
    """Some of all the tickets that are kept, and the cursor for more. A ticket may come twice."""
    if not (isinstance(cursor, str) and cursor.isascii() and cursor.isdigit() and int(cursor[:21]) < 2**64):
        raise Invalid(f"cursor: {shorten(cursor)} did not come from scan_tickets")
    _, ((cursor, flat),) = yield from realm.read(("HSCAN", "tickets", cursor, "COUNT", STATES_PER_SCRIPT))
    return None if cursor == "0" else cursor, (yield from ticket_records(realm, list(pairs(flat))))


def ticket_records(realm: Realm, ids: Sequence[str], queue: str = "") -> Op[list[TicketRecord]]:
    """With `queue`, each has the rating that it is matched by there."""
    if not ids:
        return []
    _, (records,) = yield from realm.read(("HMGET", "tickets", *ids))
    found = []
    for ticket_id, record, state in zip(ids, records, (yield from states(realm, ids))):
        if record and state and (stored := StoredTicket.parse(in_queue(record, queue))).pool:
            found.append(
                TicketRecord(
                    ticket=stored.submitted(ticket_id),
                    state=state,
                    rating=int(stored.rating),
                    created_at=int(stored.created) / 1000,
                    requeues=int(stored.requeues or 0),
                    arrival=int(stored.seq, 16),
                )
            )
    return found
