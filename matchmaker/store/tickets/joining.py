"""Checks a ticket's `join` against its match, before the ticket is submitted."""

from collections.abc import Mapping, Sequence
from functools import partial

from matchmaker.errors import MatchmakerError
from matchmaker.lifecycle import joining
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.tickets import Ticket
from matchmaker.store.matches.amending import on_match, perform_all
from matchmaker.store.matches.operations import played
from matchmaker.store.players.state import locked_out_for
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.answers import locked_out

Checked = Ticket | MatchmakerError


def with_joins_checked(realm: Realm, tickets: Sequence[Checked]) -> Op[list[Checked]]:
    """Each ticket or its refusal. A friend's ticket may show a backfill's id, which becomes its parent's."""
    joiners = {place: one for place, one in enumerate(tickets) if isinstance(one, Ticket) and one.join}
    if not joiners:
        return list(tickets)
    _, (stored,) = yield from realm.read(("HMGET", "tickets", *[one.id for one in joiners.values()]))
    ids = [one.join or "" for one in joiners.values()]
    locked = yield from locked_out_for(
        realm, [player.id for one in joiners.values() for player in one.players]
    )
    steps = [
        on_match(match_id, partial(_check, ticket=one, is_repeat=bool(record), locked=locked))
        for match_id, one, record in zip(ids, joiners.values(), stored)
    ]
    checked = dict(zip(joiners, (yield from perform_all(realm, steps, ids))))
    return [checked.get(place, one) for place, one in enumerate(tickets)]


def _check(
    work: UnitOfWork,
    record: MatchRecord,
    ticket: Ticket,
    is_repeat: bool,
    locked: Mapping[tuple[str, str], int],
) -> Ticket:
    record = played(work, record)
    if not is_repeat:
        joining.expect(work, record, ticket)
        # A lock-out does not keep anyone from a match that they left, nor from a private one.
        where = ticket.queue if work.queue(record).penalties else ""
        newcomers = [player.id for player in ticket.players if player.id not in record.match.player_ids]
        wait_ms, player_id = max([(locked.get((one, where), 0), one) for one in newcomers], default=(0, ""))
        if wait_ms and not record.match.private:
            raise locked_out(player_id, wait_ms)
    return ticket.model_copy(update={"join": record.match.id})
