"""The highest ticket rating minus the lowest is within the limit."""

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.schedule import Schedule
from matchmaker.rules.shapes import RangeRule


class Window(RangeRule):
    kind: str = "window"
    max: Schedule

    def span(self, ticket: Candidate) -> tuple[float, float]:
        return ticket.rating, ticket.rating

    def width(self, clock: Clock) -> float:
        return self.max.at(clock.waited_ms)

    def reason(self, name: str) -> str:
        return "too far away in rating for the window"
