"""Durations in a configuration, which are seconds."""

import math
from typing import Annotated

from pydantic import BeforeValidator, Field

from matchmaker.models.fields import MAX_SECONDS


def _none_if_infinite(value: object) -> object:
    return None if value == "inf" or value == math.inf else value


Delay = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=MAX_SECONDS)]
Span = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0.001, le=MAX_SECONDS)]
# TOML has no null, so `inf` is how a file switches a time limit off.
Lifetime = Annotated[Span | None, BeforeValidator(_none_if_infinite)]


def ms(seconds: float) -> int:
    return round(seconds * 1000)
