"""A distinct-value rule. The state is the values that are taken."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from matchmaker.matching.solver.bitsets import Cache, bitset, grouped
from matchmaker.matching.solver.filters.base import BROKEN, Filter
from matchmaker.matching.solver.index import Index
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.shapes import DistinctRule


class DistinctFilter(Filter):
    shape = DistinctRule
    start: frozenset[Hashable] = frozenset()

    def __init__(self, index: Index, rule: DistinctRule, clock: Clock) -> None:
        super().__init__(index, rule, clock)
        self._holders: dict[Hashable, list[int]] = defaultdict(list)
        repeats: list[int] = []
        for claims, numbers in grouped(self.facts).items():
            repeats += numbers if len(set(claims)) < len(claims) else ()
            for claim in set(claims):
                self._holders[claim] += numbers
        self._claiming: Cache[Hashable] = Cache(
            lambda claim: bitset(self._holders.get(claim, ())), len(self.facts)
        )
        self.admitted = index.everyone ^ bitset(repeats)
        self._one_each = all(len(claims) >= size for claims, size in zip(self.facts, index.sizes))

    def read(self, ticket: Candidate) -> Any:
        return tuple(self.rule.claims(ticket))

    def step(self, state: Any, fact: Any) -> Any:
        claimed = state.union(fact)
        return claimed if len(claimed) == len(state) + len(fact) else BROKEN

    def allowed(self, state: Any) -> int:
        claimants = 0
        for claim in state:
            claimants |= self._claiming[claim]
        self.index.run.meter.steps += len(state) // 4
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
            self.index.run.meter.steps += 1
        return candidates
