"""A match's one cost: rating points for each of its players, by term."""

from collections.abc import Iterable

from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.costs import TERMS, Costs, off_role_cost
from matchmaker.matching.teams.splitter import Seating, sizes_of
from matchmaker.rules.candidates import Candidate

# The share of the spread that is left between teams, by their size. Larger ones can nearly always be even.
_GAP_BY_TEAM_SIZE = {2: 0.07, 3: 0.02}
# Parties leave more, most of all among many teams: this much between two, if everyone came in one.
_GAP_OF_PARTIES = 0.04


def cost_of(
    rules: Rules, teams: Seating, region: str | None, penalty: float, bots: bool = False
) -> dict[str, float]:
    weights, group = rules.weights, [entry for team in teams for entry in team]
    tickets, sizes = [entry.ticket for entry in group], sizes_of(teams)
    points = [points_of(rules, ticket) for ticket in tickets]
    costs, views, first = Costs(rules, group, sizes, bots), [], 0
    for number, team in enumerate(teams):
        if team:
            views.append(costs.view(number, (1 << len(team)) - 1 << first))
        first += len(team)
    terms = dict(zip(TERMS, costs.terms(views)))
    if bots:
        # Bots level the teams.
        terms = dict.fromkeys(TERMS, 0.0) | {"roles": terms["roles"]}
    terms["roles"] += sum([off_role_cost(rules, entry.ticket) for entry in group if entry.casts])
    ping = weights.ping * extra_ping(tickets, region) / sum(sizes)
    return {
        "spread": weights.spread * (max(points) - min(points)),
        **terms,
        "ping": ping,
        "preferences": penalty,
    }


def points_of(rules: Rules, ticket: Candidate) -> float:
    """Its rating in the pool, unless that is a percentile."""
    return ticket.points / len(ticket.seats) if rules.queue.match_by == "percentile" else ticket.rating


def extra_ping(tickets: Iterable[Candidate], region: str | None) -> float:
    """The milliseconds above their own best, of all the players together."""
    return sum(
        [
            (ticket.rtt[region] - min(ticket.rtt.values())) * len(ticket.members)
            for ticket in tickets
            if ticket.rtt and region is not None and region in ticket.rtt
        ]
    )


def least_per_point(rules: Rules) -> float:
    """What each point of spread costs at least. Where each player is a team, it is their gap too."""
    weights = rules.weights
    alone = 1 < len(rules.layout) == rules.size and not rules.queue.advantage
    return weights.spread + (weights.odds + weights.like + weights.best if alone else 0)


def cost_per_point(rules: Rules, in_parties: float) -> float:
    """Roughly what each point of spread costs in all, given the share of players who come in parties."""
    teams = len(rules.layout)
    gap = _GAP_BY_TEAM_SIZE.get(rules.size // teams, 0) + in_parties * (
        _GAP_OF_PARTIES + (1 - 2 / teams) ** 2
    )
    return max(least_per_point(rules) + (gap * rules.weights.odds if 1 < teams < rules.size else 0), 0.1)
