"""The number of players who have `value` is within `min` and `max`."""

from collections.abc import Mapping, Sequence
from typing import Any

from matchmaker.rules.attributes import LIST, NUMBER, TEXT, AttributeType, Scalar, as_set
from matchmaker.rules.bounds import Bounded, bounds_in_words
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import AttributeRule, Clock
from matchmaker.rules.schedule import CountAtLeast, CountAtMost
from matchmaker.rules.shapes import CountRule
from matchmaker.rules.wording import listed, values_in_words


class Count(AttributeRule, Bounded, CountRule):
    value: Scalar
    min: CountAtLeast | None = None
    max: CountAtMost | None = None

    def accepted(self) -> AttributeType:
        return TEXT | LIST if isinstance(self.value, str) else NUMBER

    def count(self, ticket: Candidate, clock: Clock) -> int:
        return sum([self.value in as_set(own) for own in self.of(ticket)])

    def reason(self, name: str) -> str:
        return f"unable to join you under the rule {name}, which limits the players {self.counted()}"

    def counted(self) -> str:
        return f"with {self.attribute} {listed(values_in_words([self.value]))}"

    def figures(self, ticket: Candidate, other: Candidate | None, clock: Clock) -> str | None:
        if not (allowed := bounds_in_words(self.schedules(), clock)):
            return None
        where = f"the team {self.team}" if self.team else f"a {self.scope}"
        counted = self.count(ticket, clock)
        own = f"your party has {counted}" if ticket.members[1:] else f"you are {'' if counted else 'not '}one"
        return f"Of players {self.counted()}, {where} takes {allowed}, and {own}."

    def examples(self) -> Mapping[str, Sequence[Any]]:
        return {self.attribute: [self.value]}
