"""What a player's own client is shown. Fields are listed one by one, so a new one stays hidden."""

from typing import Any

from matchmaker.models.matches import Match, Seat, Team
from matchmaker.models.realm import Event
from matchmaker.store.tickets.player_tokens import PlayerClaim

_OF_THE_MATCH = frozenset(
    {
        *("id", "queue", "status", "player_ids", "created_at", "backfill_of", "rated", "region", "board"),
        *("bots", "private", "assignment", "accept_by", "accepted", "started_at", "ended_at", "reason"),
    }
)
_OF_A_TEAM = frozenset({"name", "win_probability", "ordinal"})
_OF_ANOTHERS_SEAT = frozenset({"id", "rating", "role", "bot", "guest", "state", "backfilled"})
_OF_OTHER_EVENTS = frozenset({"id", "queue", "player_ids", "reason", "assignment"})


def match_for(player: PlayerClaim, match: Match) -> Match:
    def shown(seat: Seat) -> Seat:
        return seat if seat.id == player.player_id else Seat(**_only(_OF_ANOTHERS_SEAT, dict(seat)))

    teams = [
        Team(players=[shown(seat) for seat in team.players], **_only(_OF_A_TEAM, dict(team)))
        for team in match.teams
    ]
    return Match(teams=teams, ticket_ids=[player.ticket_id], **_only(_OF_THE_MATCH, dict(match)))


def event_for(player: PlayerClaim, event: Event) -> Event:
    if "teams" in event.data:
        data = match_for(player, Match.model_validate(event.data)).model_dump(mode="json")
    else:
        own_ticket = {"ticket_ids": [player.ticket_id]} if "ticket_ids" in event.data else {}
        data = _only(_OF_OTHER_EVENTS, event.data) | own_ticket
    return event.model_copy(update={"data": data})


def _only(names: frozenset[str], fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name in names}
