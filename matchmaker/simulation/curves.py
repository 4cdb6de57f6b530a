"""The lines that a report plots for one configuration."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from matchmaker.simulation.charts import Point
from matchmaker.simulation.playback import Fate

_STEPS = 200


class Curves(NamedTuple):
    matched_within: list[Point]
    spread_within: list[Point]
    ping_within: list[Point]
    waiting_by_minute: list[Point]


def curves(fates: Sequence[Fate], duration: float) -> Curves:
    waits = [fate.waited for fate in fates if fate.outcome == "matched"]
    spreads = [fate.spread for fate in fates if fate.spread is not None]
    pings = [fate.ping for fate in fates if fate.ping is not None]
    return Curves(
        _cumulative(waits, len(fates)),
        _cumulative(spreads, len(spreads)),
        _cumulative(pings, len(pings)),
        _waiting(fates, duration),
    )


def _cumulative(values: list[float], total: int) -> list[Point]:
    """Percent of `total` up to each value. The very highest would squash the plot, so are left off."""
    values.sort()
    places = [int(step / _STEPS * len(values)) for step in range(_STEPS if values else 0)]
    return [(values[place], 100 * (place + 1) / total) for place in places]


def _waiting(fates: Sequence[Fate], duration: float) -> list[Point]:
    starts = sorted(fate.arrival.at for fate in fates)
    ends = sorted(math.inf if fate.outcome == "waiting" else fate.arrival.at + fate.waited for fate in fates)
    times = [duration * step / _STEPS for step in range(_STEPS + 1)]
    return [(at / 60, bisect_right(starts, at) - bisect_right(ends, at)) for at in times]
