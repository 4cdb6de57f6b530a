"""A thread that repeats one step, and outlasts its failures."""

import logging
import random
import threading
import time
from collections.abc import Callable

from matchmaker.errors import Unavailable
from matchmaker.store.redis.connection import REDIS_FAILURES, unavailable
from matchmaker_workers.logs import log

_FIRST_RETRY_SECONDS = 0.1
_LONGEST_RETRY_SECONDS = 3.0
_REPEAT_WARNING_SECONDS = 60
# Timers, and work whose wake-up was lost, wait this long at most.
_POLL_SECONDS = 0.025
# All workers are woken and one gets the work. This keeps the others from asking without a break.
_REST_SECONDS = 0.002


class Loop:
    """Runs `step` when `wake` is set, or else after `every` seconds. A step says whether it found work."""

    def __init__(
        self,
        name: str,
        step: Callable[[], bool],
        every: float = _POLL_SECONDS,
        wake: threading.Event | None = None,
    ) -> None:
        self.name = name
        self.turned_at = time.monotonic()
        self._step = step
        self._every = every
        self._wake = wake or threading.Event()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._warned_at: float | None = None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()

    def join(self, until: float) -> None:
        self._thread.join(max(until - time.monotonic(), 0))

    def _run(self) -> None:
        retry = _FIRST_RETRY_SECONDS
        while not self._stopping.is_set():
            self.turned_at = time.monotonic()
            try:
                busy = self._step()
            except Exception as error:
                self._warn(error)
                # Jitter keeps a fleet from returning to a restarted server all at once.
                self._stopping.wait(random.uniform(retry / 2, retry))
                retry = min(retry * 2, _LONGEST_RETRY_SECONDS)
                continue
            if self._warned_at is not None:
                log(logging.INFO, "recovered", f"{self.name} works again", loop=self.name)
                self._warned_at, retry = None, _FIRST_RETRY_SECONDS
            if not busy:
                time.sleep(_REST_SECONDS)
            self._wake.wait(self._every)
            self._wake.clear()

    def _warn(self, error: Exception) -> None:
        now = time.monotonic()
        if self._warned_at is not None and now - self._warned_at < _REPEAT_WARNING_SECONDS:
            return
        self._warned_at = now
        if isinstance(error, REDIS_FAILURES):
            error = unavailable(error)
        if isinstance(error, Unavailable):
            log(logging.WARNING, "unavailable", f"{error}; trying again", loop=self.name)
        else:
            log(logging.ERROR, "loop_failed", f"{self.name} failed, and tries again", error, loop=self.name)
