"""A range rule. The state is the lowest and highest number so far."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from matchmaker.matching.pool.bitsets import numbers_in, where
from matchmaker.matching.pool.index import Index
from matchmaker.matching.pool.ranking import Ranking
from matchmaker.matching.search.filters.base import BROKEN, Filter
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import TOLERANCE
from matchmaker.rules.shapes import RangeRule

Span = tuple[float, float]
# With this many times the players that are needed, stretches are not worth listing.
_AMPLE = 4


class _Spans:
    """Each ticket's lowest and highest number, which the filters of all a rule's steps share."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.each: list[Span] = []
        # While the numbers are the ratings, or no ticket has two, one ranking serves for both.
        self.lows = self.highs = index.by_rating

    def extend(self, spans: Sequence[Span]) -> None:
        start, by_rating = len(self.each), self._index.by_rating
        self.each += spans
        lows, highs = [low for low, _ in spans], [high for _, high in spans]
        shared = self.highs is self.lows and lows == highs
        if self.lows is not by_rating or lows != self._index.ratings[start:]:
            earlier = self.lows
            self.lows = self._ranked(0, start, None if earlier is by_rating else earlier)
            own_highs = None if self.highs is earlier else self.highs
        else:
            own_highs = None if self.highs is by_rating else self.highs
        self.highs = self.lows if shared else self._ranked(1, start, own_highs)

    def _ranked(self, end: int, start: int, ranking: Ranking | None) -> Ranking:
        if ranking is None:
            ranking, start = Ranking(), 0
        ranking.extend([(span[end], number) for number, span in enumerate(self.each[start:], start)])
        return ranking


class RangeFilter(Filter):
    shape = RangeRule

    def __init__(self, index: Index, rule: RangeRule, waited_ms: int) -> None:
        super().__init__(index, rule, waited_ms)
        self.width = rule.width(self.clock) + TOLERANCE
        self._spans = index.column(
            (id(rule), "spans"), lambda: _Spans(index), lambda start: index.facts(rule, rule.span, start)
        )

    def read_from(self, start: int) -> list[Any]:
        return self._spans.each[start:]

    def enter(self, facts: Sequence[Any], start: int) -> int:
        spans = self._spans
        self.on_rating = spans.lows is spans.highs is self.index.by_rating
        if spans.lows is spans.highs:
            return 0
        return where([high > low + self.width for low, high in facts]) << start

    def read(self, ticket: Candidate) -> Any:
        return self.rule.span(ticket)

    def step(self, state: Any, fact: Any) -> Any:
        low, high = fact
        if state is not None:
            if state[0] <= low and high <= state[1]:
                return state
            low, high = min(low, state[0]), max(high, state[1])
        return (low, high) if high <= low + self.width else BROKEN

    def allowed(self, state: Any) -> int:
        spans = self._spans
        return spans.lows.at_least[state[1] - self.width] & spans.highs.at_most[state[0] + self.width]

    def parts(self, state: Any, candidates: int, players: int) -> Iterator[int]:
        """The stretches that hold enough players, the fullest first. Among very many, any would."""
        index, spans = self.index, self._spans
        if self.width == math.inf or index.players.total(candidates) > _AMPLE * players:
            yield candidates
            return
        numbers = list(numbers_in(candidates))
        index.meter.steps += len(numbers) // 2
        lows, sizes = (
            zip(*sorted([(spans.each[n][0], index.sizes[n]) for n in numbers])) if numbers else ((), ())
        )
        before, found, last = [0, *accumulate(sizes)], [], -1
        for start, low in enumerate(lows):
            if before[-1] - before[start] < players:
                break
            # A stretch that gains nobody at its top is part of the one before.
            if (stop := bisect_right(lows, low + self.width)) > last or spans.lows is not spans.highs:
                found += [(before[start] - before[stop], low)] * (before[stop] - before[start] >= players)
            last = stop
        for _, low in sorted(set(found)):
            yield candidates & spans.lows.at_least[low] & spans.highs.at_most[low + self.width]

    def no_easier(self, state: Any, number: int) -> int:
        (low, high), tickets = self.facts[number], self.index.everyone
        if low < state[0]:
            tickets &= self._spans.lows.at_most[low]
        if high > state[1]:
            tickets &= self._spans.highs.at_least[high]
        return tickets
