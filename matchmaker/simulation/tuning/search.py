"""Finds the window with the closest matches among those that meet a target wait."""

import math
from dataclasses import dataclass, replace
from statistics import pstdev

from matchmaker.config.targets import LATE_SHARE
from matchmaker.simulation.traffic import Demand, mean_rating
from matchmaker.simulation.tuning.schedules import Changes, hurried, widening
from matchmaker.simulation.tuning.trials import Bench, Trial

# Enough for a 90th percentile that other traffic repeats to about a tenth.
ENOUGH_TICKETS = 4_000
_TARGETS_PER_RUN = 20
_LONGEST_RUN = 2 * 86_400
# Shapes are compared on this share of that, and only the best meets the whole traffic.
_SAMPLE = 0.25

# A shape is the share of its widest window at which a schedule starts.
_FIXED, _SHAPES = 1, (0.4, 0.2, 0.1)
# A narrow window would otherwise meet any target, by losing whoever has to wait.
_MOST_EXTRA_UNMATCHED = 0.1
# How near to the target is near enough, on the sample and on the whole.
_ROUGHLY, _CLOSELY = 0.12, 0.06
_MOST_TRIALS, _LONGEST_STRIDE = 8, 4
_NARROWEST = 0.001
_LIFTED: Changes = {("window",): "inf"}


@dataclass(frozen=True)
class Result:
    """Out of reach, `best` is the quickest that there is. `fixed` is the narrowest constant window."""

    best: Trial
    reached: bool
    fixed: Trial | None = None


def duration_for(demand: Demand, target: float) -> float:
    return math.ceil(min(max(ENOUGH_TICKETS / demand.rate, _TARGETS_PER_RUN * target), _LONGEST_RUN))


def search(bench: Bench) -> Result:
    """The other limits keep their timing, unless no window meets the target under it."""
    queue = bench.base.queue
    rated = queue.rating_from is not False
    lifted, others = _LIFTED if rated else {}, {}
    quickest = bench.scheduled(lifted)
    if quickest.late > LATE_SHARE:
        others = hurried(queue, bench.target)
        quickest = bench.scheduled(others | lifted)
    if quickest.late > LATE_SHARE or not rated:
        return Result(quickest, quickest.late <= LATE_SHARE)

    windows = _Windows(others, quickest.unmatched + _MOST_EXTRA_UNMATCHED, bench)
    sample = _sample(bench)
    fixed_width, _ = windows.narrowest(sample, _FIXED, windows.scatter / 4, _ROUGHLY)
    shape, width, closest = _SHAPES[0], fixed_width, math.inf
    for steeper in _SHAPES:
        found, trial = windows.narrowest(sample, steeper, width * 1.15, _ROUGHLY)
        if _spread(trial) >= closest:
            break
        shape, width, closest = steeper, found, _spread(trial)

    # What the whole traffic does to the fixed window, it will roughly do to the other.
    found, fixed = windows.narrowest(bench, _FIXED, fixed_width, _CLOSELY)
    _, shaped = windows.narrowest(bench, shape, width * found / fixed_width, _CLOSELY)
    given = bench.scheduled({})
    candidates = (given if windows.strain(given) <= 1 else None, fixed, shaped, quickest)
    return Result(min(filter(None, candidates), key=_spread), True, fixed)


class _Windows:
    def __init__(self, others: Changes, most_unmatched: float, bench: Bench) -> None:
        self._others, self._most_unmatched = others, most_unmatched
        ratings = [mean_rating(arrival.ticket) for arrival in bench.traffic.arrivals]
        percentile = bench.base.queue.match_by == "percentile"
        self._whole = not (percentile or bench.base.rules.fractional)
        # In the window's own unit.
        ratings = [0, 50, 100] if percentile else ratings
        self.scatter, self._range = pstdev(ratings) or 1, max(ratings) - min(ratings) or 1

    def strain(self, trial: Trial) -> float:
        """Up to 1 for a trial that meets the target."""
        return max(trial.late / LATE_SHARE, trial.unmatched / self._most_unmatched, 0.01)

    def narrowest(self, bench: Bench, shape: float, width: float, slack: float) -> tuple[float, Trial | None]:
        """The least width at which a shape meets the target, searched from `width`. No trial if none did."""
        # Each is a width, and its strain.
        missed: tuple[float, float] | None = None
        met: tuple[float, float] | None = None
        best = None
        for _ in range(_MOST_TRIALS):
            trial = bench.scheduled(self._others | widening(width, shape, bench.target, self._whole))
            strain = self.strain(trial)
            if strain <= 1:
                met, best = (width, strain), trial
            else:
                missed = (width, strain)
            if 1 - slack <= strain <= 1 or (met and missed and met[0] / missed[0] < 1 + slack):
                break
            aim = 1 - slack / 2
            if met and missed:
                # Strain is close to a power of the width.
                along = math.log(missed[1] / aim) / math.log(missed[1] / met[1])
                width = missed[0] * (met[0] / missed[0]) ** min(max(along, 0.2), 0.8)
            else:
                width *= min(max(strain / aim, 1 / _LONGEST_STRIDE), _LONGEST_STRIDE)
                width = min(max(width, _NARROWEST), self._range / shape)
        return met[0] if met else width, best


def _sample(bench: Bench) -> Bench:
    traffic = bench.traffic
    share = _SAMPLE * ENOUGH_TICKETS / len(traffic.arrivals)
    duration = max(share * traffic.duration, _SAMPLE * _TARGETS_PER_RUN * bench.target)
    arrivals = [arrival for arrival in traffic.arrivals if arrival.at < duration]
    if duration > traffic.duration / 2 or len(arrivals) < _SAMPLE * ENOUGH_TICKETS / 2:
        return bench
    return bench.on(replace(traffic, arrivals=arrivals, duration=duration))


def _spread(trial: Trial | None) -> float:
    return math.inf if trial is None or trial.spread is None else trial.spread
