"""The last hour of each queue's depth, rates, waits and match quality."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pydantic_core import to_json

from matchmaker.errors import Invalid, shorten
from matchmaker.models.trends import Period, Rates, Trend
from matchmaker.store.monitoring.quality import IMBALANCE_PARTS, MATCHES_TALLIED
from matchmaker.store.monitoring.status import SPREAD_BOUNDS, WAIT_BOUNDS
from matchmaker.store.realm import Realm, configured
from matchmaker.store.redis.requests import Op

SAMPLE_SECONDS = 5
KEPT_SECONDS = 3600
_MOST_PERIODS = 60
_SCALE_PARTS = 1000
# Check-ins are not aligned with the intervals, so a sample can come late without any worker being away.
_LATE_SECONDS = 3 * SAMPLE_SECONDS

_WAITS, _SPREADS = len(WAIT_BOUNDS) + 1, len(SPREAD_BOUNDS) + 1
_FIELDS = [
    f"{histogram} {bucket + 1}"
    for histogram, buckets in (("wait", _WAITS), ("spread", _SPREADS), ("bot_spread", _SPREADS))
    for bucket in range(buckets)
]
_EXTRAS = [
    "cancelled",
    "expired",
    "spread sum",
    "quality spread sum",
    "quality imbalance sum",
    *MATCHES_TALLIED,
]


class _Sample(NamedTuple):
    at: float
    waiting: int
    totals: list[int]
    extras: list[int]
    scale: float | None


@configured
def sample(realm: Realm) -> Op[bool]:
    """Record the queues' totals, unless this interval has its sample. Returns whether this call did."""
    settings = realm.settings
    following = [name for name, queue in settings.queues.items() if queue.config.target_wait]
    options = {
        "queues": list(settings.queues),
        "fields": _FIELDS,
        "extras": _EXTRAS,
        "scales": {name: round(settings.queues[name].scale * _SCALE_PARTS) for name in following},
        "every_ms": SAMPLE_SECONDS * 1000,
        "keep_ms": KEPT_SECONDS * 1000,
    }
    arrivals = [f"arrivals:{name}" for name in settings.queues]
    _, taken = yield from realm.run("sample", to_json(options), keys=arrivals, version=settings.version)
    return bool(taken)


def trends(realm: Realm, seconds: int) -> Op[dict[str, Trend]]:
    """Each queue over the last `seconds`, in a bounded number of periods."""
    return (yield from trends_and_rates(realm, seconds))[0]


@configured
def trends_and_rates(realm: Realm, seconds: int) -> Op[tuple[dict[str, Trend], Rates | None]]:
    if not SAMPLE_SECONDS <= seconds <= KEPT_SECONDS:
        raise Invalid(f"seconds: must be from {SAMPLE_SECONDS} to {KEPT_SECONDS}, not {shorten(seconds)}")
    settings = realm.settings
    now_ms, _ = yield from realm.read(version=settings.version)
    step_ms = -(-seconds // (_MOST_PERIODS * SAMPLE_SECONDS)) * SAMPLE_SECONDS * 1000
    # Totals only grow, so skipping samples loses no match. Aligned steps keep a chart from shimmering.
    starts = range((now_ms - seconds * 1000) // step_ms * step_ms, now_ms + 1, step_ms)
    _, found = yield from realm.read(
        *[("ZREVRANGEBYSCORE", "samples", f"({start + step_ms}", start, "LIMIT", 0, 1) for start in starts]
    )
    samples: dict[str, list[_Sample]] = {name: [] for name in settings.queues}
    duels: list[tuple[float, int]] = []
    for at_ms, *lines in (step[0].split("\n") for step in found if step):
        rows = {name: [int(n) for n in values] for name, *values in map(str.split, lines)}
        at = int(at_ms) / 1000
        for name in samples.keys() & rows.keys():
            (waiting, *totals), (parts, *extras) = rows[name], rows.get(f"{name}+", [0])
            scale = parts / _SCALE_PARTS or None
            if duels and not samples[name] and rows.get(f"{name}*", [0])[0] / 1000 > duels[-1][0]:
                # The queue is new since the sample before, so all of its totals are too.
                samples[name].append(_Sample(duels[-1][0], 0, [0] * len(totals), [0] * len(extras), scale))
            samples[name].append(_Sample(at, waiting, totals, extras, scale))
        duels.append((at, rows.get("/ladders", [0])[0]))
    longest = step_ms / 1000 + _LATE_SECONDS
    by_queue = {
        name: Trend(
            periods=[_period(a, b) for a, b in pairwise(series) if b.at - a.at <= longest],
            overall=_period(series[0], series[-1]) if len(series) > 1 else None,
        )
        for name, series in samples.items()
    }
    return by_queue, _rates(by_queue, duels[0], duels[-1]) if len(duels) > 1 else None


def _rates(by_queue: dict[str, Trend], first: tuple[float, int], last: tuple[float, int]) -> Rates:
    """A young queue's own rate covers less than the span, and counts for only that share of it."""
    (start, duels_before), (end, duels_after) = first, last
    periods = [trend.overall for trend in by_queue.values() if trend.overall]
    shares = [(period, (period.end - period.start) / (end - start)) for period in periods]
    return Rates(
        start=start,
        end=end,
        human_per_minute=sum(period.human_per_minute * share for period, share in shares),
        bot_per_minute=sum(period.bot_per_minute * share for period, share in shares),
        ladder_per_minute=max(duels_after - duels_before, 0) / (end - start) * 60,
    )


def _gained(first: Sequence[int], last: Sequence[int]) -> list[int]:
    # A total falls only when the statistics were deleted, or restored from a backup.
    return [max(after - before, 0) for before, after in zip(first, last)]


def _period(first: _Sample, last: _Sample) -> Period:
    gained = _gained(first.totals, last.totals)
    waits, human, bot = gained[:_WAITS], gained[_WAITS:-_SPREADS], gained[-_SPREADS:]
    minutes = (last.at - first.at) / 60
    period = Period(
        start=first.at,
        end=last.at,
        waiting=last.waiting,
        human_per_minute=sum(human) / minutes,
        bot_per_minute=sum(bot) / minutes,
        wait_p50=_percentile(waits, 0.5),
        wait_p95=_percentile(waits, 0.95),
        window_scale=last.scale,
        adjusted_from=first.scale if last.scale and last.scale != first.scale else None,
    )
    if extras := _gained(first.extras, last.extras):
        cancelled, expired, spread, player_spread, imbalance, *tallied = extras
        period.cancelled_per_minute, period.expired_per_minute = cancelled / minutes, expired / minutes
        if matches := sum(human):
            period.spread = spread / matches
        if matches := sum(tallied):
            period.player_spread = player_spread / matches
            period.imbalance = imbalance / matches / IMBALANCE_PARTS
    return period


def _percentile(counts: Sequence[int], share: float) -> float | None:
    """Interpolated within its bucket, as Prometheus does; the last bound stands for anything longer."""
    rank = share * sum(counts)
    if not rank:
        return None
    for low, high, count in zip([0, *WAIT_BOUNDS], WAIT_BOUNDS, counts):
        if rank <= count:
            return low + (high - low) * rank / count
        rank -= count
    return WAIT_BOUNDS[-1]
