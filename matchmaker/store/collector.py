"""Keeps Python's cycle collector out of a planner's step."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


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
