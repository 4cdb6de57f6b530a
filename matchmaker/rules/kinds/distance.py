"""Each value of `measure` is at least `min` and at most `max` away from `to`."""

import math
from collections.abc import Sequence
from itertools import product

from matchmaker.rules.attributes import NUMBER, AttributeType
from matchmaker.rules.kinds.spread import Spread
from matchmaker.rules.measures import Measure
from matchmaker.rules.measuring import BoundedRule, MeasureOrNumber, spans_of, values_of
from matchmaker.rules.protocol import TOLERANCE, Clock, Lineup, Rule
from matchmaker.rules.schedule import Schedule


class Distance(BoundedRule):
    to: MeasureOrNumber

    def operand_type(self) -> AttributeType:
        return NUMBER

    def excess(self, lineup: Lineup, clock: Clock) -> float:
        pairs = product(self.measure.values(lineup), values_of(self.to, lineup, clock))
        return self.outside([abs(a - b) for a, b in pairs], clock)

    def may_hold(self, lineup: Lineup, free: Sequence[int], clock: Clock) -> bool:
        spans = self.measure.spans(lineup, free)
        if len(spans) > 1 and isinstance(self.to, Measure) and self.to.single:
            # Wherever that one value ends up, it is at least this far from one of ours.
            half = (max(low for low, _ in spans) - min(high for _, high in spans)) / 2
            if not self.within_reach(half, math.inf, clock):
                return False
        pairs = product(spans, spans_of(self.to, lineup, free, clock) if spans else ())
        return all(
            self.within_reach(max(a_low - b_high, b_low - a_high), max(a_high - b_low, b_high - a_low), clock)
            for (a_low, a_high), (b_low, b_high) in pairs
        )

    def levels(self, clock: Clock) -> tuple[str, float] | None:
        own, to = self.measure, self.to
        team_means = own.per_team and own.take == ["mean"] and own.party in ("each", "mean") and not own.teams
        if not (self.max and own.attribute and team_means and isinstance(to, Measure) and to.single):
            return None
        return own.attribute, 2 * self.max.at(clock.waited_ms)

    def implied(self) -> Sequence[Rule]:
        """Players who are all near one value are near each other."""
        own, to = self.measure, self.to
        one_value = isinstance(to, Measure) and to.single
        if not (self.max and own.attribute and one_value) or own.take or own.teams:
            return ()
        twice = Schedule(self.max.steps_ms, tuple(2 * (value + TOLERANCE) for value in self.max.values))
        return [Spread(kind="spread", attribute=own.attribute, party=own.party, max=twice)]
