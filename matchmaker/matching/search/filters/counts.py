"""A count rule. The state is the count so far."""

from collections.abc import Sequence
from typing import Any

from matchmaker.matching.pool.bitsets import Tally
from matchmaker.matching.pool.index import Index
from matchmaker.matching.search.filters.base import BROKEN, Filter
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.shapes import CountRule


class CountFilter(Filter):
    shape = CountRule
    start = 0

    def __init__(self, index: Index, rule: CountRule, waited_ms: int) -> None:
        super().__init__(index, rule, waited_ms)
        self._fewest, self._most = rule.bounds(self.clock)
        self._counted, self._others = Tally(), Tally()

    def enter(self, facts: Sequence[Any], start: int) -> int:
        self._counted.extend(facts)
        self._others.extend([size - count for size, count in zip(self.index.sizes[start:], facts)])
        return self._counted.more_than(self._most)

    def read(self, ticket: Candidate) -> Any:
        return self.rule.count(ticket, self.clock)

    def step(self, state: Any, fact: Any) -> Any:
        return state + fact if state + fact <= self._most else BROKEN

    def allowed(self, state: Any) -> int:
        return self.index.everyone ^ self._counted.more_than(self._most - state)

    def focus(self, state: Any, candidates: int, fewest: int, most: int) -> int:
        missing, room = self._fewest - state, self._most - state
        if missing > 0:
            if missing > min(most, room) or self._counted.total(candidates) < missing:
                return 0
            candidates &= ~self._others.more_than(most - missing)
        return 0 if room < fewest and self._others.total(candidates) < fewest - room else candidates

    def lacking(self, state: Any) -> int:
        return 0 if self.complete(state) else self._counted.more_than(0)

    def supplies(self, tickets: int, teams: int, players: int) -> bool:
        counted, others = self._counted.total(tickets), self._others.total(tickets)
        return counted >= self._fewest * teams and others >= players - self._most * teams

    def no_easier(self, state: Any, number: int) -> int:
        return self.index.everyone if self.complete(state) and not self.facts[number] else self.alike(number)

    def complete(self, state: Any) -> bool:
        return bool(state >= self._fewest)
