"""The best split of a few tickets, by trying every split that could beat the best so far."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, repeat
from operator import indexOf

from matchmaker.matching.meter import Steps
from matchmaker.matching.teams.splitter import Splitter

# Only many teams have more splits than this allows for. With a valid one in hand, it gives up sooner.
_MOST_STEPS, _MOST_STEPS_TO_IMPROVE = 400_000, 60_000
_MOST_SHAPES = 2_000
# The odds come from ratings before they were rounded, so they may differ from the gap by this many points.
_ROUNDING = 2


def try_every_split(splitter: Splitter) -> Steps[bool]:
    """Leaves the best in the splitter. False if there were too many to try."""
    search = _Search(splitter)
    shapes = [tuple(splitter.rules.seats.sizes)] if splitter.full else (yield from search.shapes())
    for sizes in shapes:
        if search.complete and splitter.bar(splitter.unevenness(sizes)) > 0:
            yield from search.fill(sizes)
    return search.complete


class _Search:
    def __init__(self, splitter: Splitter) -> None:
        self.splitter, self.seats, self.meter = splitter, splitter.rules.seats, splitter.meter
        self.complete = True
        self._start = self.meter.steps
        self._points = [entry.ticket.points for entry in splitter.group]
        # Teams that nothing about this group tells apart have the same number here.
        self._alike = [0] * len(self.seats.sizes)
        if self.seats.named:
            traits = list(map(self._traits, range(len(self._alike))))
            self._alike = [traits.index(own) for own in traits]

    def _traits(self, team: int) -> object:
        rules, seats = self.splitter.rules, self.seats
        if any(each.tells_teams_apart for each in rules.of_splits):
            return team
        loads = [entry.kind.loads[team] for entry in self.splitter.group]
        advantage = rules.queue.advantage.get(seats.names[team], 0)
        return (
            seats.sizes[team],
            seats.benches[team].roles,
            self.splitter.limits.min_sizes[team],
            advantage,
            loads,
        )

    def _out_of_steps(self) -> bool:
        most = _MOST_STEPS_TO_IMPROVE if self.splitter.best else _MOST_STEPS
        self.complete &= self.meter.steps - self._start <= most
        return not self.complete

    def shapes(self) -> Steps[list[tuple[int, ...]]]:
        """The allowed team sizes that these parties add up to, the preferred first."""
        splitter, teams = self.splitter, range(len(self._alike))
        shapes = {(0,) * len(teams)}
        for entry in splitter.group:
            grown = set()
            for shape in shapes:
                # Growing the first of teams that are alike and of one size keeps each shape in one form.
                for team in {(self._alike[t], shape[t]): t for t in reversed(teams)}.values():
                    size = shape[team] + entry.kind.size
                    if entry.kind.loads[team] and size <= self.seats.sizes[team]:
                        grown.add(self._in_order((*shape[:team], size, *shape[team + 1 :])))
                if self.meter.spend(len(teams) * (1 + len(set(self._alike)))):
                    yield None
                if len(grown) > _MOST_SHAPES or self._out_of_steps():
                    self.complete = False
                    return []
            shapes = grown
        allowed = filter(splitter.sizes_allowed, shapes)
        return sorted(allowed, key=lambda shape: (splitter.unevenness(shape), [-size for size in shape]))

    def _in_order(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        sizes: dict[int, list[int]] = {}
        for size, alike in sorted(zip(shape, self._alike)):
            sizes.setdefault(alike, []).append(size)
        return tuple([sizes[alike].pop() for alike in self._alike])

    def fill(self, sizes: tuple[int, ...]) -> Steps[None]:
        """Every split into teams of these sizes."""
        splitter = self.splitter
        self._sizes, self._costs, self._uneven = sizes, splitter.costs(sizes), splitter.unevenness(sizes)
        self._order = [team for team, size in enumerate(sizes) if size]
        self._teams = [0] * len(sizes)
        # No wider gap in strength is allowed. The rules are about the means without their handicaps.
        handicap = max(self._costs.handicaps)
        self._widest = splitter.widest_gap() + handicap
        # Between two like teams, the odds follow the gap. So once one is too wide, so is every wider one.
        self._odds_follow_gap = len(sizes) == 2 and sizes[0] == sizes[1] and not (handicap or splitter.bots)
        everyone = (1 << len(self._points)) - 1
        if len(self._order) == 1:
            self._offer_last(everyone, 0)
        else:
            yield from self._fill_from(0, everyone, sum(self._points), math.inf, -math.inf)

    def _fill_from(self, place: int, left: int, points: float, low: float, high: float) -> Steps[None]:
        """The next team, from the tickets `left`. The strengths so far lie from `low` to `high`."""
        splitter, costs, sizes = self.splitter, self._costs, self._sizes
        team, *later = self._order[place:]
        ways, totals = self._ways(team, later, left)
        size, handicap, rest = sizes[team], costs.handicaps[team], sum([sizes[other] for other in later])
        # The later teams' mean strength lies between the weakest and the strongest of them.
        rest_points = points + sum([costs.handicaps[other] * sizes[other] for other in later])
        if place:
            pairs = [(total / size + handicap, (rest_points - total) / rest) for total in totals]
            gaps = [max(high, own, others) - min(low, own, others) for own, others in pairs]
            ordered: Iterable[tuple[float, int]] = sorted(zip(gaps, range(len(gaps))))
        else:
            ordered = _nearest_first(totals, 1 / size + 1 / rest, rest_points / rest - handicap)
        self.meter.steps += 5 + len(totals) // (2 if place else 8)
        for gap, way in ordered:
            bits = ways[way]
            if gap * costs.weights.odds >= splitter.bar(self._uneven):
                return
            if gap > self._widest:
                splitter.refused_by_attributes = False
                return
            self._teams[team] = bits
            if len(later) == 1:
                self._offer_last(left ^ bits, gap)
                if costs.odds_only and splitter.bar(self._uneven) <= gap * costs.weights.odds:
                    return
            else:
                own = totals[way] / size + handicap
                yield from self._fill_from(
                    place + 1, left ^ bits, points - totals[way], min(low, own), max(high, own)
                )
            if self.meter.spend(3):
                yield None
            if self._out_of_steps():
                return

    def _offer_last(self, bits: int, gap: float) -> None:
        splitter, costs, teams = self.splitter, self._costs, self._teams
        teams[self._order[-1]] = bits
        if len(self._order) == 1:
            kinds = [entry.kind for entry in splitter.group]
            if not self.seats.all_fit(kinds, self._order[0]):
                return
        if costs.odds_only:
            splitter.offer(teams, self._uneven, gap * costs.weights.odds)
        elif len(teams) == len(self._order) == 2 and costs.at_least(gap, teams[0]) >= splitter.bar(
            self._uneven
        ):
            return
        else:
            views = [costs.view(team, teams[team]) for team in self._order]
            self.meter.steps += 10 + 2 * len(self._points)
            splitter.offer(teams, self._uneven, costs.total(views), views)
        if splitter.unbalanced and self._odds_follow_gap:
            self._widest = min(self._widest, gap + _ROUNDING)

    def _ways(self, team: int, later: list[int], left: int) -> tuple[Sequence[int], Sequence[float]]:
        """Each set of the tickets left that can be this team, and its points. A last team must fit too."""
        seats, group, size = self.seats, self.splitter.group, self._sizes[team]
        places = [place for place in range(len(group)) if left >> place & 1]
        # Among teams that are alike, the first ticket left may as well be on this one.
        mirrored = all((self._alike[t], self._sizes[t]) == (self._alike[team], size) for t in later)
        players = size + sum([self._sizes[other] for other in later])
        if mirrored and len(places) == players and not (seats.named or seats.has_roles):
            # Solo players who fit anywhere: the common case, with its sums left to C.
            first, *others = [self._points[place] for place in places]
            rules = self.splitter.rules
            if len(self._order) == 2 and not (rules.fair or rules.of_splits or rules.balance_keys):
                # Nothing can beat whole ratings that are halved, so the first such split ends the listing.
                with suppress(ValueError):
                    half = whole // 2 if isinstance(whole := first + sum(others), int) else whole / 2
                    way = indexOf(map(sum, combinations(others, size - 1)), half - first)
                    return [_with_first(left, size)[way]], [half]
            return _with_first(left, size), list(map(sum, combinations(others, size - 1), repeat(first)))
        last = later[0] if len(later) == 1 else None
        guards, last_guards = seats.guards[team], 0 if last is None else seats.guards[last]
        # The rooms of this team and of the last, then this one's places, free seats and points.
        ways = [(seats.rooms[team], 0 if last is None else seats.rooms[last], 0, size, 0.0)]
        for place in places:
            kind, own, bit = group[place].kind, self._points[place], 1 << place
            load, party, last_load = kind.loads[team], kind.size, 1 if last is None else kind.loads[last]
            players -= party
            grown = [
                (room - load, last_room, bits | bit, free - party, total + own)
                for room, last_room, bits, free, total in (ways if load else ())
                if party <= free and (room - load) & guards == guards
            ]
            if last_load and not (mirrored and place == places[0]):
                grown += [
                    (room, last_room - last_load, bits, free, total)
                    for room, last_room, bits, free, total in ways
                    if free <= players and (last_room - last_load) & last_guards == last_guards
                ]
            ways = grown
            self.meter.steps += len(ways) // 2
        return [way[2] for way in ways], [way[4] for way in ways]


def _nearest_first(totals: Sequence[float], scale: float, level: float) -> Iterator[tuple[float, int]]:
    """Each `abs(total * scale - level)` and its place, smallest first. Most often only one is wanted."""
    distinct = sorted(set(totals))
    above = bisect_left(distinct, level / scale)
    below = above - 1
    while below >= 0 or above < len(distinct):
        under = level - distinct[below] * scale if below >= 0 else math.inf
        over = distinct[above] * scale - level if above < len(distinct) else math.inf
        total = distinct[below if under <= over else above]
        below, above = (below - 1, above) if under <= over else (below, above + 1)
        yield (gap := abs(min(under, over))), (place := totals.index(total))
        for _ in range(totals.count(total) - 1):
            yield gap, (place := totals.index(total, place + 1))


@cache
def _with_first(places: int, size: int) -> list[int]:
    """Each set of so many of these places that has the first, in the order of `combinations`."""
    first, *others = [1 << place for place in range(places.bit_length()) if places >> place & 1]
    return [first + bits for bits in map(sum, combinations(others, size - 1))]
