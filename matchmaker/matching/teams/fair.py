"""The cheapest split of a match's tickets, under `team_split = "fair"`."""

import math
from collections.abc import Callable, Sequence
from heapq import heapify, heappop, heappush
from itertools import combinations

from matchmaker.config.fairness import FairWeights
from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.teams.costs import Costs, TeamView
from matchmaker.matching.teams.splits import TOLERANCE, Split

# What the queue's rules add to a split's cost; `inf` if they forbid it.
Penalty = Callable[[Split], float]

_MOST_SWAPS_TRIED = 1_000


def is_exact(run: Pass, group: Sequence[Entry]) -> bool:
    return len(run.rules.layout) == 2 and len(group) <= EXACT_TICKETS


def fairest_split(
    run: Pass, group: Sequence[Entry], allowed: Split | None, penalty: Penalty | None, weights: FairWeights
) -> Steps[tuple[Split, dict[str, str]] | None]:
    """The split, and each player's role.

    It keeps the teams' sizes of `allowed`, which a full match may leave out if the search is exact.
    """
    sizes = (
        [sum([entry.kind.size for entry in team]) for team in allowed] if allowed else run.rules.seats.sizes
    )
    search = _Search(run, group, sizes, penalty, weights)
    if is_exact(run, group) and all(sizes):
        yield from search.try_every_split()
    elif allowed:
        yield from search.swap_from(allowed)
    if not search.views:
        return None
    roles = {name: role for view in search.views.values() for name, role in zip(view.ids, view.roles)}
    return search.split(search.teams), roles


class _Search:
    """A team is a set of places in the group, as bits."""

    def __init__(
        self,
        run: Pass,
        group: Sequence[Entry],
        sizes: Sequence[int],
        penalty: Penalty | None,
        weights: FairWeights,
    ):
        self.run, self.sizes, self.penalty = run, sizes, penalty
        # Large parties first, since they rule out most.
        self.group = sorted(group, key=lambda entry: -entry.kind.size)
        self.costs = Costs(run.rules, self.group, sizes, weights)
        self.cost = math.inf
        self.teams: list[int] = []
        self.views: dict[int, TeamView] = {}

    def split(self, teams: Sequence[int]) -> Split:
        return [[entry for place, entry in enumerate(self.group) if team >> place & 1] for team in teams]

    def offer(self, teams: list[int], views: dict[int, TeamView]) -> bool:
        """Keep the split if it is the cheapest so far. The rules are slow to ask, and so are asked last."""
        cost = self.costs.total(list(views.values()))
        if self.penalty and cost < self.cost - TOLERANCE:
            self.run.meter.steps += 3 * len(self.group)
            cost += self.penalty(self.split(teams))
        if cheaper := cost < self.cost - TOLERANCE:
            self.cost, self.teams, self.views = cost, teams, views
        return cheaper

    def try_every_split(self) -> Steps[None]:
        """The most promising first, until none that is left can beat the best."""
        costs, everyone = self.costs, (1 << len(self.group)) - 1
        # Each has a rough bound until its turn comes, and then waits again with a closer one.
        heap = [(costs.roughly(gap, first), first, False) for gap, first in self._ways()]
        heapify(heap)
        while heap and heap[0][0] < self.cost - TOLERANCE:
            least, first, close = heappop(heap)
            if heap and not close:
                heappush(heap, (least + costs.mismatch(first), first, True))
                continue
            second = everyone - first
            self.offer([first, second], {0: costs.view(0, first), 1: costs.view(1, second)})
            if self.run.meter.spend(10 + len(self.group)):
                yield None

    def _ways(self) -> list[tuple[float, int]]:
        """Each first team that fits and leaves a second that does, after the gap between their strengths."""
        seats, (size, other_size) = self.run.rules.seats, self.sizes
        guards, other_guards = seats.guards
        mirrored = not seats.named and size == other_size
        # The rooms of both teams, then the first's places, free seats and points.
        ways = [(seats.rooms[0], seats.rooms[1], 0, size, 0.0)]
        left, total = size + other_size, 0.0
        for place, entry in enumerate(self.group):
            (load, other_load), party, bit = entry.kind.loads, entry.kind.size, 1 << place
            own = entry.ticket.points
            left, total, grown = left - party, total + own, []
            for room, other_room, places, free, sum_ in ways:
                if load and party <= free and (room - load) & guards == guards:
                    grown.append((room - load, other_room, places + bit, free - party, sum_ + own))
                if other_load and free <= left and (other_room - other_load) & other_guards == other_guards:
                    grown.append((room, other_room - other_load, places, free, sum_))
            ways = grown[:1] if mirrored and not place else grown
            self.run.meter.steps += len(ways)
        lead = self.costs.handicaps[0] - self.costs.handicaps[1]
        return [
            (abs(sum_ / size - (total - sum_) / other_size + lead), places) for _, _, places, _, sum_ in ways
        ]

    def swap_from(self, split: Split) -> Steps[None]:
        """Swap tickets of one size while that lowers the cost, those nearest in rating first."""
        group, view = self.group, self.costs.view
        bits = {entry: 1 << place for place, entry in enumerate(group)}
        teams = [sum([bits[entry] for entry in team]) for team in split]
        self.offer(teams, {side: view(side, team) for side, team in enumerate(teams) if team})
        side_of = {entry: side for side, team in enumerate(split) for entry in team}
        # Two tickets that are whole unnamed teams gain nothing by changing places.
        movable = [entry for team in split for entry in team if len(team) > 1 or self.run.rules.named]
        pairs = [(a, b) for a, b in combinations(movable, 2) if a.kind.size == b.kind.size]
        pairs.sort(key=lambda pair: abs(pair[0].rating - pair[1].rating))
        tries, improved = _MOST_SWAPS_TRIED, bool(self.views)
        while improved:
            improved = False
            for a, b in pairs if tries else ():
                ours, theirs = side_of[a], side_of[b]
                if ours == theirs or not tries:
                    continue
                tries -= 1
                teams = list(self.teams)
                teams[ours] ^= bits[a] | bits[b]
                teams[theirs] ^= bits[a] | bits[b]
                if self._fits(ours, teams[ours]) and self._fits(theirs, teams[theirs]):
                    changed = {side: view(side, teams[side]) for side in (ours, theirs)}
                    if self.offer(teams, self.views | changed):
                        side_of[a], side_of[b], improved = theirs, ours, True
                if self.run.meter.spend(10 + 2 * len(group)):
                    yield None

    def _fits(self, side: int, team: int) -> bool:
        seats = self.run.rules.seats
        loads = [entry.kind.loads[side] for place, entry in enumerate(self.group) if team >> place & 1]
        return all(loads) and (seats.rooms[side] - sum(loads)) & seats.guards[side] == seats.guards[side]
