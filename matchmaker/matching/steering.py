"""Decides when a queue's window should move towards its target wait, and how far.

A look counts the tickets whose wait is passing the target just then. Unlike the waits of finished matches,
that shows those whom nothing suits, and at once.
"""

import math
from typing import NamedTuple, Self

from matchmaker.config.durations import ms
from matchmaker.config.targets import LATE_SHARE, TargetWait

_LOOKS_PER_TARGET, _SHORTEST_LOOK_MS = 5, 1_000
# The window stays unless the late share is off by this factor, and by more than chance explains.
_DEAD_BAND, _STANDARD_ERRORS, _FEWEST_TICKETS = 1.25, 3, 20
# Older evidence fades once there is this much.
_TICKETS_REMEMBERED = 600
# The late share falls at least as fast as the window grows, so a step stops short of the whole error.
_GAIN = 0.4
# A step is limited by the one before, as a power of it. Each turn halves it, so that a swing dies out.
_ONWARDS, _BACK = 1.5, 0.5
_LEAST_LIMIT, _MOST_LIMIT = 1.05, 1.5


def look_ms(target: TargetWait) -> int:
    """The time between looks, and the span of waits that each counts."""
    return max(ms(target.p90) // _LOOKS_PER_TARGET, _SHORTEST_LOOK_MS)


class Evidence(NamedTuple):
    """What looks have seen since the window last moved."""

    since_ms: int
    looked_ms: int
    # The queue's count of all the tickets that it ever had, at the last look.
    total: int
    last_step: float = 1
    tickets: float = 0
    late: float = 0

    def after_look(self, target: TargetWait, now_ms: int, total: int, passing: int) -> Self:
        seen = self._replace(looked_ms=now_ms, total=total)
        # Until then, tickets that pass the target have spent part of their wait under the last window.
        if now_ms - self.since_ms < ms(target.p90):
            return seen
        # A look that comes late sees only a part of those who passed since the last.
        arrived = max(total - self.total, 0) * look_ms(target) / (now_ms - self.looked_ms)
        # However busy the queue, evidence spans the time between adjustments.
        memory = max(_TICKETS_REMEMBERED, arrived * ms(target.every) / look_ms(target))
        kept = min(memory / self.tickets, 1) if self.tickets else 1
        return seen._replace(tickets=self.tickets * kept + arrived, late=self.late * kept + passing)

    @property
    def late_share(self) -> float:
        return min(self.late / self.tickets, 1)

    def step(self, target: TargetWait) -> float | None:
        """What to multiply the window by, if it should move."""
        if self.looked_ms - self.since_ms < ms(target.every) or self.tickets < _FEWEST_TICKETS:
            return None
        # On this scale, chance moves a count by 1 whatever its size.
        surprise = 2 * abs(math.sqrt(self.late) - math.sqrt(LATE_SHARE * self.tickets))
        ratio = self.late_share / LATE_SHARE
        if surprise < _STANDARD_ERRORS or 1 / _DEAD_BAND < ratio < _DEAD_BAND:
            return None
        limit = self._limit(widening=ratio > 1)
        return min(max(math.pow(ratio, _GAIN), 1 / limit), limit)

    def _limit(self, widening: bool) -> float:
        if self.last_step == 1:
            return _MOST_LIMIT
        power = _ONWARDS if widening == (self.last_step > 1) else _BACK
        limit = math.pow(max(self.last_step, 1 / self.last_step), power)
        return min(max(limit, _LEAST_LIMIT), _MOST_LIMIT)
