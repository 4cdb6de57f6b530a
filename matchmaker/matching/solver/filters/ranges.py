"""A range rule. The state is the lowest and highest number so far."""

from typing import Any

from matchmaker.matching.solver.bitsets import Cache, Ranking, where
from matchmaker.matching.solver.filters.base import BROKEN, Filter
from matchmaker.matching.solver.index import Index
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import TOLERANCE, Clock
from matchmaker.rules.shapes import RangeRule


class RangeFilter(Filter):
    shape = RangeRule

    def __init__(self, index: Index, rule: RangeRule, clock: Clock) -> None:
        self.index, self.rule = index, rule
        self.width = rule.width(clock) + TOLERANCE
        self.facts, self._lows, self._highs = index.once((id(rule), "ranks"), self._rank)
        self.on_rating = self._lows is self._highs is index.by_rating
        wide = {span for span in set(self.facts) if span[1] > span[0] + self.width}
        self.admitted = where(span not in wide for span in self.facts) if wide else index.everyone
        self._from: Cache[float] = Cache(lambda high: self._lows.at_least(high - self.width), len(self.facts))
        self._up_to: Cache[float] = Cache(lambda low: self._highs.at_most(low + self.width), len(self.facts))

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
        return self._from[state[1]] & self._up_to[state[0]]

    def no_easier(self, state: Any, number: int) -> int:
        (low, high), tickets = self.facts[number], self.index.everyone
        if low < state[0]:
            tickets &= self._lows.at_most(low)
        if high > state[1]:
            tickets &= self._highs.at_least(high)
        return tickets

    def _rank(self) -> tuple[list[Any], Ranking, Ranking]:
        spans = self.index.facts(self.rule, self.read)
        lows, highs = [low for low, _ in spans], [high for _, high in spans]
        by_low = self.index.by_rating if lows == self.index.ratings else Ranking(lows)
        return spans, by_low, by_low if lows == highs else Ranking(highs)
