"""A target for a queue's waits."""

from typing import Annotated

from pydantic import Field

from matchmaker.models.fields import Input

# A target is for the 90th percentile, so this share of tickets may wait longer.
LATE_SHARE = 0.1
LONGEST_TARGET = 3_600

_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class TargetWait(Input):
    """Workers multiply every step of the queue's `window` by one scale, which starts at 1."""

    p90: _Number = Field(
        ge=1, le=LONGEST_TARGET, description="The seconds that nine in ten tickets may wait."
    )
    min_scale: _Number = Field(ge=0.01, le=1, description="The least that the window is multiplied by.")
    max_scale: _Number = Field(ge=1, le=100, description="The most that the window is multiplied by.")
    every: _Number = Field(120, ge=1, le=86_400, description="The fewest seconds between adjustments.")

    def within_bounds(self, scale: float) -> float:
        return min(max(scale, self.min_scale), self.max_scale)
