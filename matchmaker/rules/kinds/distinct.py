"""No two players have the same value."""

from collections.abc import Hashable

from matchmaker.rules.attributes import LIST, NUMBER, TEXT, as_set
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import AttributeRule
from matchmaker.rules.shapes import DistinctRule


class Distinct(AttributeRule, DistinctRule):
    accepts = TEXT | NUMBER | LIST

    def claims(self, ticket: Candidate) -> list[Hashable]:
        return [claim for value in self.of(ticket) for claim in as_set(value)]

    def reason(self, name: str) -> str:
        return f"of the same {self.attribute} as you, which the rule {name} forbids"
