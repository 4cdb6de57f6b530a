"""Each player's value is one of `values`, is none of `excluding`, or is within bounds."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import Field, model_validator

from matchmaker.models.fields import MAX_LIST_LENGTH, Items
from matchmaker.rules.attributes import NUMBER, TEXT, AttributeType, Scalar
from matchmaker.rules.bounds import bounds_in_words, check_room
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import AttributeRule, Clock
from matchmaker.rules.schedule import SignedAtLeast, SignedAtMost
from matchmaker.rules.shapes import TicketRule
from matchmaker.rules.wording import listed, values_in_words


class Require(AttributeRule, TicketRule):
    values: Items[Scalar] | None = Field(None, min_length=1, max_length=MAX_LIST_LENGTH)
    excluding: Items[Scalar] | None = Field(None, min_length=1, max_length=MAX_LIST_LENGTH)
    min: SignedAtLeast | None = None
    max: SignedAtMost | None = None
    # As `min` and `max`, but exclusive.
    above: SignedAtLeast | None = None
    below: SignedAtMost | None = None

    def accepted(self) -> AttributeType:
        types = {TEXT if isinstance(value, str) else NUMBER for value in self.values or self.excluding or [0]}
        return types.pop() if len(types) == 1 else TEXT | NUMBER

    def admits(self, ticket: Candidate, clock: Clock) -> bool:
        own, waited_ms = self.of(ticket), clock.waited_ms
        if self.values is not None:
            return all(value in self.values for value in own)
        if self.excluding is not None:
            return not any(value in self.excluding for value in own)
        return not (
            (self.min and min(own) < self.min.at(waited_ms))
            or (self.max and max(own) > self.max.at(waited_ms))
            or (self.above and min(own) <= self.above.at(waited_ms))
            or (self.below and max(own) >= self.below.at(waited_ms))
        )

    def reason(self, name: str) -> str:
        return f"without the {self.attribute} that the rule {name} requires"

    def figures(self, ticket: Candidate, other: Candidate | None, clock: Clock) -> str | None:
        if self.admits(ticket, clock):
            return None
        if self.values or self.excluding:
            among = " or ".join(values_in_words(self.values or self.excluding or ()))
            wanted = f"be {among}" if self.values else f"not be {among}"
        else:
            wanted = f"be {bounds_in_words(self.schedules(), clock)}"
        whose = "Your party's" if ticket.members[1:] else "Your"
        own, where = (
            listed(values_in_words(self.of(ticket))),
            f"on the team {self.team} " if self.team else "",
        )
        return f"{whose} {self.attribute} is {own}; {where}it must {wanted}."

    def examples(self) -> Mapping[str, Sequence[Any]]:
        bounds = [value for bound in self.schedules().values() for value in bound.values]
        return {self.attribute: self.values or [value for value in bounds if math.isfinite(value)]}

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        if [self.values is not None, self.excluding is not None, bool(self.schedules())].count(True) != 1:
            raise ValueError("give either values, or excluding, or bounds: min, max, above, below")
        check_room(self.schedules())
        return self
