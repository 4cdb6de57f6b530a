"""Checks a ticket's `join` against its match, before the ticket is submitted."""

from collections.abc import Sequence
from functools import partial

from matchmaker.errors import MatchmakerError
from matchmaker.lifecycle import joining
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.scene import Scene
from matchmaker.models.tickets import Ticket
from matchmaker.store.matches.amending import on_match, perform_all
from matchmaker.store.matches.operations import played
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

Checked = Ticket | MatchmakerError


def with_joins_checked(realm: Realm, tickets: Sequence[Checked]) -> Op[list[Checked]]:
    """Each ticket or its refusal. A friend's ticket may show a backfill's id, which becomes its parent's."""
    joiners = {place: one for place, one in enumerate(tickets) if isinstance(one, Ticket) and one.join}
    if not joiners:
        return list(tickets)
    _, (stored,) = yield from realm.read(("HMGET", "tickets", *[one.id for one in joiners.values()]))
    ids = [one.join or "" for one in joiners.values()]
    steps = [
        on_match(match_id, partial(_check, ticket=one, is_repeat=bool(record)))
        for match_id, one, record in zip(ids, joiners.values(), stored)
    ]
    checked = dict(zip(joiners, (yield from perform_all(realm, steps, ids))))
    return [checked.get(place, one) for place, one in enumerate(tickets)]


def _check(scene: Scene, record: MatchRecord, ticket: Ticket, is_repeat: bool) -> Ticket:
    record = played(scene, record)
    if not is_repeat:
        joining.expect(scene, record, ticket)
    return ticket.model_copy(update={"join": record.match.id})
