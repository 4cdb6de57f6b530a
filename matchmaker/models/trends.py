"""What the dashboard and `top` draw. These shapes are the package's own, and may change in any release."""

from pydantic import BaseModel


class Period(BaseModel):
    """One queue from `start` to `end`. Waits are estimates from buckets, and leave out matches with bots.

    So do the means: `spread` between a match's tickets, and of team matches `player_spread` and `imbalance`,
    as in `Quality`. Samples of the first release have none of the fields that have a default.
    """

    start: float
    end: float
    waiting: int
    human_per_minute: float
    bot_per_minute: float
    wait_p50: float | None
    wait_p95: float | None
    cancelled_per_minute: float | None = None
    expired_per_minute: float | None = None
    spread: float | None = None
    player_spread: float | None = None
    imbalance: float | None = None
    # Under `target_wait`: the scale at the end, and the one at the start if that was another.
    window_scale: float | None = None
    adjusted_from: float | None = None


class Trend(BaseModel):
    """`periods` are oldest first, and leave out times when no worker ran. `overall` spans them all."""

    periods: list[Period]
    overall: Period | None


class Rates(BaseModel):
    """The whole realm's matches, all over the one span from `start` to `end`."""

    start: float
    end: float
    human_per_minute: float
    bot_per_minute: float
    ladder_per_minute: float


class Distribution(BaseModel):
    """Waiting tickets by rating: `counts[i]` have at least `start + i * width`, and less than the next.

    `below` and `above` are the outliers on either side. `estimated` counts are scaled up from a sample.
    """

    start: int = 0
    width: int = 1
    counts: list[int] = []
    below: int = 0
    above: int = 0
    estimated: bool = False
