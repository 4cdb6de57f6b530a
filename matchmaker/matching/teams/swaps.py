"""A good split of more tickets than can be tried in every way: deal them out, then swap while that helps."""

import math
from collections.abc import Iterator
from itertools import combinations
from random import Random

from matchmaker.matching.meter import Steps
from matchmaker.matching.teams.dealing import dealt
from matchmaker.matching.teams.splitter import TOLERANCE, Seating, Splitter, sizes_of

_SWAPS_FOR_COST = 1_000
_SWAPS_FOR_RULES_PER_TICKET, _SWAPS_IN_VAIN_PER_TICKET = 40, 6


def swap_until_best(splitter: Splitter, seating: Seating) -> Steps[None]:
    """Leaves the best that it finds in the splitter. `seating` is one that fits."""
    starts = [splitter.best.teams] if splitter.best else []
    starts += yield from dealt(splitter, seating)
    tables = [_Table(splitter, start) for start in starts]
    if not splitter.best or splitter.best.penalty:
        tables.append(_Table(splitter, seating))
    for table in sorted(tables, key=lambda table: table.score):
        yield from table.improve()
        if splitter.best and not splitter.best.penalty:
            return


class _Table:
    """One split, of which only tickets of one size change places."""

    def __init__(self, splitter: Splitter, seating: Seating) -> None:
        self.splitter, self.group = splitter, splitter.group
        sizes, place_of = sizes_of(seating), {entry: place for place, entry in enumerate(self.group)}
        self.costs, self.uneven = splitter.costs(sizes), splitter.unevenness(sizes)
        self.places = [[place_of[entry] for entry in team] for team in seating]
        self.side_of = {place: side for side, team in enumerate(self.places) for place in team}
        self.views = {
            side: self.costs.view(side, self._bits(side)) for side, size in enumerate(sizes) if size
        }
        self.faults, self.cost = (
            splitter.faults(seating, thorough=True),
            self.costs.total([*self.views.values()]),
        )
        self._offer()

    @property
    def score(self) -> tuple[tuple[float, float], int, float]:
        return self.faults, self.uneven, self.cost

    @property
    def faultless(self) -> bool:
        return self.faults == (0, 0) and not self.splitter.graded

    def improve(self) -> Steps[None]:
        """First towards the rules, and then towards a lower cost."""
        if self.faults[0] == math.inf or (self.faultless and self.costs.odds_only):
            return
        # Dealing has levelled the teams as well as swaps could.
        strengths = [view.strength for view in self.views.values()]
        too_wide = (
            max(strengths) - min(strengths) > self.splitter.widest_gap() or not self.splitter.rules.of_splits
        )
        if self.faults[0] and too_wide and not any(self.costs.handicaps):
            return
        # Two tickets that are whole unnamed teams gain nothing by changing places.
        named, group = self.splitter.rules.named, self.group
        movable = [place for team in self.places for place in team if len(team) > 1 or named]
        pairs = [(a, b) for a, b in combinations(movable, 2) if group[a].kind.size == group[b].kind.size]
        self.splitter.meter.steps += len(pairs)
        # Only some are tried in a large match, and they should not all move its first tickets.
        Random(0).shuffle(pairs)
        for _ in self._swaps(pairs, _SWAPS_FOR_RULES_PER_TICKET * len(group)) if not self.faultless else ():
            if self.faultless:
                break
            if self.splitter.meter.spend(10):
                yield None
        pairs.sort(key=lambda pair: abs(group[pair[0]].ticket.rating - group[pair[1]].ticket.rating))
        for _ in self._swaps(pairs, _SWAPS_FOR_COST) if self.faultless else ():
            if self.splitter.meter.spend(10):
                yield None
        self._offer()

    def _swaps(self, pairs: list[tuple[int, int]], tries: int) -> Iterator[None]:
        improved, in_vain, patience = True, 0, _SWAPS_IN_VAIN_PER_TICKET * len(self.group)
        while improved and self.score != ((0, 0), self.uneven, 0):
            improved = False
            for a, b in pairs:
                if self.side_of[a] != self.side_of[b]:
                    in_vain = 0 if self._try(a, b) else in_vain + 1
                    improved |= not in_vain
                    yield None
                    if not (tries := tries - 1) or (in_vain > patience and not self.faultless):
                        return

    def _try(self, a: int, b: int) -> bool:
        splitter, sides = self.splitter, (self.side_of[a], self.side_of[b])
        self._swap(a, b)
        seats = splitter.rules.seats
        if all(
            seats.all_fit([self.group[place].kind for place in self.places[side]], side) for side in sides
        ):
            views = self.views | {side: self.costs.view(side, self._bits(side)) for side in sides}
            cost = self.costs.total([*views.values()])
            splitter.meter.steps += 10 + len(self.group)
            if cost < self.cost - TOLERANCE or not self.faultless:
                faults = splitter.faults(
                    [[self.group[p] for p in team] for team in self.places], thorough=True
                )
                if (faults, cost + TOLERANCE) < (self.faults, self.cost):
                    self.views, self.faults, self.cost = views, faults, cost
                    return True
        self._swap(a, b)
        return False

    def _swap(self, a: int, b: int) -> None:
        ours, theirs = self.places[self.side_of[a]], self.places[self.side_of[b]]
        ours[ours.index(a)], theirs[theirs.index(b)] = b, a
        self.side_of[a], self.side_of[b] = self.side_of[b], self.side_of[a]

    def _bits(self, side: int) -> int:
        return sum([1 << place for place in self.places[side]])

    def _offer(self) -> None:
        if not self.faults[0]:
            views = [] if self.costs.odds_only else [*self.views.values()]
            self.splitter.offer(list(map(self._bits, range(len(self.places)))), self.uneven, self.cost, views)
