"""One subscription, in one thread, for all who wait on a connection."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from matchmaker.store.redis.connection import REDIS_FAILURES
from matchmaker.store.redis.waiters import LISTEN_SECONDS, Waiters


class WakeUps:
    _shared: ClassVar[WeakValueDictionary[tuple[int, int, str], "WakeUps"]] = WeakValueDictionary()
    _lock: ClassVar[threading.Lock] = threading.Lock()

    def __init__(self, redis: Any, channel: str) -> None:
        self._redis = redis
        self._channel = channel
        self._waiters = Waiters()
        self._running = False

    @classmethod
    def of(cls, redis: Any, channel: str) -> "WakeUps":
        with cls._lock:
            return cls._shared.setdefault((os.getpid(), id(redis), channel), cls(redis, channel))

    @contextmanager
    def listen(self, subject: str, woken: threading.Event) -> Iterator[threading.Event]:
        with self._lock:
            self._waiters.add(subject, woken)
            if not self._running:
                self._running = True
                threading.Thread(target=self._run, name="matchmaker-wakeups", daemon=True).start()
        try:
            yield woken
        finally:
            with self._lock:
                self._waiters.remove(subject, woken)

    def _run(self) -> None:
        while self._wanted():
            try:
                with closing(self._redis.pubsub()) as subscription:
                    subscription.subscribe(self._channel)
                    while self._waiters:
                        message = subscription.get_message(timeout=LISTEN_SECONDS)
                        with self._lock:
                            self._waiters.hear(message)
            # Closing the client under a read surfaces as one of the last two.
            except (*REDIS_FAILURES, ValueError, AttributeError):
                time.sleep(LISTEN_SECONDS)

    def _wanted(self) -> bool:
        with self._lock:
            self._running = bool(self._waiters)
            return self._running
