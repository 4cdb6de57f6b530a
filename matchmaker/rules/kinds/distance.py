"""Each value of `measure` is at least `min` and at most `max` away from `to`."""

from collections.abc import Sequence
from itertools import product

from matchmaker.rules.attributes import NUMBER, AttributeType
from matchmaker.rules.measuring import BoundedRule, MeasureOrNumber, spans_of, values_of
from matchmaker.rules.protocol import Clock, Lineup


class Distance(BoundedRule):
    to: MeasureOrNumber

    def operand_type(self) -> AttributeType:
        return NUMBER

    def excess(self, lineup: Lineup, clock: Clock) -> float:
        pairs = product(self.measure.values(lineup), values_of(self.to, lineup, clock))
        return self.outside([abs(a - b) for a, b in pairs], clock)

    def may_hold(self, lineup: Lineup, free: Sequence[int], clock: Clock) -> bool:
        pairs = product(self.measure.spans(lineup, free), spans_of(self.to, lineup, free, clock))
        return all(
            self.within_reach(max(a_low - b_high, b_low - a_high), max(a_high - b_low, b_high - a_low), clock)
            for (a_low, a_high), (b_low, b_high) in pairs
        )
