"""Reads the states of many tickets."""

from collections.abc import Sequence

from matchmaker.models.tickets import TicketState
from matchmaker.store.format.records import parse_state
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

STATES_PER_SCRIPT = 200


def states(realm: Realm, ids: Sequence[str]) -> Op[list[TicketState | None]]:
    found: list[TicketState | None] = []
    for start in range(0, len(ids), STATES_PER_SCRIPT):
        some = ids[start : start + STATES_PER_SCRIPT]
        _, answer = yield from realm.run("look", "look", "\t".join(some))
        for ticket_id, line in zip(some, answer.split("\n")):
            found.append(parse_state(ticket_id, line.partition("\t")[2]) if line else None)
    return found
