"""Learns a queue's traffic, and scales its players' patience until nine in ten are matched within the target.

Patience already follows the rate of arrivals, so the scale only corrects what that gets wrong. It moves with
each ticket that is late beyond the allowed share, or in time beyond it. A bad quarter of an hour is thus made
up for afterwards, and chance alone moves it little.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from matchmaker.config.durations import ms
from matchmaker.config.targets import LATE_SHARE, TargetWait
from matchmaker.matching.choosing.patience import Patience
from matchmaker.matching.choosing.traffic import Arrival, Learned, Traffic
from matchmaker.matching.queue_rules import Rules

_LOOKS_PER_TARGET, _SHORTEST_LOOK_MS, _LONGEST_LOOK_MS = 5, 1_000, 30_000
SAMPLED_PER_LOOK, _SAMPLE_SIZE = 32, 300
# The rate is that of about this many tickets, over at least one target wait and at most this many.
_TICKETS_IN_RATE, _MOST_TARGETS_IN_RATE = 300, 12
# If the rate of this many is so many standard errors off that, the traffic has changed and it takes over.
_TICKETS_LATELY, _SURPRISE = 30, 2.5
# What one late ticket adds to the scale's logarithm: at first, and once this many tickets have been seen.
_FIRST_GAIN, _SETTLED_GAIN, _TICKETS_TO_SETTLE = 0.03, 0.006, 1_000
# However busy the queue, no more than this much is added for a late share of 1.
_MOST_GAIN = 3
# Smaller steps would only follow chance, back and forth.
_LEAST_STEP, _MOST_STEP = 1.1, 2
# Where many are late whom no patience could help, the others may still be late this often.
_LEAST_LATE_SHARE = 0.04


def look_ms(target: TargetWait) -> int:
    return min(max(ms(target.p90) // _LOOKS_PER_TARGET, _SHORTEST_LOOK_MS), _LONGEST_LOOK_MS)


class Counts(NamedTuple):
    """A queue's running totals of tickets. The last three count only matches that were chosen by cost."""

    arrived: int = 0
    matched: int = 0
    late: int = 0
    # Late for a reason that no patience cures. They are not among `late`.
    excused: int = 0


class Flow(NamedTuple):
    """Tickets that arrived, and the time in which they did. The older of them have faded."""

    tickets: float = 0
    span_ms: float = 0

    @property
    def per_ms(self) -> float:
        return self.tickets / self.span_ms if self.span_ms else 0

    def after(self, came: int, elapsed_ms: int, memory_ms: float) -> "Flow":
        kept = min(max(memory_ms - elapsed_ms, 0) / self.span_ms, 1) if self.span_ms else 0
        return Flow(self.tickets * kept + came, self.span_ms * kept + elapsed_ms)


class Step(NamedTuple):
    scale: float
    late_share: float


class Evidence(NamedTuple):
    """What looks at a queue have seen. Each follows from the one before and from one reading of the queue."""

    looked_ms: int
    counts: Counts
    # When the scale was last weighed, and the totals then.
    weighed_ms: int
    weighed: Counts
    flow: Flow = Flow()
    lately: Flow = Flow()
    sample: Sequence[Arrival] = ()
    # The change to the scale's logarithm that was too small to make yet, and the tickets weighed so far.
    drift: float = 0
    seen: int = 0

    @classmethod
    def first(cls, now_ms: int, counts: Counts) -> Self:
        return cls(now_ms, counts, now_ms, counts)

    def learned(self, scale: float) -> Learned:
        return Learned(scale, 1000 * self.flow.per_ms, self.sample)

    def after_look(
        self, rules: Rules, scale: float, now_ms: int, counts: Counts, newest: Sequence[Arrival]
    ) -> tuple[Self, Step | None]:
        """`newest` are some of the waiting tickets that came since the last look, the oldest first."""
        target = rules.queue.target_wait
        assert target
        came, elapsed_ms = max(counts.arrived - self.counts.arrived, 0), now_ms - self.looked_ms
        flow, lately = self._flows(ms(target.p90), came, elapsed_ms)
        seen = self._replace(
            looked_ms=now_ms,
            counts=counts,
            flow=flow,
            lately=lately,
            sample=[*self.sample, *newest][-_SAMPLE_SIZE:],
        )
        # A change takes a whole wait to show.
        if now_ms - self.weighed_ms < ms(max(target.every, target.p90)):
            return seen, None
        return seen._weigh(rules, target, scale)

    def _flows(self, target_ms: int, came: int, elapsed_ms: int) -> tuple[Flow, Flow]:
        longest_ms = _MOST_TARGETS_IN_RATE * target_ms
        ms_per_ticket = 1 / self.flow.per_ms if self.flow.per_ms else longest_ms
        flow = self.flow.after(
            came, elapsed_ms, min(max(_TICKETS_IN_RATE * ms_per_ticket, target_ms), longest_ms)
        )
        lately = self.lately.after(came, elapsed_ms, min(_TICKETS_LATELY * ms_per_ticket, longest_ms))
        # On this scale, chance moves a count by 1 whatever its size.
        surprise = 2 * abs(math.sqrt(lately.tickets) - math.sqrt(flow.per_ms * lately.span_ms))
        return lately if surprise > _SURPRISE else flow, lately

    def _weigh(self, rules: Rules, target: TargetWait, scale: float) -> tuple[Self, Step | None]:
        _, matched, late, excused = (max(now - then, 0) for now, then in zip(self.counts, self.weighed))
        allowed = max(LATE_SHARE * matched - excused, _LEAST_LATE_SHARE * (matched - excused))
        gain = max(
            _FIRST_GAIN / (1 + self.seen * (_FIRST_GAIN / _SETTLED_GAIN - 1) / _TICKETS_TO_SETTLE),
            _SETTLED_GAIN,
        )
        drift = self.drift + (late - allowed) * min(gain, _MOST_GAIN / max(matched - excused, 1))
        traffic = Traffic(self.sample, None, isinstance(rules.queue.rating_from, str))
        if drift < 0 and Patience(rules, self.learned(scale), traffic).good_enough:
            drift = 0
        weighed = self._replace(weighed_ms=self.looked_ms, weighed=self.counts, seen=self.seen + matched)
        if abs(drift) < math.log(_LEAST_STEP):
            return weighed._replace(drift=drift), None
        # What lies beyond a step or a bound is dropped, since it would only delay the way back.
        moved = target.within_bounds(round(scale * min(max(math.exp(drift), 1 / _MOST_STEP), _MOST_STEP), 3))
        step = Step(moved, round((late + excused) / max(matched, 1), 3))
        return weighed._replace(drift=0), step if moved != scale else None
