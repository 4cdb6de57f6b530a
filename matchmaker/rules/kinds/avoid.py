"""No player's list names anyone in the match: by their id, or by their value of the attribute `names`."""

from collections.abc import Hashable, Mapping, Sequence

from matchmaker.models.fields import Id
from matchmaker.rules.attributes import LIST, TEXT, AttributeType, as_set
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import AttributeRule, Clock, Lineup
from matchmaker.rules.shapes import PairRule


class Avoid(AttributeRule, PairRule):
    names: Id | None = None

    accepts = TEXT | LIST
    attributes_only = False

    def reads(self) -> Mapping[str, AttributeType]:
        return {**super().reads(), **({self.names: TEXT | LIST} if self.names else {})}

    def allows(self, a: Candidate, b: Candidate, clock: Clock) -> bool:
        return self._clear((a, b))

    def concerns(self, ticket: Candidate, now_ms: int) -> bool:
        return any(as_set(value) for value in self.of(ticket))

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        return self._clear(lineup.tickets)

    def reason(self, name: str) -> str:
        return f"kept apart from you by a player's {self.attribute}, under {name}"

    def _clear(self, tickets: Sequence[Candidate]) -> bool:
        present: set[Hashable] = set()
        for member in [member for ticket in tickets for member in ticket.members]:
            present |= as_set(member[self.names] if self.names else member.id)
        return all(present.isdisjoint(as_set(value)) for ticket in tickets for value in self.of(ticket))
