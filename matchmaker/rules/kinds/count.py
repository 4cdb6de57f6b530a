"""The number of players who have `value` is within `min` and `max`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import model_validator

from matchmaker.rules.attributes import LIST, NUMBER, TEXT, AttributeType, Scalar, as_set
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import AttributeRule, Clock
from matchmaker.rules.schedule import CountAtLeast, CountAtMost, check_order
from matchmaker.rules.shapes import CountRule


class Count(AttributeRule, CountRule):
    value: Scalar
    min: CountAtLeast | None = None
    max: CountAtMost | None = None

    def accepted(self) -> AttributeType:
        return TEXT | LIST if isinstance(self.value, str) else NUMBER

    def count(self, ticket: Candidate, clock: Clock) -> int:
        return sum([self.value in as_set(own) for own in self.of(ticket)])

    def bounds(self, clock: Clock) -> tuple[float, float]:
        waited_ms = clock.waited_ms
        return self.min.at(waited_ms) if self.min else 0, self.max.at(waited_ms) if self.max else math.inf

    def reason(self, name: str) -> str:
        return f"unable to join you under {name}, which counts players whose {self.attribute} is {self.value}"

    def examples(self) -> Mapping[str, Sequence[Any]]:
        return {self.attribute: [self.value]}

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        check_order(self.min, self.max)
        return self
