"""A target for a queue's waits."""

from typing import Annotated

from pydantic import Field

from matchmaker.models.fields import Input

# A target is for the 90th percentile, so this share of tickets may wait longer.
LATE_SHARE = 0.1
LONGEST_TARGET = 3_600
_LEAST_SCALE, _MOST_SCALE = 0.1, 10
# In target waits. The rest of the promised four is for a slow worker.
_DEADLINE = 3.75
# In seconds. A worker's rounds are up to one apart.
_BEFORE_EXPIRY = 2

_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class TargetWait(Input):
    """The wait to aim for. Within it, matches are as good as the queue's traffic allows."""

    p90: _Number = Field(
        ge=1, le=LONGEST_TARGET, description="The seconds that nine in ten tickets may wait."
    )
    min_scale: Annotated[_Number, Field(ge=0.01, le=1)] | None = Field(
        None, description="The least that players' patience is multiplied by."
    )
    max_scale: Annotated[_Number, Field(ge=1, le=100)] | None = Field(
        None,
        description="The most that it is multiplied by. The hard limit is then this many times `window`.",
    )
    every: _Number = Field(120, ge=1, le=86_400, description="The fewest seconds between adjustments.")

    def deadline(self, ticket_ttl: float | None) -> float:
        """The wait from which a ticket takes any legal match. It comes before the ticket expires."""
        if not ticket_ttl:
            return _DEADLINE * self.p90
        margin = max((ticket_ttl - self.p90) / 10, min(_BEFORE_EXPIRY, ticket_ttl / 2))
        return min(_DEADLINE * self.p90, ticket_ttl - margin)

    def within_bounds(self, scale: float) -> float:
        return min(max(scale, self.min_scale or _LEAST_SCALE), self.max_scale or _MOST_SCALE)
