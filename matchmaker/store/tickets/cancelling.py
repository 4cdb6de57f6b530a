"""Ending a wait on request: a player's, a lost connection's or an operator's."""

from collections.abc import Sequence

from matchmaker.lifecycle import starting
from matchmaker.models.fields import ID, checked
from matchmaker.models.tickets import TicketState
from matchmaker.store.audit.trail import record_action
from matchmaker.store.format.records import id_in, parse_state
from matchmaker.store.matches.amending import amend
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.states import STATES_PER_SCRIPT
from matchmaker.store.tickets.waiting import get_ticket, ticket_records


def cancel(realm: Realm, ticket_id: str, *, by: str = "", reason: str = "") -> Op[TicketState]:
    """Cancel, and return the state that this leaves or finds: it is `matched` if the match came first.

    With `by` it is an operator's doing: it is audited, and costs the players no penalty.
    """
    ids = [checked(ID, ticket_id, "ticket_id")]
    if by and (found := (yield from ticket_records(realm, ids))) and not found[0].state.final:
        # The entry outlives the ticket, and an export or erasure must still find it.
        details = {"queue": found[0].state.queue, "players": [one.id for one in found[0].ticket.players]}
        yield from record_action(realm, "cancel", ticket_id, by=by, reason=reason, details=details)
    return (yield from cancel_for(realm, ids, "requested", blame=not by))[0]


def clear_queue(realm: Realm, queue: str, *, by: str = "", reason: str = "") -> Op[int]:
    """Cancel every ticket that waits in the queue now, and say how many. Held tickets keep their matches."""
    (yield from realm.refresh()).queue(queue)
    arrivals = f"arrivals:{queue}"
    now_ms, (waiting,) = yield from realm.read(("ZCARD", arrivals))
    yield from record_action(realm, "clear_queue", queue, by=by, reason=reason, details={"waiting": waiting})
    cleared = 0
    # Bounded, so that tickets which keep arriving cannot keep this going.
    for _ in range(0, waiting, STATES_PER_SCRIPT):
        _, (members,) = yield from realm.read(
            ("ZRANGEBYSCORE", arrivals, "-inf", now_ms, "LIMIT", 0, STATES_PER_SCRIPT)
        )
        if not members:
            break
        ended = yield from cancel_for(realm, [id_in(member) for member in members], "queue_cleared")
        cleared += sum(state.reason == "queue_cleared" for state in ended)
    return cleared


def drop_connection(realm: Realm, connection_id: str) -> Op[list[TicketState]]:
    """Cancel every active ticket that was submitted with this `connection_id`."""
    checked(ID, connection_id, "connection_id")
    dropped: list[TicketState] = []
    after = f"[{connection_id}\t"
    while True:
        _, (members,) = yield from realm.read(
            ("ZRANGEBYLEX", "connections", after, f"({connection_id}\n", "LIMIT", 0, STATES_PER_SCRIPT)
        )
        if members:
            dropped += yield from cancel_for(
                realm, [m.partition("\t")[2] for m in members], "connection_dropped"
            )
        if len(members) < STATES_PER_SCRIPT:
            return dropped
        after = f"({members[-1]}"


def cancel_for(
    realm: Realm, ids: Sequence[str], reason: str, *, blame: bool = False
) -> Op[list[TicketState]]:
    """With `blame`, leaving a ready-check counts as declining it. Only the players' own cancel does."""
    _, answer = yield from realm.run("cancel", reason, "\t".join(ids))
    found = []
    for ticket_id, line in zip(ids, answer.split("\n")):
        state = parse_state(ticket_id, line)
        if state.status == "proposed" and state.match_id:
            yield from amend(realm, state.match_id, starting.withdraw, ticket_id, reason, blame)
            state = yield from get_ticket(realm, ticket_id)
        found.append(state)
    return found
