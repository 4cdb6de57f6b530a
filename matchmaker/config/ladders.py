"""A ladder's rounds and arenas."""

from typing import Annotated

from pydantic import Field

from matchmaker.config.durations import Lifetime, Span
from matchmaker.models.fields import Id, Input, Name

_Coordinate = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Point = tuple[_Coordinate, _Coordinate, _Coordinate]


class ArenaConfig(Input):
    name: Id
    ct: list[Point] = Field(min_length=1)
    t: list[Point] = Field(min_length=1)


class LadderConfig(Input):
    round_seconds: Span = 30
    arenas: list[ArenaConfig] = Field(min_length=1)
    rating: Name | None = None
    heartbeat_ttl: Lifetime = None
