"""Makes every request to stop look like Ctrl-C, so that `with` blocks unwind."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from matchmaker.signals import handled_by

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_NAP_SECONDS = 1


@contextmanager
def stoppable() -> Iterator[None]:
    """Inside, a signal to stop raises `KeyboardInterrupt`."""
    # Under nohup, a hang-up stays ignored.
    wanted = [stop for stop in _STOPS if stop.name != "SIGHUP" or signal.getsignal(stop) != signal.SIG_IGN]
    with handled_by(signal.default_int_handler, wanted):
        yield


def wait_for_stop() -> None:
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(_NAP_SECONDS)
