"""What the two ways to split a group into teams share: the rules, the cost, and the best split so far.

A split must keep the hard rules. Of those that do, the best breaks the fewest preferences, then has the sizes
that `fill` prefers, and then costs least.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from matchmaker.matching.meter import Meter
from matchmaker.matching.pool.entries import Entry
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.costs import Costs, TeamView
from matchmaker.rules.applied import Waits
from matchmaker.rules.protocol import Clock, Lineup
from matchmaker.rules.shapes import LineupRule

# For each team, its tickets.
Seating = list[list[Entry]]
# Means are floats, and a gap that is exactly at the limit must pass.
TOLERANCE = 1e-6


@dataclass(slots=True)
class Split:
    teams: Seating
    # What the preferences that it breaks cost.
    penalty: float
    unevenness: int
    cost: float
    # By player, if the cost depended on them.
    roles: Mapping[str, str] | None = None


class Splitter:
    """For one group. A team is a set of places in `group`, as bits."""

    def __init__(self, rules: Rules, meter: Meter, group: Sequence[Entry], waits: Waits, bots: bool) -> None:
        self.rules, self.meter, self.waits, self.bots = rules, meter, waits, bots
        # Large parties first, since they rule out most.
        self.group = sorted(group, key=_party_size, reverse=True)
        self.limits = rules.limits_for(waits)
        self.full = sum(map(_party_size, group)) == rules.size
        self.graded = bool(rules.of_splits) and any(e.depends_on_split for e in rules.named_rules.graded)
        self.best: Split | None = None
        # Whether every split that was refused broke a rule that sees only attributes and party sizes.
        self.refused_by_attributes = True
        # Whether the last one that was asked about broke the queue's own limits on the gap in strength.
        self.unbalanced = False
        self._costs: dict[tuple[int, ...], Costs] = {}

    def costs(self, sizes: Sequence[int]) -> Costs:
        if (key := tuple(sizes)) not in self._costs:
            self._costs[key] = Costs(self.rules, self.group, sizes, self.bots)
        return self._costs[key]

    def widest_gap(self) -> float:
        """No split with a wider gap between its teams' mean ratings keeps the rules."""
        if self.bots:
            return math.inf
        gaps = [self.limits.max_team_gap]
        for each in self.rules.of_splits:
            rule, clock = each.rule, each.clock(self.waits)
            binds = rule.weight is None and not each.per_team
            if binds and clock and isinstance(rule, LineupRule) and (levelled := rule.levels(clock)):
                attribute, gap = levelled
                if all(m.points == m[attribute] for entry in self.group for m in entry.ticket.members):
                    gaps.append(gap)
        return min(gaps) + 2 * TOLERANCE

    def bar(self, unevenness: int) -> float:
        """Only a split that costs less than this can be better than the best."""
        best = self.best
        if best is None or best.penalty or self.graded or unevenness < best.unevenness:
            return math.inf
        return best.cost - TOLERANCE if unevenness == best.unevenness else -math.inf

    def offer(
        self, teams: Sequence[int], unevenness: int, cost: float, views: Sequence[TeamView] = ()
    ) -> bool:
        """Keeps the split if it is the best so far. The rules are slow to ask, and so are asked last."""
        self.unbalanced = False
        if cost >= self.bar(unevenness):
            return False
        seating, best = self.seating(teams), self.best
        excess, penalty = self.faults(seating)
        if excess or (
            best and (penalty, unevenness, cost + TOLERANCE) >= (best.penalty, best.unevenness, best.cost)
        ):
            return False
        roles = {name: role for view in views for name, role in zip(view.ids, view.roles)} if views else None
        self.best = Split(seating, penalty, unevenness, cost, roles)
        return True

    def seating(self, teams: Sequence[int]) -> Seating:
        return [[entry for place, entry in enumerate(self.group) if team >> place & 1] for team in teams]

    def faults(self, seating: Seating, thorough: bool = False) -> tuple[float, float]:
        """How far it is from keeping the hard rules, and the preferences' penalty.

        Unless it is `thorough`, it stops at the first rule that is broken.
        """
        rules = self.rules
        if not (self.full or self.sizes_allowed(sizes_of(seating))):
            return math.inf, 0
        if not (rules.of_splits or self.limits.limit_balance):
            return 0, 0
        self.meter.steps += 10 + len(self.group) * (1 + len(rules.of_splits)) + len(seating) ** 2 // 2
        lineup = Lineup([[entry.ticket for entry in team] for team in seating], rules.seats.names)
        excess = penalty = 0.0
        for each in rules.of_splits:
            if each.rule.weight is not None:
                penalty += each.penalty(lineup, self.waits)
            elif own := each.measure(lineup, self.waits):
                self.refused_by_attributes &= each.attributes_only
                if not thorough:
                    return own, 0
                excess += own
        if own := self._imbalance(lineup):
            self.unbalanced, self.refused_by_attributes = True, False
        return excess + own, penalty

    def sizes_allowed(self, sizes: Sequence[int]) -> bool:
        """Whether teams of these sizes may play short-handed."""
        rules, limits = self.rules, self.limits
        if self.bots:
            return True
        if any(size < fewest for size, fewest in zip(sizes, limits.min_sizes)):
            return False
        if len(sizes) == 1 or (len(self.group) == 1 and limits.min_players == 1):
            return True
        if len(sizes) - sizes.count(0) < 2 and limits.min_players > 1:
            return False
        empty = [full - size for full, size in zip(rules.seats.sizes, sizes) if size or not rules.packs]
        return max(empty) - min(empty) <= limits.max_size_gap

    def unevenness(self, sizes: Sequence[int]) -> int:
        """Lower for the sizes that `fill` prefers."""
        if self.full:
            return 0
        if self.rules.packs:
            return -sum([size * size for size in sizes])
        return sum([(full - size) ** 2 for full, size in zip(self.rules.seats.sizes, sizes)])

    def _imbalance(self, lineup: Lineup) -> float:
        """Over the queue's own limits. Bots level their team, so only the other teams are held to them."""
        if not self.limits.limit_balance:
            return 0
        if self.bots:
            sizes = [sum([len(ticket.seats) for ticket in team]) for team in lineup.teams]
            seats = zip(lineup.teams, sizes, self.rules.seats.sizes)
            lineup = Lineup([team if size == full else [] for team, size, full in seats], lineup.names)
        if sum(map(bool, lineup.teams)) < 2:
            return 0
        return sum([rule.excess(lineup, Clock(self.limits.waited_ms, 0)) for rule in self.rules.balance_keys])


def sizes_of(seating: Seating) -> list[int]:
    return [sum(map(_party_size, team)) for team in seating]


_party_size = attrgetter("kind.size")
