"""A limit that relaxes as a ticket waits."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import core_schema

from matchmaker.errors import shorten
from matchmaker.models.fields import MAX_SECONDS

MAX_STEPS = 100


@dataclass(frozen=True, slots=True)
class Schedule:
    """`values[i]` holds from `steps_ms[i]` of waiting, inclusive. The first step is 0."""

    steps_ms: tuple[int, ...]
    values: tuple[float, ...]

    @classmethod
    def constant(cls, value: float) -> Self:
        return cls((0,), (value,))

    def at(self, waited_ms: int) -> float:
        return self.values[max(bisect_right(self.steps_ms, waited_ms) - 1, 0)]

    @classmethod
    def parse(cls, given: object) -> Self:
        if isinstance(given, cls):
            return given
        if not isinstance(given, Mapping):
            return cls.constant(_value(given))
        steps = sorted((_second(key), _value(value)) for key, value in given.items())
        if not steps or steps[0][0] != 0:
            raise ValueError("a schedule starts at 0 seconds, as in { 0 = 50, 10 = 100 }")
        if len(steps) > MAX_STEPS:
            raise ValueError(f"a schedule has at most {MAX_STEPS} steps")
        if any(earlier[0] == later[0] for earlier, later in pairwise(steps)):
            raise ValueError("a schedule names each second once")
        return cls(tuple(second * 1000 for second, _ in steps), tuple(value for _, value in steps))

    def dump(self) -> Any:
        values = ["inf" if math.isinf(value) else value for value in self.values]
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
        value = {"anyOf": [{"type": "number", "minimum": 0}, {"const": "inf"}]}
        return {"anyOf": [value, {"type": "object", "additionalProperties": value}]}


def _second(key: object) -> int:
    text = str(key)
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) <= MAX_SECONDS):
        raise ValueError(f"a schedule's steps are whole seconds, not {shorten(key)}")
    return int(text)


def _value(value: object) -> float:
    if value == "inf" or value == math.inf:
        return math.inf
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 10**12:
        raise ValueError(f"a limit is a number from 0 to 10^12, or inf, not {shorten(value)}")
    return int(value) if value == int(value) else value
