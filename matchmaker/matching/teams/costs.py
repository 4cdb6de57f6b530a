"""The cost of a split under `team_split = "fair"`, in rating points."""

from collections.abc import Sequence
from operator import sub
from typing import NamedTuple

from matchmaker.matching.pool.intake import Entry
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.roles import assign_roles


class TeamView(NamedTuple):
    """All that the cost needs to know of one team."""

    strength: float
    best: int
    # Players who came in a party, not counting the first of each.
    partners: int
    doubt: float
    role_cost: float
    # Its players' roles and ratings, by role and then best first.
    roles: Sequence[str]
    ratings: Sequence[int]
    ids: Sequence[str]


class Costs:
    """For one group of tickets in teams of given sizes. A team is a set of places in the group, as bits."""

    def __init__(self, rules: Rules, group: Sequence[Entry], sizes: Sequence[int]) -> None:
        weights = self._weights = rules.queue.fair_weights
        self._layout = rules.layout
        members = [member for entry in group for member in entry.ticket.members]
        bits = [1 << place for place, entry in enumerate(group) for _ in entry.ticket.members]
        self.handicaps = rules.odds.handicaps(sizes, members)
        # Between equal teams, the mean gap of like against like is at least the gap between their means.
        level = len(set(sizes)) == 1 and not any(self.handicaps)
        self._least_per_point = weights.odds + level * weights.like
        has_roles, doubt = rules.seats.has_roles, rules.odds.doubt
        # In a fixed order, so that teams with the same wishes are given their roles alike.
        self._players = sorted(
            [
                (
                    member.roles if has_roles else (),
                    weights.roles + weights.spare * member.was_off_role,
                    member.rating,
                    member.id,
                    doubt(member) if member.sigma else 0,
                    bit,
                )
                for member, bit in zip(members, bits)
            ],
            reverse=True,
        )
        self._ranked = not has_roles and not any(member.was_off_role for member in members)
        # By role, the places of those who want it most. Needless if nobody can be given another.
        flexible = has_roles and any(len(member.roles) > 1 for member in members)
        self._wanting: dict[str, list[int]] = {}
        for member, bit in zip(members, bits) if flexible else ():
            if member.roles:
                self._wanting.setdefault(member.roles[0], []).append(bit)

    def at_least(self, gap: float, first: int) -> float:
        """Quickly, a cost that two teams cannot be under, from the gap in strength and the first team."""
        off_role, ours, theirs = 0, self._layout[0].roles, self._layout[1].roles
        for role, bits in self._wanting.items() if ours and theirs else ():
            here = len([bit for bit in bits if bit & first])
            off_role += max(here - ours.get(role, 0), 0) + max(len(bits) - here - theirs.get(role, 0), 0)
        return gap * self._least_per_point + off_role * self._weights.roles

    def view(self, team: int, places: int) -> TeamView:
        wishes, reluctance, ratings, ids, doubts, _ = zip(*[p for p in self._players if p[-1] & places])
        roles: Sequence[str] = ("",) * len(ids)
        role_cost = 0.0
        if seats := self._layout[team].roles:
            roles, role_cost = assign_roles(wishes, seats, reluctance)
        if not self._ranked:
            roles, ratings, ids = zip(*sorted(zip(roles, ratings, ids), reverse=True))
        strength = sum(ratings) / len(ids) + self.handicaps[team]
        partners = len(ids) - places.bit_count()
        return TeamView(strength, max(ratings), partners, sum(doubts), role_cost, roles, ratings, ids)

    def total(self, teams: Sequence[TeamView]) -> float:
        weights = self._weights
        strength, best, partners, doubt, role_costs, roles, ratings, _ = zip(*teams)
        if roles.count(roles[0]) < len(roles):
            ratings = tuple([sorted(own, reverse=True) for own in ratings])
        if len(teams) == 2:
            gaps = list(map(abs, map(sub, *ratings)))
        else:
            gaps = [max(rivals) - min(rivals) for rivals in zip(*ratings)]
        cost: float = (
            weights.odds * (max(strength) - min(strength))
            + sum(role_costs)
            + weights.like * sum(gaps) / len(gaps)
            + weights.best * (max(best) - min(best))
            + weights.parties * (max(partners) - min(partners))
            + weights.newcomers * (max(doubt) - min(doubt))
        )
        return cost
