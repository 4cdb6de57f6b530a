"""A lobby's way to a game: as one party in a queue, or as a private match."""

from collections.abc import Mapping
from typing import Any, cast

from pydantic import TypeAdapter

from matchmaker.errors import Conflict, Invalid
from matchmaker.lifecycle import lobbies
from matchmaker.lifecycle.lobbies import digest
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.fields import BOOLEAN, ID, checked, new_id
from matchmaker.models.matches import Match
from matchmaker.models.tickets import Ticket, TicketState
from matchmaker.store.format.records import canonical_json
from matchmaker.store.lobbies.changing import Moved, WithLobby, open_lobby, until_done
from matchmaker.store.lobbies.members import ATTRIBUTES, optional
from matchmaker.store.lobbies.private_matches import PrivateMatch
from matchmaker.store.matches.operations import get_match
from matchmaker.store.matches.rounds import Retry, one_round
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.submitting import submit_through

_TICKET = TypeAdapter(Ticket)


def queue_lobby(
    realm: Realm, /, id: str, queue: str, *, caller: str | None = None, **fields: Any
) -> Op[TicketState]:
    """Queue all the members as one party. All but the leader must be ready.

    `fields` are any other fields of a `Ticket`, such as `region`; `attributes` go over the lobby's. A repeat
    gives the same ticket, until that has ended without a game or a member gets ready for the next.
    """
    caller, ticket_id = optional(ID, caller, "caller"), new_id()
    if "players" in fields:
        raise Invalid("players: the lobby's members are the ticket's players, so leave it out")
    blank = checked(_TICKET, {**fields, "id": ticket_id, "queue": queue, "players": [{"id": "-"}]}, "ticket")
    request = _request(blank.model_dump(exclude={"id"}))

    def attempt() -> Op[TicketState]:
        stored = yield from open_lobby(realm, id)
        work, record = stored.work, stored.work.record
        lobbies.require_leader(work, caller)
        if work.ticket and (record.request == request or record.ticket_id == ticket_id):
            return work.ticket
        attributes = record.attributes | blank.attributes
        ticket = dict(blank) | {"players": lobbies.players_for_a_game(work), "attributes": attributes}
        lobbies.queue(work, ticket_id, queue, request)
        return (yield from submit_through(realm, cast(Realm, WithLobby(realm, stored, ticket_id)), ticket))

    return (yield from until_done(attempt))


def start_lobby(
    realm: Realm,
    id: str,
    queue: str,
    *,
    region: str | None = None,
    attributes: Mapping[str, Any] | None = None,
    backfill: bool = False,
    caller: str | None = None,
) -> Op[Match]:
    """Start a private match of the members. All but the leader must be ready.

    Those who chose no team are placed so that the teams are fair. With `backfill`, strangers from the queue
    may take the open seats. A repeat gives the same match, until it ends or a member gets ready for the next.
    """
    caller, match_id = optional(ID, caller, "caller"), realm.match_ids()
    given = optional(ATTRIBUTES, attributes, "attributes") or {}
    queue, region = checked(ID, queue, "queue"), optional(ID, region, "region")
    request = _request([queue, region, given, checked(BOOLEAN, backfill, "backfill")])

    def attempt() -> Op[Match]:
        stored = yield from open_lobby(realm, id)
        lobby, record = stored.work, stored.work.record
        lobbies.require_leader(lobby, caller)
        if record.match_id and (record.request == request or record.match_id == match_id):
            return (yield from get_match(realm, record.match_id))
        # Otherwise one player could start game servers as fast as they can call.
        if caller and record.match_id:
            live = yield from get_match(realm, record.match_id)
            # A member's own repeat of `set_ready` may have come between this call and its first try.
            if live.private and live.queue == queue:
                return live
            raise Conflict(f"lobby {record.id} is still in match {record.match_id}; finish that first")
        players = lobbies.players_for_a_game(lobby)
        chosen = {member.id: member.team for member in record.members if member.team}
        wish = PrivateMatch(match_id, players, chosen, region, record.attributes | given, backfill)
        lobbies.start(lobby, match_id, queue, request)

        def create(work: UnitOfWork) -> Match:
            return wish.start(work, realm.settings.queue(queue))

        (outcome,) = yield from one_round(
            cast(Realm, WithLobby(realm, stored, match_id)), [create], [match_id]
        )
        if isinstance(outcome, Retry):
            raise Moved
        if isinstance(outcome, Exception):
            raise outcome
        return cast(Match, outcome)

    return (yield from until_done(attempt))


def _request(content: object) -> str:
    return digest(canonical_json(content))
