"""A ticket that was accepted once is answered again, even if today's configuration would refuse it."""

from collections.abc import Mapping

from matchmaker.models.tickets import Ticket, TicketState
from matchmaker.store.format.records import StoredTicket
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.states import states


def earlier_answers(realm: Realm, refused: Mapping[int, Ticket]) -> Op[dict[int, TicketState]]:
    """The states of those tickets that are stored with the very same content."""
    # An id that skipped validation may not even be encodable.
    refused = {place: ticket for place, ticket in refused.items() if str(ticket.id).isprintable()}
    if not refused:
        return {}
    _, (records,) = yield from realm.read(("HMGET", "tickets", *[ticket.id for ticket in refused.values()]))
    repeated = {
        place: ticket.id
        for (place, ticket), record in zip(refused.items(), records)
        if record and (stored := StoredTicket.parse(record)).pool and stored.submitted(ticket.id) == ticket
    }
    found = yield from states(realm, list(repeated.values()))
    return {place: state for place, state in zip(repeated, found) if state}
