"""Keeps Python's cycle collector out of the way of matching."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """For a few milliseconds of work that never waits.

    A pass keeps nearly all that it allocates, so the collector would only walk the pool again and again.
    """
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def spare_the_collector() -> None:
    """For a process of our own, once it has started: imported modules need not be walked again and again."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
