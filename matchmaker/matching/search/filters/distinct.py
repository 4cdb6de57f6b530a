"""A distinct-value rule. The state is the values that are taken."""

from collections.abc import Hashable, Sequence
from typing import Any

from matchmaker.matching.pool.bitsets import Holders, bitset, grouped
from matchmaker.matching.pool.index import Index
from matchmaker.matching.search.filters.base import BROKEN, Filter
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.shapes import DistinctRule


class DistinctFilter(Filter):
    shape = DistinctRule
    start: frozenset[Hashable] = frozenset()

    def __init__(self, index: Index, rule: DistinctRule, waited_ms: int) -> None:
        super().__init__(index, rule, waited_ms)
        self._claiming: Holders[Hashable] = Holders()
        self._one_each = True

    def enter(self, facts: Sequence[Any], start: int) -> int:
        repeats: list[int] = []
        for claims, numbers in grouped(facts, start).items():
            repeats += numbers if len(set(claims)) < len(claims) else ()
            for claim in set(claims):
                self._claiming.add(claim, numbers)
        self._one_each &= all(len(claims) >= size for claims, size in zip(facts, self.index.sizes[start:]))
        return bitset(repeats)

    def read(self, ticket: Candidate) -> Any:
        return tuple(self.rule.claims(ticket))

    def step(self, state: Any, fact: Any) -> Any:
        claimed = state.union(fact) if fact else state
        return claimed if len(claimed) == len(state) + len(fact) else BROKEN

    def allowed(self, state: Any) -> int:
        claimants = 0
        for claim in state:
            claimants |= self._claiming[claim]
        self.index.meter.steps += len(state) // 4
        return self.index.everyone ^ claimants

    def focus(self, state: Any, candidates: int, fewest: int, most: int) -> int:
        """Every player needs a value of their own, so there must be enough different ones left."""
        left = candidates
        offered: set[Hashable] = set()
        while self._one_each and len(offered) < fewest:
            if not left:
                return 0
            claims = self.facts[left.bit_length() - 1]
            offered.update(claims)
            left &= ~self.alike(left.bit_length() - 1)
            self.index.meter.steps += 1
        return candidates
