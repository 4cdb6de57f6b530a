"""What a queue has learned of its own arrivals, and from that how many tickets like a given one it gets."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, fmean, median
from typing import NamedTuple

# Until tickets say otherwise, ratings are taken to scatter like this. The guess counts as this many tickets.
_USUAL_SCATTER, _GUESS_WEIGHT = 300, 8
# A new board, on which everyone has the same rating, is treated as if it scattered this much.
_LEAST_SCATTER = 100
# The scatter leaves out this share of tickets at each end, so that a few wild ratings do not count.
_TAIL = 0.1
# Tickets are alike in rating within this share of the scatter.
_LIKE_RATING = 0.5
_ANY = -1
_HANDFUL = 16


class Arrival(NamedTuple):
    """All that is kept of a ticket. It names nobody."""

    pool: str
    points: float
    size: int
    # The regions that suit it about as well as its best, which comes first. Empty if any will do.
    regions: Sequence[str]
    # For each other thing that a match must share, digests of the values that it takes. Empty for any.
    tastes: Sequence[Sequence[int]]


class Learned(NamedTuple):
    """All that patience takes from a queue's past. It is the same on every worker."""

    scale: float = 1
    # Tickets a second, in all of the queue's pools; 0 until it is known.
    rate: float = 0
    sample: Sequence[Arrival] = ()

    def after(self, later_ms: int) -> "Learned":
        """A forecast. Traffic is taken to go on, unless all that was seen is a handful of tickets."""
        seen = max(len(self.sample), 1)
        return (
            self._replace(rate=self.rate / (1 + self.rate * later_ms / 1000 / seen))
            if seen < _HANDFUL
            else self
        )


class Traffic:
    """A sample of a queue's recent arrivals, as one of its pools sees it. Every share is above 0."""

    def __init__(self, sample: Sequence[Arrival], pool: str | None, any_scale: bool) -> None:
        """Without a `pool`, it is the usual ticket's. With `any_scale`, nothing is assumed of ratings."""
        count = self._count = len(sample)
        self._points = sorted([one.points for one in sample])
        self.scatter = _scatter(self._points, any_scale)
        self._guess = NormalDist(median(self._points) if sample else 0, self.scatter)
        self._usual_band = median(map(self._band, self._points)) if sample else 1.0

        pools = Counter([one.pool for one in sample])
        alike = pools[pool] if pool else sum([own * own for own in pools.values()]) / max(count, 1)
        self.pool_share = (alike + 1) / (count + 1)
        self._near = Counter([region for one in sample for region in one.regions or [""]])
        self._liking = Counter(
            [(n, v) for one in sample for n, own in enumerate(one.tastes) for v in own or [_ANY]]
        )
        self.pings = len(self._near.keys() - {""}) > 1
        # The share of the pool that the usual ticket has a region and all else in common with.
        self.suiting_share = fmean(map(self._suiting, sample)) if sample else 1.0
        self._players_in: Counter[int] = Counter()
        for one in sample:
            self._players_in[one.size] += one.size
        self.party_size = self._players_in.total() / count if sample else 1.0
        self.in_parties = 1 - self._players_in[1] / self._players_in.total() if sample else 0.0

    def likeness(self, arrival: Arrival) -> float:
        """How many tickets could play well with this one, as a multiple of how many the usual ticket has."""
        if not self._count:
            return 1
        return self._band(arrival.points) / self._usual_band * self._suiting(arrival) / self.suiting_share

    def party_share(self, size: int) -> float:
        """The share of players who come in a party at least this large."""
        larger = sum([players for own, players in self._players_in.items() if own >= size])
        return (larger + 1) / (self._players_in.total() + 1)

    def _band(self, points: float) -> float:
        low, high = points - _LIKE_RATING * self.scatter, points + _LIKE_RATING * self.scatter
        seen = bisect_right(self._points, high) - bisect_left(self._points, low)
        # Half a ticket more, since a sample that has none at the very top does not prove that none come.
        return seen + 0.5 + _GUESS_WEIGHT * (self._guess.cdf(high) - self._guess.cdf(low))

    def _suiting(self, arrival: Arrival) -> float:
        counts = [self._near[arrival.regions[0]] + self._near[""]] if arrival.regions else []
        for number, own in enumerate(arrival.tastes):
            if own:
                counts.append(
                    max([self._liking[number, value] for value in own]) + self._liking[number, _ANY]
                )
        return math.prod([(count + 1) / (self._count + 1) for count in counts])


def _scatter(points: Sequence[float], any_scale: bool) -> float:
    """The standard deviation that ratings in this order would have, if they were normal."""
    count, tail = len(points), int(_TAIL * len(points))
    seen = (points[~tail] - points[tail]) / (2 * NormalDist().inv_cdf(1 - _TAIL)) if points else 0
    if any_scale and points and points[-1] > points[0]:
        return seen or (points[-1] - points[0]) / 2
    return max((count * seen + _GUESS_WEIGHT * _USUAL_SCATTER) / (count + _GUESS_WEIGHT), _LEAST_SCATTER)
