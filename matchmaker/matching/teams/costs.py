"""The cost of a split, in rating points. Under `team_split = "closest"` it weighs nothing but the odds."""

from collections.abc import Sequence
from operator import sub
from typing import NamedTuple

from matchmaker.config.fairness import FOR_A_SPLIT
from matchmaker.matching.pool.bitsets import numbers_in
from matchmaker.matching.pool.entries import Candidate, Entry, Member
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.roles import assign_roles

TERMS = ("odds", "roles", "like", "best", "parties", "newcomers")


class TeamView(NamedTuple):
    """All that the cost needs to know of one team."""

    strength: float
    best: float
    # Players who came in a party, not counting the first of each.
    partners: int
    doubt: float
    role_cost: float
    # Its players' roles and ratings, by role and then best first.
    roles: Sequence[str]
    ratings: Sequence[float]
    ids: Sequence[str]


def off_role_cost(rules: Rules, cast: Candidate) -> float:
    """A cast's roles are settled before the split, which therefore does not count them."""
    weights = rules.weights if rules.fair else FOR_A_SPLIT
    return sum([one.role_place * (weights.roles + weights.spare * one.was_off_role) for one in cast.members])


class Costs:
    """For one group of tickets in teams of given sizes. A team is a set of places in the group, as bits."""

    def __init__(self, rules: Rules, group: Sequence[Entry], sizes: Sequence[int], bots: bool) -> None:
        self.weights, self.odds_only = rules.weights, not rules.fair
        self._layout, self._sizes, self._tickets = rules.layout, sizes, len(group)
        # Bots make up for numbers and sides.
        even = bots or (not rules.named and sum(sizes) == rules.size)
        members = [] if even and self.odds_only else [one for entry in group for one in entry.ticket.seats]
        self.handicaps = [0.0] * len(sizes) if even else rules.odds.handicaps(sizes, members)
        self._group = group
        if not self.odds_only:
            self._prepare(rules, group, members)

    def _prepare(self, rules: Rules, group: Sequence[Entry], members: Sequence[Member]) -> None:
        weights, sizes = self.weights, self._sizes
        bits = [1 << place for place, entry in enumerate(group) for _ in entry.ticket.seats]
        wishes = [member.roles if rules.seats.has_roles else ("",) for member in members]
        # Whether every player's role is known, whichever team they are on.
        self._settled = set(map(len, wishes)) == {1}
        spare, doubt = 0 if self._settled else weights.spare, rules.odds.doubt
        # In a fixed order, so that teams with the same wishes are given their roles alike.
        self._players = sorted(
            [
                (
                    own,
                    weights.roles + (spare and spare * member.was_off_role),
                    member.points,
                    member.id,
                    doubt(member) if member.sigma else 0,
                    bit,
                )
                for own, member, bit in zip(wishes, members, bits)
            ],
            reverse=True,
        )
        # If each team's players will be in this order and have counterparts, their ratings and places.
        alike = self._settled and len(set(sizes)) == 1 and not rules.named
        self._in_order = [(player[2], player[-1]) for player in self._players] if alike else []
        # By role, the places of those who want it most.
        self._wanting: dict[str, list[int]] = {}
        for own, bit in () if self._settled else zip(wishes, bits):
            if own:
                self._wanting.setdefault(own[0], []).append(bit)

    def at_least(self, gap: float, first: int) -> float:
        """Quickly, a cost that two teams cannot be under, from the gap in strength and the first team."""
        weights, size = self.weights, self._sizes[0]
        partners = abs(size - self._sizes[1] + self._tickets - 2 * first.bit_count())
        least = gap * weights.odds + partners * weights.parties
        if self._in_order:
            these: list[float] = []
            those: list[float] = []
            for rating, bit in self._in_order:
                (these if bit & first else those).append(rating)
            least += weights.like * sum(map(abs, map(sub, these, those))) / size
            least += weights.best * abs(max(these) - max(those))
        if self._wanting and (ours := self._layout[0].roles) and (theirs := self._layout[1].roles):
            for role, bits in self._wanting.items():
                here = len([bit for bit in bits if bit & first])
                too_many = max(here - ours.get(role, 0), 0) + max(len(bits) - here - theirs.get(role, 0), 0)
                least += too_many * weights.roles
        return least

    def view(self, team: int, places: int) -> TeamView:
        if self.odds_only:
            points = sum([self._group[place].ticket.points for place in numbers_in(places)])
            return TeamView(points / self._sizes[team] + self.handicaps[team], 0, 0, 0, 0, (), (0,), ())
        wishes, reluctance, ratings, ids, doubts, _ = zip(*[p for p in self._players if p[-1] & places])
        seats, role_cost = self._layout[team].roles, 0.0
        roles: Sequence[str] = ("",) * len(ids)
        if seats and self._settled:
            (roles,) = zip(*wishes)
        elif seats:
            roles, role_cost = assign_roles(wishes, seats, reluctance)
            roles, ratings, ids = zip(*sorted(zip(roles, ratings, ids), reverse=True))
        strength = sum(ratings) / len(ids) + self.handicaps[team]
        partners = len(ids) - places.bit_count()
        return TeamView(strength, max(ratings), partners, sum(doubts), role_cost, roles, ratings, ids)

    def total(self, teams: Sequence[TeamView]) -> float:
        return sum(self.terms(teams))

    def terms(self, teams: Sequence[TeamView]) -> tuple[float, ...]:
        """In the order of `TERMS`."""
        weights = self.weights
        strength, best, partners, doubt, role_costs, roles, ratings, _ = zip(*teams)
        if roles.count(roles[0]) < len(roles):
            ratings = tuple([sorted(own, reverse=True) for own in ratings])
        if len(teams) == 2:
            gaps = list(map(abs, map(sub, *ratings)))
        else:
            gaps = [max(rivals) - min(rivals) for rivals in zip(*ratings)]
        return (
            weights.odds * (max(strength) - min(strength)),
            sum(role_costs),
            weights.like * sum(gaps) / len(gaps),
            weights.best * (max(best) - min(best)),
            weights.parties * (max(partners) - min(partners)),
            weights.newcomers * (max(doubt) - min(doubt)),
        )
