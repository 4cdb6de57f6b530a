"""The cost of a live match once newcomers have taken some of its open seats."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from matchmaker.matching.choosing.cost import extra_ping, points_of
from matchmaker.matching.pool.entries import Entry, Opening
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.costs import off_role_cost
from matchmaker.matching.teams.roles import assign_roles
from matchmaker.matching.teams.splitter import Seating


class OpenSeats:
    """Seats that stay open count at the match's mean rating, since someone like that may still come."""

    def __init__(self, rules: Rules, opening: Opening) -> None:
        self._rules, self._region, names = rules, opening.region, rules.seats.names
        self._points = [points_of(rules, ticket) for ticket in opening.present]
        self._low, self._high = min(self._points, default=-math.inf), max(self._points, default=math.inf)
        taken = [opening.taken.get(name, ()) for name in names]
        self._roles = [
            Counter(team.roles) - Counter(filter(None, own)) for team, own in zip(rules.layout, taken)
        ]
        seated = [[one for ticket in opening.seated.get(name, ()) for one in ticket.seats] for name in names]
        everyone = [one for team in seated for one in team]
        self._mean = fmean([one.points for one in everyone]) if everyone else 0
        # Each team's strength, unless some who play have no known rating, as bots do not.
        self._strengths: list[float] = []
        if everyone and all(len(players) >= len(roles) for players, roles in zip(seated, taken)):
            self._strengths = [
                handicap + sum([one.points - self._mean for one in team]) / size
                for team, size, handicap in zip(
                    seated, rules.seats.sizes, rules.odds.handicaps(rules.seats.sizes, everyone)
                )
            ]

    def terms(self, teams: Seating) -> dict[str, float]:
        """Roles and ping are the newcomers' own."""
        rules, weights = self._rules, self._rules.weights
        tickets = [entry.ticket for team in teams for entry in team]
        points = self._points + [points_of(rules, ticket) for ticket in tickets]
        above = [sum([one.ticket.points - one.kind.size * self._mean for one in team]) for team in teams]
        return {
            "spread": weights.spread * (max(points) - min(points)),
            "odds": weights.odds * self._gap(above),
            "roles": sum([self._off_role(number, team) for number, team in enumerate(teams) if team]),
            "ping": weights.ping * extra_ping(tickets, self._region) / sum([len(t.seats) for t in tickets]),
        }

    def widened_by(self, entry: Entry) -> float:
        """The cost of the spread that one ticket adds."""
        points = points_of(self._rules, entry.ticket)
        return self._rules.weights.spread * max(self._low - points, points - self._high, 0)

    def added_by(self, entry: Entry, team: int) -> float:
        """What one ticket costs on a team, beyond the best newcomer from among the match's own ratings."""
        sizes = self._rules.seats.sizes
        terms = self.terms([[entry] * (number == team) for number in range(len(sizes))])
        ideal = [0.0] * len(sizes)
        if others := self._strengths[:team] + self._strengths[team + 1 :]:
            lacking = ((max(others) + min(others)) / 2 - self._strengths[team]) * sizes[team]
            least, most = ((own - self._mean) * entry.kind.size for own in (self._low, self._high))
            ideal[team] = min(max(lacking, least), most)
        odds = max(terms["odds"] - self._rules.weights.odds * self._gap(ideal), 0)
        return self.widened_by(entry) + odds + terms["roles"] + terms["ping"]

    def _gap(self, above: Sequence[float]) -> float:
        """With so many points above the mean added to each team."""
        sizes = self._rules.seats.sizes
        strengths = [own + more / size for own, more, size in zip(self._strengths, above, sizes)]
        return max(strengths) - min(strengths) if strengths else 0

    def _off_role(self, team: int, entries: Sequence[Entry]) -> float:
        rules, seats = self._rules, self._roles[team]
        wishes = tuple(sorted([one.roles for entry in entries for one in entry.ticket.members]))
        steps = assign_roles(wishes, seats)[1] if seats else 0
        return rules.weights.roles * steps + sum([off_role_cost(rules, entry.ticket) for entry in entries])
