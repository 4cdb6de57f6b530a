"""Each list of `measure` has from `min` to `max` items that are in `among`."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, model_validator

from matchmaker.models.fields import MAX_LIST_LENGTH, Items
from matchmaker.rules.attributes import LIST, TEXT, AttributeType
from matchmaker.rules.kinds.share import Share
from matchmaker.rules.measures import Measure, items
from matchmaker.rules.measuring import BoundedRule
from matchmaker.rules.protocol import Clock, Lineup, Rule
from matchmaker.rules.schedule import CountAtLeast, CountAtMost


class Intersect(BoundedRule):
    among: Annotated[
        Annotated[Measure, Tag("measure")]
        | Annotated[Items[str], Field(max_length=MAX_LIST_LENGTH), Tag("list")],
        Discriminator(lambda given: "list" if isinstance(given, list) else "measure"),
    ]
    min: CountAtLeast | None = None
    max: CountAtMost | None = None

    def operand_type(self) -> AttributeType:
        return TEXT | LIST

    def excess(self, lineup: Lineup, clock: Clock) -> float:
        return self.outside(self._counts(lineup), clock)

    def may_hold(self, lineup: Lineup, free: Sequence[int], clock: Clock) -> bool:
        trends = {
            _trend(self.measure, lineup, free, pooled=False),
            _trend(self.among, lineup, free, pooled=True),
        }
        may_fall, may_rise = trends & {"falls", "any"}, trends & {"rises", "any"}
        return all(
            self.within_reach(0 if may_fall else count, math.inf if may_rise else count, clock)
            for count in self._counts(lineup)
        )

    def implied(self) -> Sequence[Rule]:
        """To be among the items that all have, there must be some."""
        among = self.among
        if not (self.min and isinstance(among, Measure) and among.attribute and among.take == ["common"]):
            return ()
        if self.depends_on_split or self.measure.take:
            return ()
        return [Share(kind="share", attribute=among.attribute, party=among.party, min=self.min)]

    def examples(self) -> Mapping[str, Sequence[Any]]:
        attribute = self.measure.attribute
        return {attribute: self.among} if attribute and isinstance(self.among, list) else {}

    @model_validator(mode="after")
    def _enough_to_find(self) -> Self:
        # Only `join` keeps repeats, each of which counts.
        fixed = isinstance(self.among, list) and "join" not in self.measure.take
        if fixed and self.min and self.min.values[-1] > (listed := len(set(self.among))):
            raise ValueError(f"min is {self.min.values[-1]}, but among has only {listed}; lower min")
        return self

    def _counts(self, lineup: Lineup) -> list[int]:
        lists = self.among.values(lineup) if isinstance(self.among, Measure) else [self.among]
        among = {item for each in lists for item in items(each)}
        return [sum([item in among for item in items(own)]) for own in self.measure.values(lineup)]


def _trend(operand: Measure | list[str], lineup: Lineup, free: Sequence[int], *, pooled: bool) -> str:
    """How its lists change as seats are taken. `pooled` lists count as one, so each new one adds to it."""
    if isinstance(operand, list) or operand.complete(lineup, free):
        return "stays"
    if not operand.take:
        return "rises" if pooled else "stays"
    if operand.take == ["common"] and not operand.per_team and operand.values(lineup):
        return "falls"
    return "rises" if operand.take == ["join"] else "any"
