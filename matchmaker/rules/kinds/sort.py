"""Prefers tickets in an order: by their value, or by its distance from the oldest ticket's."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import model_validator

from matchmaker.models.fields import Id
from matchmaker.rules.attributes import NUMBER, TABLE, AttributeType
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.parties import pooled
from matchmaker.rules.protocol import Clock, Lineup
from matchmaker.rules.shapes import LineupRule


class Sort(LineupRule):
    attribute: Id
    by: Literal["distance", "value"] = "distance"
    order: Literal["ascending", "descending"] = "ascending"
    # For a table: all are compared on the key that has the oldest ticket's highest, or lowest, number.
    key: Literal["highest", "lowest"] | None = None
    party: Literal["mean", "min", "max"] = "mean"

    depends_on_split = False
    attributes_only = True

    def reads(self) -> Mapping[str, AttributeType]:
        return {self.attribute: TABLE if self.key else NUMBER}

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        return True

    def cost(self, lineup: Lineup, clock: Clock) -> float:
        tickets = sorted(lineup.tickets, key=lambda ticket: (ticket.created_ms, ticket.seq))
        return sum([self.distance(tickets[0], other, clock) for other in tickets[1:]])

    def distance(self, oldest: Candidate, other: Candidate, clock: Clock) -> float:
        key = self._key(oldest)
        units = self._value(other, key)
        if self.by == "distance":
            units = abs(units - self._value(oldest, key))
        # For each player, so that a party costs as much as the solos who could take its seats.
        return len(other.members) * (units if self.order == "ascending" else -units)

    def _key(self, oldest: Candidate) -> str | None:
        if self.key is None:
            return None
        keys = sorted({key for member in oldest.members for key in member[self.attribute]})
        choose = max if self.key == "highest" else min
        return choose(keys, key=lambda key: self._value(oldest, key), default=None)

    def _value(self, ticket: Candidate, key: str | None) -> float:
        values = [member[self.attribute] for member in ticket.members]
        return float(pooled([table.get(key, 0) for table in values] if self.key else values, self.party)[0])

    @model_validator(mode="after")
    def _is_a_preference(self) -> Self:
        if self.weight is None:
            raise ValueError("a sort only prefers, so it needs a weight: the cost of one unit")
        return self
