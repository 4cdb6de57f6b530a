"""Every way to divide a few tickets into teams that keep their own rules: cheapest, then fairest first."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, compress, islice

from matchmaker.matching.meter import Steps
from matchmaker.matching.solver.dividing.team_costs import TeamCosts
from matchmaker.matching.solver.goals import Teams
from matchmaker.matching.teams.splits import unevenness

# Enough for twelve tickets in any unnamed teams of one size.
MAX_SPLITS = 20_000


class Splits:
    """A team is a set of places in `numbers`, as bits."""

    def __init__(self, costs: TeamCosts, numbers: Sequence[int]) -> None:
        self.index, self._team_costs = costs.index, costs
        self.rules, self.meter = costs.index.run.rules, costs.index.run.meter
        keys, self._known = costs.keys(numbers)
        # In order of key, so that groups of the same sorts of ticket look the same.
        self._keys, self.numbers = zip(*sorted(zip(keys, numbers)))
        self._points = [costs.index.tickets[number].points for number in self.numbers]
        # False if there were too many to list.
        self.complete = True

    def best_first(self) -> Steps[Iterator[tuple[float, Sequence[int]]]]:
        """Each with the cost of its teams' own preferences."""
        rules, seats = self.rules, self.rules.seats
        if (
            len(seats.sizes) == 2
            and len(self.numbers) == seats.total
            and not (seats.named or seats.has_roles)
        ):
            return self._halves()
        options = [self._subsets(team) for team in range(len(seats.sizes) if rules.named else 1)]
        players = [member for number in self.numbers for member in self.index.tickets[number].members]
        by_sizes: dict[tuple[int, ...], tuple[int, list[float]]] = {}
        ranked = []
        for parts in islice(self._partitions(options, (1 << len(self.numbers)) - 1, 0), MAX_SPLITS):
            sizes, points, costs = zip(*[options[t % len(options)][bits] for t, bits in enumerate(parts)])
            if sizes not in by_sizes:
                by_sizes[sizes] = unevenness(rules, sizes), rules.odds.handicaps(sizes, players)
            uneven, handicaps = by_sizes[sizes]
            means = [own / size + extra for own, size, extra in zip(points, sizes, handicaps) if size]
            ranked.append((sum(costs), uneven, max(means) - min(means), parts))
            if self.meter.spend(2 * len(parts)):
                yield None
        self.complete = len(ranked) < MAX_SPLITS
        return ((cost, parts) for cost, _, _, parts in sorted(ranked))

    def teams(self, parts: Sequence[int]) -> Teams:
        return [[number for place, number in enumerate(self.numbers) if bits >> place & 1] for bits in parts]

    def _cost(self, team: int, bits: int, key: int) -> float:
        known = self._known.teams
        if (team, key) not in known:
            known[team, key] = self._team_costs.cost(team, self.teams([bits])[0])
        return known[team, key]

    def _halves(self) -> Iterator[tuple[float, Sequence[int]]]:
        """Solo tickets into two like teams: the common case, with its sums left to C."""
        bits, everyone = _second_halves(len(self.numbers)), (1 << len(self.numbers)) - 1
        size, half = len(self.numbers) // 2, sum(self._points) / 2
        self.meter.steps += len(bits) // 3
        if self._keys not in self._known.halves:
            self._known.halves[self._keys] = self._halves_by_cost()
        for cost, wanted in self._known.halves[self._keys]:
            totals = map(sum, compress(combinations(self._points[1:], size), wanted))
            gaps, ways = [abs(total - half) for total in totals], list(compress(bits, wanted))
            # The first is nearly always taken, so they are not sorted.
            while gaps:
                place = gaps.index(min(gaps))
                del gaps[place]
                own = ways.pop(place)
                yield cost, (everyone ^ own, own)

    def _halves_by_cost(self) -> list[tuple[float, bytes]]:
        """Each cost, lowest first, with a flag for each of `_second_halves` that has it."""
        count, all_keys = len(self.numbers), sum(self._keys)
        keys = list(map(sum, combinations(self._keys[1:], count // 2)))
        costs = {
            key: self._cost(0, own, key) + self._cost(0, (1 << count) - 1 ^ own, all_keys - key)
            for key, own in dict(zip(keys, _second_halves(count))).items()
        }
        each = list(map(costs.__getitem__, keys))
        return [(cost, bytes([own == cost for own in each])) for cost in sorted({*each} - {math.inf})]

    def _subsets(self, team: int) -> dict[int, tuple[int, float, float]]:
        """The sets of tickets that could be this team, each with its size, its points and its cost."""
        index, seats = self.index, self.rules.seats
        guards, left = seats.guards[team], sum([index.sizes[number] for number in self.numbers])
        fewest = left - (seats.total - seats.sizes[team])
        ways = [(0, seats.rooms[team], 0, 0.0, 0)]
        for place, (number, own, own_key) in enumerate(zip(self.numbers, self._points, self._keys)):
            kind = index.entries[number].kind
            load, left = kind.loads[team], left - kind.size
            grown = [
                (bits | 1 << place, room - load, size + kind.size, points + own, key + own_key)
                for bits, room, size, points, key in (ways if load else ())
                if (room - load) & guards == guards
            ]
            ways = [way for way in ways if way[2] + left >= fewest] + grown
        self.meter.steps += len(ways)
        return {
            bits: (size, points, cost)
            for bits, _, size, points, key in ways
            if (cost := self._cost(team, bits, key)) < math.inf
        }

    def _partitions(
        self, options: list[dict[int, tuple[int, float, float]]], left: int, team: int
    ) -> Iterator[list[int]]:
        own = options[team % len(options)]
        if team == len(self.rules.layout) - 1:
            yield from [[left]] if left in own else ()
            return
        # Unnamed teams are alike, so the first ticket left may as well be on this one.
        must_have = 0 if self.rules.named else left & -left
        self.meter.steps += len(own) // 8
        for bits in own:
            if bits & left == bits and bits & must_have == must_have:
                yield from ([bits, *rest] for rest in self._partitions(options, left ^ bits, team + 1))


@cache
def _second_halves(count: int) -> list[int]:
    """Each half of the places that lacks the first, in the order of `combinations`."""
    return list(map(sum, combinations([1 << place for place in range(1, count)], count // 2)))
