"""A figure taken from a lineup, such as each team's mean skill, and the base of rules that compare two."""

import math
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean, median
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from matchmaker.models.fields import MAX_MATCH_SIZE, Id, Input, Items
from matchmaker.rules.attributes import ANY, LIST, NUMBER, TEXT, AttributeType, as_set
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.parties import POOLS, Party, pooled
from matchmaker.rules.protocol import Lineup

Step = Literal["min", "max", "mean", "median", "sum", "stddev", "count", "common", "join", "length"]
Span = tuple[float, float]


def items(value: Any) -> tuple[Any, ...]:
    """A value as a list. Only `join`, which gives a tuple, keeps repeats."""
    return value if isinstance(value, tuple) else tuple(as_set(value))


def _stddev(values: Sequence[float]) -> float:
    mean = fmean(values)
    return math.sqrt(fmean([(value - mean) ** 2 for value in values]))


_REDUCERS: dict[str, Callable[[Any], Any]] = {
    "min": min,
    "max": max,
    "mean": fmean,
    "median": median,
    "sum": math.fsum,
    "stddev": _stddev,
    "count": len,
    "common": lambda values: tuple(set.intersection(*[set(items(value)) for value in values])),
    "join": lambda values: tuple(item for value in values for item in items(value)),
}
# The others give nothing for an empty team.
_DEFINED_WHEN_EMPTY = ("sum", "count", "join")
_TAKES = {"count": ANY, "common": TEXT | LIST, "join": TEXT | LIST, "length": TEXT | LIST}
_GIVES = {"common": LIST, "join": LIST}


class Measure(Input):
    """The players' values of `attribute`, or their ids, put through each step of `take` in turn."""

    attribute: Id | None = None
    teams: Items[Id] = Field(default_factory=list, max_length=MAX_MATCH_SIZE)
    per_team: StrictBool = False
    take: Annotated[Items[Step], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = Field(
        default_factory=list, max_length=3
    )
    party: Party = "each"

    def values(self, lineup: Lineup) -> list[Any]:
        """One for each player, for each team or for the match, as `take` leaves them."""
        groups = [self._own(team) for name, team in zip(lineup.names, lineup.teams) if self._covers(name)]
        if not self.per_team:
            groups = [[value for group in groups for value in group]]
        for step in self.take:
            if step == "length":
                groups = [[len(items(value)) for value in group] for group in groups]
            else:
                groups = [
                    [_REDUCERS[step](group) for group in groups if group or step in _DEFINED_WHEN_EMPTY]
                ]
        return [value for group in groups for value in group]

    def complete(self, lineup: Lineup, free: Sequence[int]) -> bool:
        return not any(seats for name, seats in zip(lineup.names, free) if self._covers(name))

    def settled(self, lineup: Lineup, free: Sequence[int]) -> bool:
        """Whether the values so far will stay among the values, whoever takes the free seats."""
        return not self.take or self.complete(lineup, free)

    def spans(self, lineup: Lineup, free: Sequence[int]) -> list[Span]:
        """For each number so far, the lowest and highest that it can still become."""
        if self.settled(lineup, free):
            return [(value, value) for value in self.values(lineup)]
        if self.take in (["max"], ["count"]):
            return [(value, math.inf) for value in self.values(lineup)]
        if self.take == ["min"]:
            return [(-math.inf, value) for value in self.values(lineup)]
        if self.per_team and self._reductions == 1:
            full = [place for place, seats in enumerate(free) if not seats]
            done = Lineup([lineup.teams[place] for place in full], [lineup.names[place] for place in full])
            return [(value, value) for value in self.values(done)]
        return []

    @property
    def single(self) -> bool:
        """Whether it gives exactly one value for any match."""
        return not self.teams and self._reductions == 1 + self.per_team

    @property
    def _reductions(self) -> int:
        return len(self.take) - self.take.count("length")

    def gives(self) -> AttributeType:
        if self.take:
            return _GIVES.get(self.take[-1], NUMBER)
        return POOLS[self.party] if self.attribute else TEXT

    def reads(self, wanted: AttributeType) -> Mapping[str, AttributeType]:
        """What the attribute must be for the values to be of a `wanted` type. Raises if they cannot be."""
        if not self.gives() & wanted:
            raise ValueError(f"{self} is {self.gives()}, but the rule needs {wanted}")
        needed = _TAKES.get(self.take[0], NUMBER) if self.take else wanted
        return {self.attribute: needed & POOLS[self.party]} if self.attribute else {}

    def __str__(self) -> str:
        text = self.attribute or "players"
        for step in self.take:
            text = f"{step}({text})"
        return f"{text} of {', '.join(self.teams)}" if self.teams else text

    def _covers(self, team: str) -> bool:
        return not self.teams or team in self.teams

    def _own(self, team: Sequence[Candidate]) -> list[Any]:
        if (name := self.attribute) is None:
            return [member.id for ticket in team for member in ticket.members]
        if self.party == "each":
            return [member[name] for ticket in team for member in ticket.members]
        parties = [[member[name] for member in ticket.members] for ticket in team]
        return [value for party in parties for value in pooled(party, self.party)]

    @model_validator(mode="after")
    def _steps_fit(self) -> Self:
        if self._reductions > 1 + self.per_team:
            raise ValueError("take: one step makes a single value of the players, or two with per_team")
        given = POOLS[self.party] if self.attribute else TEXT
        for step in self.take:
            if not given & (needed := _TAKES.get(step, NUMBER)):
                raise ValueError(f"take: {step} needs {needed}, not {given}")
            given = _GIVES.get(step, NUMBER)
        return self
