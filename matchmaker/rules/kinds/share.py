"""All players have at least `min` values in common."""

from collections.abc import Hashable

from matchmaker.rules.attributes import LIST, NUMBER, TEXT, as_set
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import AttributeRule, Clock
from matchmaker.rules.schedule import CountAtLeast, Schedule
from matchmaker.rules.shapes import SharedRule


class Share(AttributeRule, SharedRule):
    min: CountAtLeast = Schedule.constant(1)

    accepts = TEXT | NUMBER | LIST

    def values(self, ticket: Candidate, clock: Clock) -> frozenset[Hashable]:
        return frozenset.intersection(*map(as_set, self.of(ticket)))

    def needed(self, clock: Clock) -> float:
        return self.min.at(clock.waited_ms)

    def reason(self, name: str) -> str:
        return f"without the {self.attribute} in common with you that the rule {name} asks for"
