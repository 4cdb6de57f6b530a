"""Each value of `measure` stands in the relation `operator` to `to`, or without `to` to the other values."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import Any, Literal, Self

from pydantic import model_validator

from matchmaker.rules.attributes import NUMBER, TEXT, AttributeType
from matchmaker.rules.measures import Measure
from matchmaker.rules.measuring import MeasureOrNumber, MeasureRule, spans_of, values_of
from matchmaker.rules.protocol import TOLERANCE, Clock, Lineup
from matchmaker.rules.schedule import Schedule, only_falls, only_rises

# The signs of `value - to` that each operator allows.
_SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


class Compare(MeasureRule):
    operator: Literal["<", "<=", "=", "!=", ">=", ">"]
    to: MeasureOrNumber | None = None

    def operand_type(self) -> AttributeType:
        by_equality = self.operator in ("=", "!=") and not isinstance(self.to, Schedule)
        if by_equality and not any(measure.take for measure in self.measures()):
            return TEXT | NUMBER
        return NUMBER

    def excess(self, lineup: Lineup, clock: Clock) -> float:
        values = self.measure.values(lineup)
        pairs: Iterable[tuple[Any, Any]]
        pairs = product(values, values_of(self.to, lineup, clock)) if self.to else combinations(values, 2)
        gaps = [float(a != b) if isinstance(a, str) or isinstance(b, str) else a - b for a, b in pairs]
        return sum([abs(gap) + TOLERANCE for gap in gaps if _sign(gap) not in _SIGNS[self.operator]])

    def may_hold(self, lineup: Lineup, free: Sequence[int], clock: Clock) -> bool:
        if all(measure.settled(lineup, free) for measure in self.measures()):
            return self.holds(lineup, clock)
        if self.to is None:
            return True
        pairs = product(self.measure.spans(lineup, free), spans_of(self.to, lineup, free, clock))
        return all(
            any(
                _sign(ours[0] - theirs[1]) <= sign <= _sign(ours[1] - theirs[0])
                for sign in _SIGNS[self.operator]
            )
            for ours, theirs in pairs
        )

    @model_validator(mode="after")
    def _has_a_meaning(self) -> Self:
        if self.operator not in ("=", "!=") and not isinstance(self.to, Measure):
            if self.to is None:
                raise ValueError(f"{self.operator} needs `to`; without it only = and != make sense")
            (only_rises if "<" in self.operator else only_falls)(self.to)
        return self


def _sign(gap: float) -> int:
    return (gap > TOLERANCE) - (gap < -TOLERANCE)
