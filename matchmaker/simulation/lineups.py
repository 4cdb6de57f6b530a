"""How fair a match's teams were to each of its tickets."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from matchmaker.models.matches import Match
from matchmaker.models.tickets import Ticket


@dataclass(frozen=True, slots=True)
class Treatment:
    """Each is None where it does not apply, such as `rematch` for a player's first match."""

    # How many of its players named roles, and how many of those missed their first choice.
    with_roles: int = 0
    off_role: int = 0
    # For a stack, whether the other teams lacked a party within one player of its size.
    stack_mismatch: bool | None = None
    rematch: bool | None = None
    same_side: bool | None = None
    # For a ticket on the favourite's team, whether that is the first side.
    favourite_first: bool | None = None


class _LastMatch(NamedTuple):
    id: str
    side: str


class Lineups:
    """Takes a run's matches in order, and remembers each player's last."""

    def __init__(self) -> None:
        self._last: dict[str, _LastMatch] = {}

    def treatments(self, match: Match, tickets: Mapping[str, Ticket]) -> dict[str, Treatment]:
        teams = match.teams
        contest = len(teams) > 1 and not match.backfill_of
        parties = [Counter(seat.ticket_id for seat in team.players if seat.ticket_id) for team in teams]
        earlier = [{self._last.get(seat.id) for seat in team.players} for team in teams]
        chances = [team.win_probability for team in teams]
        found = {}
        for number, team in enumerate(teams):
            others = [other for other in range(len(teams)) if other != number]
            largest = max([size for other in others for size in parties[other].values()], default=0)
            opposed = {last for other in others for last in earlier[other] if last}
            favourite = contest and all(chances[number] > chances[other] for other in others)
            roles = {seat.id: seat.role for seat in team.players}
            for ticket_id, size in parties[number].items():
                players = tickets[ticket_id].players
                choosy = [player for player in players if player.roles and roles[player.id]]
                lasts = [self._last[player.id] for player in players if contest and player.id in self._last]
                stack = contest and size > max(len(team.players) / 2, 1)
                met = any(own.id == last.id and own.side != last.side for own in lasts for last in opposed)
                found[ticket_id] = Treatment(
                    with_roles=len(choosy),
                    off_role=sum(roles[player.id] != player.roles[0] for player in choosy),
                    stack_mismatch=largest < max(size - 1, 2) if stack else None,
                    rematch=met if lasts else None,
                    same_side=lasts[0].side == team.name if lasts else None,
                    favourite_first=number == 0 if favourite else None,
                )
        for team in teams:
            last = _LastMatch(match.backfill_of or match.id, team.name)
            self._last.update({seat.id: last for seat in team.players if not seat.bot})
        return found
