"""A limit that relaxes as a ticket waits."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import core_schema

from matchmaker.errors import shorten
from matchmaker.models.fields import MAX_SECONDS

MAX_STEPS = 100


@dataclass(frozen=True, slots=True)
class Schedule:
    """`values[i]` holds from `steps_ms[i]` of waiting, inclusive. The first step is 0."""

    steps_ms: tuple[int, ...]
    values: tuple[float, ...]

    signed: ClassVar[bool] = False

    @classmethod
    def constant(cls, value: float) -> Self:
        return cls((0,), (value,))

    def at(self, waited_ms: int) -> float:
        return self.values[max(bisect_right(self.steps_ms, waited_ms) - 1, 0)]

    def before(self, waited_ms: float) -> Self:
        """Without the steps that come at or after this wait."""
        kept = max(bisect_left(self.steps_ms, waited_ms), 1)
        return type(self)(self.steps_ms[:kept], self.values[:kept])

    def scaled(self, factor: float) -> Self:
        return type(self)(self.steps_ms, tuple(_scaled(value, factor) for value in self.values))

    @classmethod
    def parse(cls, given: object) -> Self:
        if isinstance(given, cls):
            return given
        if not isinstance(given, Mapping):
            return cls.constant(_value(given, cls.signed))
        steps = sorted((_second(key), _value(value, cls.signed)) for key, value in given.items())
        if not steps or steps[0][0] != 0:
            raise ValueError("a schedule starts at 0 seconds, as in { 0 = 50, 10 = 100 }")
        if len(steps) > MAX_STEPS:
            raise ValueError(f"a schedule has at most {MAX_STEPS} steps")
        if any(earlier[0] == later[0] for earlier, later in pairwise(steps)):
            raise ValueError("a schedule names each second once")
        return cls(tuple(second * 1000 for second, _ in steps), tuple(value for _, value in steps))

    def dump(self) -> Any:
        values = [str(value) if math.isinf(value) else value for value in self.values]
        if len(values) == 1:
            return values[0]
        return {str(step // 1000): value for step, value in zip(self.steps_ms, values)}

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, __: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            cls.parse, serialization=core_schema.plain_serializer_function_ser_schema(cls.dump)
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, _: Any, __: GetJsonSchemaHandler) -> dict[str, Any]:
        value: dict[str, Any] = {"anyOf": [{"type": "number", "minimum": 0}, {"const": "inf"}]}
        if cls.signed:
            value = {"anyOf": [{"type": "number"}, {"enum": ["inf", "-inf"]}]}
        return {"anyOf": [value, {"type": "object", "additionalProperties": value}]}


class SignedSchedule(Schedule):
    """A bound on an attribute, which may be negative."""

    signed = True


def rounded(limit: float) -> float:
    """A computed limit, with no more digits than a person would write."""
    return round(limit) if 10 <= limit < math.inf else float(f"{limit:.2g}")


def _scaled(limit: float, factor: float) -> float:
    return limit if math.isinf(limit) else _value(min(rounded(limit * factor), 10**12), signed=False)


def only_rises(schedule: Schedule) -> Schedule:
    return _only_relaxes(schedule, 1)


def only_falls(schedule: Schedule) -> Schedule:
    return _only_relaxes(schedule, -1)


def _only_relaxes(schedule: Schedule, sign: int) -> Schedule:
    for step_ms, (before, after) in zip(schedule.steps_ms[1:], pairwise(schedule.values)):
        if sign * after < sign * before:
            raise ValueError(
                f"tightens from {before} to {after} at {step_ms // 1000} s; a schedule may only relax"
            )
    return schedule


def _whole(schedule: Schedule) -> Schedule:
    if any(value != math.inf and value % 1 for value in schedule.values):
        raise ValueError("is a count, so it must be whole numbers")
    return schedule


# The types of a rule's bounds. The search relies on their never tightening.
AtMost = Annotated[Schedule, AfterValidator(only_rises)]
AtLeast = Annotated[Schedule, AfterValidator(only_falls)]
CountAtMost = Annotated[AtMost, AfterValidator(_whole)]
CountAtLeast = Annotated[AtLeast, AfterValidator(_whole)]
SignedAtMost = Annotated[SignedSchedule, AfterValidator(only_rises)]
SignedAtLeast = Annotated[SignedSchedule, AfterValidator(only_falls)]


def _second(key: object) -> int:
    text = str(key)
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) <= MAX_SECONDS):
        raise ValueError(f"a schedule's steps are whole seconds, not {shorten(key)}")
    return int(text)


def _value(value: object, signed: bool) -> float:
    if value in ("inf", math.inf):
        return math.inf
    if signed and value in ("-inf", -math.inf):
        return -math.inf
    lowest = -(10**12) if signed else 0
    if isinstance(value, bool) or not isinstance(value, int | float) or not lowest <= value <= 10**12:
        span = "-10^12" if signed else "0"
        raise ValueError(f"a limit is a number from {span} to 10^12, or inf, not {shorten(value)}")
    return int(value) if value == int(value) else value
