"""Answers a player's request for their data."""

from matchmaker.models.assignments import own_part
from matchmaker.models.matches import Match
from matchmaker.models.players import PlayerExport
from matchmaker.models.ratings import Rating
from matchmaker.store.format.records import StoredTicket
from matchmaker.store.history.access import ask, if_kept
from matchmaker.store.history.looking_up import rating_points
from matchmaker.store.lobbies.lookup import lobby_of
from matchmaker.store.players.finding import audit_of, boards_of, is_their_note, matches_of, mentions
from matchmaker.store.players.state import get_player
from matchmaker.store.ratings.boards import ratings_of
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.states import STATES_PER_SCRIPT
from matchmaker.store.tickets.waiting import ticket_records


def export_player(realm: Realm, player_id: str) -> Op[PlayerExport]:
    """All that Redis and the history hold on a player, except events. It scans the realm, so it is slow."""
    state = yield from get_player(realm, player_id)
    history = yield from if_kept(realm)
    matches = yield from matches_of(realm, player_id)
    for match in [*matches, *([state.match] if state.match else [])]:
        _hide_others(match, player_id)

    ratings: dict[str, Rating] = {}
    for board in (yield from boards_of(realm, player_id)):
        ratings |= yield from ratings_of(realm, board, player_id)

    stored = yield from mentions(realm, "tickets", player_id)
    ids = [name for name, record in stored.items() if player_id in StoredTicket.parse(record).player_ids]
    tickets = []
    for start in range(0, len(ids), STATES_PER_SCRIPT):
        tickets += yield from ticket_records(realm, ids[start : start + STATES_PER_SCRIPT])
    if history:
        known = {(one.ticket.id, one.created_at) for one in tickets}
        archived = yield from ask(realm, history.tickets.page, player_id, None, None)
        tickets += [one for one in archived if (one.ticket.id, one.created_at) not in known]
    for one in tickets:
        own = [player for player in one.ticket.players if player.id == player_id]
        one.ticket = one.ticket.model_copy(update={"players": own})

    for one_state in [*(one.state for one in tickets), *state.recent, *filter(None, [state.ticket])]:
        one_state.assignment = own_part(one_state.assignment, player_id)

    audit = yield from audit_of(realm, player_id, {match.id for match in matches})
    for entry in audit:
        entry.changes = [made for made in entry.changes if made["player_id"] == player_id]

    if lobby := (yield from lobby_of(realm, player_id)):
        # Those of them that are the player's own are among the tickets and matches.
        lobby.ticket = lobby.match = None
        for member in lobby.members:
            member.player = member.player if member.id == player_id else None

    notes = yield from mentions(realm, "notes", player_id)
    points = (yield from rating_points(realm, player_id)) if history else []
    return PlayerExport(
        player_id=player_id,
        state=state,
        lobby=lobby,
        ratings=ratings,
        rating_history=points,
        tickets=sorted(tickets, key=lambda one: (-one.created_at, -one.arrival)),
        matches=matches,
        audit=audit,
        notes={
            name.rpartition("\t")[0].replace("\t", " "): value
            for name, value in notes.items()
            if is_their_note(name, player_id)
        },
    )


def _hide_others(match: Match, player_id: str) -> None:
    for seat in match.seats:
        if seat.id != player_id:
            seat.attributes, seat.ticket_id = {}, None
    if match.result:
        match.result.stats = {name: own for name, own in match.result.stats.items() if name == player_id}
    match.assignment = own_part(match.assignment, player_id)
    match.ticket_ids = [seat.ticket_id for seat in match.seats if seat.ticket_id]
    match.timeline = [one for one in match.timeline if one.type != "flagged" or one.player_id == player_id]
