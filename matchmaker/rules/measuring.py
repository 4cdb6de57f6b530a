"""The base of the kinds that hold a measure against another, or against a constant."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Tag, model_validator

from matchmaker.rules.attributes import ANY, AttributeType
from matchmaker.rules.bounds import Bounded
from matchmaker.rules.measures import Measure, Span
from matchmaker.rules.protocol import TOLERANCE, Clock, Lineup
from matchmaker.rules.schedule import Schedule, SignedSchedule
from matchmaker.rules.shapes import LineupRule


def _form(given: Any) -> str:
    is_table = isinstance(given, Mapping) and not any(str(key).isdigit() for key in given)
    return "measure" if is_table or isinstance(given, Measure) else "number"


# An attribute's name is short for each player's value of it.
MeasureOrName = Annotated[Measure, BeforeValidator(lambda v: {"attribute": v} if isinstance(v, str) else v)]
MeasureOrNumber = Annotated[
    Annotated[Measure, Tag("measure")] | Annotated[SignedSchedule, Tag("number")], Discriminator(_form)
]


class MeasureRule(LineupRule):
    measure: MeasureOrName

    @abstractmethod
    def operand_type(self) -> AttributeType:
        """What its measures must give."""

    def measures(self) -> list[Measure]:
        return [value for value in vars(self).values() if type(value) is Measure]

    @property
    def depends_on_split(self) -> bool:  # type: ignore[override]
        return any(measure.teams or measure.per_team for measure in self.measures())

    @property
    def attributes_only(self) -> bool:  # type: ignore[override]
        return all(measure.attribute or measure.take[:1] == ["count"] for measure in self.measures())

    def reads(self) -> Mapping[str, AttributeType]:
        needs: dict[str, AttributeType] = {}
        for measure in self.measures():
            for attribute, needed in measure.reads(self.operand_type()).items():
                needs[attribute] = needs.get(attribute, ANY) & needed
        return needs

    def teams_named(self) -> Sequence[str]:
        return [*super().teams_named(), *[team for measure in self.measures() for team in measure.teams]]

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        return not self.excess(lineup, clock)

    @abstractmethod
    def excess(self, lineup: Lineup, clock: Clock) -> float: ...

    def reason(self, name: str) -> str:
        about = self.measure.attribute or ("team sizes" if self.attributes_only else "who plays together")
        return f"unable to join you under the rule {name}, which is about {about}"

    @model_validator(mode="after")
    def _types_fit(self) -> Self:
        self.reads()
        return self


class BoundedRule(Bounded, MeasureRule):
    """It derives numbers from its measure, each of which must be within `min` and `max`."""

    def outside(self, numbers: Sequence[float], clock: Clock) -> float:
        """How far they are out of bounds, in all."""
        low, high = self.bounds(clock)
        return sum([max(low - TOLERANCE - number, number - high - TOLERANCE, 0) for number in numbers])

    def within_reach(self, lowest: float, highest: float, clock: Clock) -> bool:
        low, high = self.bounds(clock)
        return lowest <= high + TOLERANCE and highest >= low - TOLERANCE


def values_of(operand: Measure | Schedule, lineup: Lineup, clock: Clock) -> list[Any]:
    return operand.values(lineup) if isinstance(operand, Measure) else [operand.at(clock.waited_ms)]


def spans_of(operand: Measure | Schedule, lineup: Lineup, free: Sequence[int], clock: Clock) -> list[Span]:
    if isinstance(operand, Measure):
        return operand.spans(lineup, free)
    return [(operand.at(clock.waited_ms),) * 2]
