"""Each player's value is one of `values`, or within `min` and `max`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import Field, model_validator

from matchmaker.models.fields import MAX_LIST_LENGTH
from matchmaker.rules.attributes import NUMBER, TEXT, AttributeType, Scalar
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import AttributeRule, Clock
from matchmaker.rules.schedule import SignedAtLeast, SignedAtMost, check_order
from matchmaker.rules.shapes import TicketRule


class Require(AttributeRule, TicketRule):
    values: list[Scalar] | None = Field(None, min_length=1, max_length=MAX_LIST_LENGTH)
    min: SignedAtLeast | None = None
    max: SignedAtMost | None = None

    def reads(self) -> Mapping[str, AttributeType]:
        types = {TEXT if isinstance(value, str) else NUMBER for value in self.values or [0]}
        return {self.attribute: types.pop() if len(types) == 1 else TEXT | NUMBER}

    def admits(self, ticket: Candidate, clock: Clock) -> bool:
        if self.values is not None:
            return all(value in self.values for value in self.of(ticket))
        low = self.min.at(clock.waited_ms) if self.min else -math.inf
        high = self.max.at(clock.waited_ms) if self.max else math.inf
        return all(low <= value <= high for value in self.of(ticket))

    def reason(self, name: str) -> str:
        return f"without the {self.attribute} that {name} requires"

    def examples(self) -> Mapping[str, Sequence[Any]]:
        bounds = [value for bound in self.schedules().values() for value in bound.values]
        return {self.attribute: self.values or [value for value in bounds if math.isfinite(value)]}

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        if (self.values is None) == (self.min is None and self.max is None):
            raise ValueError("give either values, or min and max (one is enough)")
        check_order(self.min, self.max)
        return self
