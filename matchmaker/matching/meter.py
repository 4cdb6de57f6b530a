"""Work, counted in steps of roughly a microsecond, so that a pass can pause and cannot run away."""

from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import TypeAlias, TypeVar

T = TypeVar("T")
# A computation that yields checkpoints and returns its result.
Steps: TypeAlias = Generator[None, None, T]

CHECKPOINT_STEPS = 2_000
# Every search may take this many steps per seat, and half of what is left of the pass's reserve.
STEPS_PER_SEAT = 300
RESERVE_STEPS = 600_000
# Up to this many tickets, nothing is approximated, and the reserve is larger.
EXACT_TICKETS = 12
EXACT_STEPS = 4_000_000
_CHUNK = 1_000
_SORT_AT_ONCE = 12_000


class Meter:
    __slots__ = ("_floor", "_pause", "_reserve", "_start", "_stop", "steps")

    def __init__(self, seats: int, tickets: int) -> None:
        self.steps = self._start = 0
        self._pause = CHECKPOINT_STEPS
        self._floor = seats * STEPS_PER_SEAT
        self._reserve = EXACT_STEPS if tickets <= EXACT_TICKETS else RESERVE_STEPS
        self._stop = self._floor + self._reserve // 2

    def spend(self, steps: int) -> bool:
        """Count some work. True when a checkpoint is due; code that cannot pause adds to `steps` instead."""
        self.steps += steps
        if self.steps < self._pause:
            return False
        self._pause = self.steps + CHECKPOINT_STEPS
        return True

    def begin_search(self) -> None:
        self._start = self.steps
        self._stop = self.steps + self._floor + self._reserve // 2

    def grant(self, steps: int) -> None:
        self._stop += steps

    def end_search(self) -> None:
        """Take what the search used beyond its own allowance out of the reserve."""
        over = self.steps - self._start - self._floor
        if over > 0:
            self._reserve = max(self._reserve - over, 0)

    @property
    def left(self) -> int:
        """The steps that the current search may still take."""
        return self._stop - self.steps


def chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), _CHUNK):
        yield items[start : start + _CHUNK]


def sort_in_steps(items: Sequence[T], key: Callable[[T], int]) -> Steps[list[T]]:
    """A stable sort that a large pool can pause in."""
    sample = list(map(key, items[::_CHUNK]))
    cuts = sorted(sample)
    # What is nearly in order already takes no time to speak of.
    if len(items) <= _SORT_AT_ONCE or sample == cuts:
        return sorted(items, key=key)
    parts: list[list[T]] = [[] for _ in range(len(cuts) + 1)]
    for chunk in chunks(items):
        for item in chunk:
            parts[bisect_right(cuts, key(item))].append(item)
        yield None
    ordered: list[T] = []
    for part in parts:
        ordered += sorted(part, key=key)
        yield None
    return ordered
