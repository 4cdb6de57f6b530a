"""All tickets share a value of one of their attributes, and the match names it."""

from collections.abc import Hashable, Mapping

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.shapes import SharedRule


class Overlap(SharedRule):
    kind: str = "overlap"
    attribute: str
    # The attribute's place in `Candidate.overlap`.
    number: int

    ignores_seated = True

    def values(self, ticket: Candidate, clock: Clock) -> frozenset[Hashable]:
        return frozenset(ticket.overlap[self.number] if self.number < len(ticket.overlap) else ())

    def settled(self, region: str | None, attributes: Mapping[str, str]) -> Hashable:
        return attributes.get(self.attribute)

    def reason(self, name: str) -> str:
        return "without a choice in common with you, such as a map or a mode"
