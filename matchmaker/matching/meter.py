"""Work, counted in steps of roughly a microsecond, so that a pass can pause and a search can be cut short."""

from collections.abc import Generator, Iterator, Sequence
from typing import TypeAlias, TypeVar

T = TypeVar("T")
# A computation that yields at each checkpoint and returns its result.
Steps: TypeAlias = Generator[None, None, T]

CHECKPOINT_STEPS = 2_000
# Among up to this many tickets, nothing is approximated.
EXACT_TICKETS = 12
_CHUNK = 1_000


class Meter:
    __slots__ = ("_pause", "steps")

    def __init__(self) -> None:
        self.steps = 0
        self._pause = CHECKPOINT_STEPS

    def spend(self, steps: int) -> bool:
        """Counts some work. True when a checkpoint is due; code that cannot pause adds to `steps` instead."""
        self.steps += steps
        if self.steps < self._pause:
            return False
        self._pause = self.steps + CHECKPOINT_STEPS
        return True


def chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), _CHUNK):
        yield items[start : start + _CHUNK]


def finish(steps: Steps[T]) -> T:
    """Runs a computation without pausing."""
    while True:
        try:
            next(steps)
        except StopIteration as done:
            result: T = done.value
            return result
