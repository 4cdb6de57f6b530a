"""The number of players who have `value` is within `min` and `max`."""

from collections.abc import Mapping, Sequence
from typing import Any

from matchmaker.rules.attributes import LIST, NUMBER, TEXT, AttributeType, Scalar, as_set
from matchmaker.rules.bounds import Bounded
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import AttributeRule, Clock
from matchmaker.rules.schedule import CountAtLeast, CountAtMost
from matchmaker.rules.shapes import CountRule


class Count(AttributeRule, Bounded, CountRule):
    value: Scalar
    min: CountAtLeast | None = None
    max: CountAtMost | None = None

    def accepted(self) -> AttributeType:
        return TEXT | LIST if isinstance(self.value, str) else NUMBER

    def count(self, ticket: Candidate, clock: Clock) -> int:
        return sum([self.value in as_set(own) for own in self.of(ticket)])

    def reason(self, name: str) -> str:
        return f"unable to join you under {name}, which counts players whose {self.attribute} is {self.value}"

    def examples(self) -> Mapping[str, Sequence[Any]]:
        return {self.attribute: [self.value]}
