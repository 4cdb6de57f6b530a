"""A shared-value rule. The state is the values that all have so far."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from matchmaker.matching.pool.bitsets import Cache, Holders, bitset, grouped
from matchmaker.matching.pool.index import Index
from matchmaker.matching.search.filters.base import BROKEN, Filter
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.shapes import SharedRule

# With more values in common than this, counting the holders of each costs more than it saves.
_VALUES_COUNTED = 32


class SharedFilter(Filter):
    shape = SharedRule

    def __init__(self, index: Index, rule: SharedRule, waited_ms: int) -> None:
        super().__init__(index, rule, waited_ms)
        self._needed = int(rule.needed(self.clock))
        self._holders: Holders[Hashable] = Holders()
        # The tickets for which any value will do.
        self._easy = 0
        self.having: Cache[Hashable] = Cache(lambda value: self._holders[value] | self._easy)
        self._sharing = Cache(self._share_enough)

    def enter(self, facts: Sequence[Any], start: int) -> int:
        short: list[int] = []
        for values, numbers in grouped(facts, start).items():
            if values is None:
                self._easy |= bitset(numbers)
                continue
            short += numbers if len(values) < self._needed else ()
            for value in values:
                self._holders.add(value, numbers)
        self.having.clear()
        self._sharing.clear()
        return bitset(short)

    def read(self, ticket: Candidate) -> Any:
        return self.rule.values(ticket, self.clock)

    def step(self, state: Any, fact: Any) -> Any:
        if fact is None or fact is state:
            return state
        shared = fact if state is None else state & fact
        return shared if len(shared) >= self._needed else BROKEN

    def allowed(self, state: Any) -> int:
        return self._sharing[state]

    def focus(self, state: Any, candidates: int, fewest: int, most: int) -> int:
        """Only a value that enough candidates have can be the one that all share."""
        if state is None or not self._needed or not 1 < len(state) <= _VALUES_COUNTED or fewest < 2:
            return candidates
        self.index.meter.steps += len(state)
        common = [
            value for value in state if self.index.players.total(candidates & self.having[value]) >= fewest
        ]
        return candidates & self._sharing[frozenset(common)]

    def most_players(self, state: Any, candidates: int) -> float:
        if state is None or not self._needed or not 1 < len(state) <= _VALUES_COUNTED:
            return math.inf
        return max([self.index.players.total(candidates & self.having[value]) for value in state])

    def parts(self, state: Any, candidates: int, players: int) -> Iterator[int]:
        if state is None or not self._needed or not 1 < len(state) <= _VALUES_COUNTED:
            yield candidates
            return
        total = self.index.players.total
        holders = {candidates & self.having[value] for value in state}
        yield from sorted([some for some in holders if total(some) >= players], key=total, reverse=True)

    def in_company(self, players: int) -> int:
        if not self._needed:
            return self.admitted
        tally = self.index.players
        fewest = (players - tally.total(self._easy)) / len(tally.above)
        common = [own for own in self._holders.numbers.values() if len(own) >= fewest]
        return bitset([number for own in common for number in own]) | self._easy

    def no_easier(self, state: Any, number: int) -> int:
        fact = self.facts[number]
        return self.index.everyone if fact is None or (state and fact >= state) else self.alike(number)

    def _share_enough(self, values: frozenset[Hashable] | None) -> int:
        if values is None:
            return self.index.everyone
        if len(values) < self._needed:
            return 0
        # `having[n]` has the tickets with at least n of the values so far.
        having = [self.index.everyone] + [0] * self._needed
        for value in values:
            for count in range(self._needed, 0, -1):
                having[count] |= having[count - 1] & self.having[value]
        self.index.meter.steps += len(values) * self._needed // 2
        return having[-1]
