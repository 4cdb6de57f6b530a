"""The highest value minus the lowest is at most `max`."""

from matchmaker.rules.attributes import NUMBER
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import AttributeRule, Clock
from matchmaker.rules.schedule import AtMost
from matchmaker.rules.shapes import RangeRule
from matchmaker.rules.wording import limit_in_words, number


class Spread(AttributeRule, RangeRule):
    max: AtMost

    accepts = NUMBER

    def span(self, ticket: Candidate) -> tuple[float, float]:
        values = self.of(ticket)
        return min(values), max(values)

    def width(self, clock: Clock) -> float:
        return self.max.at(clock.waited_ms)

    def figures(self, ticket: Candidate, other: Candidate | None, clock: Clock) -> str | None:
        own = " to ".join(dict.fromkeys(map(number, self.span(ticket))))
        limit = limit_in_words(self.max, clock.waited_ms)
        return f"Your {self.attribute} is {own}; the widest gap allowed is {limit}."

    def reason(self, name: str) -> str:
        return f"too far away in {self.attribute} for the rule {name}"
