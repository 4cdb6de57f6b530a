"""How much one player's client may ask of one server process."""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from matchmaker.errors import RateLimited

BURST = 30
PER_SECOND = 2.0
# Streams and waits stay open, so a rate alone would let them pile up.
MOST_OPEN = 30


@dataclass(slots=True)
class _Bucket:
    calls_left: float
    at: float


class Allowances:
    """A token bucket for each caller. One that has filled up again is forgotten."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._buckets: OrderedDict[Hashable, _Bucket] = OrderedDict()
        self._open: dict[Hashable, int] = {}

    @contextmanager
    def call(self, caller: Hashable) -> Iterator[None]:
        already_open = self._open.get(caller, 0)
        if already_open >= MOST_OPEN:
            raise RateLimited(f"this player has {MOST_OPEN} requests open; close some first", 1.0)
        self._spend(caller)
        self._open[caller] = already_open + 1
        try:
            yield
        finally:
            self._open[caller] -= 1
            if not self._open[caller]:
                del self._open[caller]

    def _spend(self, caller: Hashable) -> None:
        now = self._clock()
        while self._buckets and next(iter(self._buckets.values())).at <= now - BURST / PER_SECOND:
            self._buckets.popitem(last=False)
        before = self._buckets.get(caller, _Bucket(BURST, now))
        calls_left = min(before.calls_left + (now - before.at) * PER_SECOND, BURST)
        if calls_left < 1:
            raise RateLimited(
                f"a player token allows {PER_SECOND:g} requests a second; slow down",
                (1 - calls_left) / PER_SECOND,
            )
        self._buckets[caller] = _Bucket(calls_left - 1, now)
        self._buckets.move_to_end(caller)
