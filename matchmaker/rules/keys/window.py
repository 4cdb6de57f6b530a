"""The highest ticket rating minus the lowest is within the limit."""

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.schedule import Schedule
from matchmaker.rules.shapes import RangeRule
from matchmaker.rules.wording import limit_in_words, number


class Window(RangeRule):
    kind: str = "window"
    max: Schedule

    def span(self, ticket: Candidate) -> tuple[float, float]:
        return ticket.rating, ticket.rating

    def width(self, clock: Clock) -> float:
        return self.max.at(clock.waited_ms)

    def figures(self, ticket: Candidate, other: Candidate | None, clock: Clock) -> str | None:
        nearest = f", and the nearest one that is too far is {number(other.rating)}" if other else ""
        limit = limit_in_words(self.max, clock.waited_ms)
        return f"Your rating is {number(ticket.rating)}{nearest}; the widest gap allowed is {limit}."

    def reason(self, name: str) -> str:
        return "too far away in rating"
