"""The blocking client."""

import random
from collections.abc import Callable
from typing import Any, Self

from matchmaker.client.binding import Blocking
from matchmaker.client.operations import Operations
from matchmaker.store.connection import connect, default_url
from matchmaker.store.driver import Driver
from matchmaker.store.realm import Realm


class Client(Blocking, Operations):
    """One realm in Redis. Threads may share a client.

    `redis` is a URL or a redis-py connection; without it, `MATCHMAKER_REDIS_URL` or the local server.
    `clock` gives seconds; without it Redis's clock is used, which keeps all processes in step.
    `rng` makes match ids repeatable, for tests and simulations.
    """

    def __init__(
        self,
        redis: Any = None,
        realm: str = "default",
        clock: Callable[[], float] | None = None,
        *,
        rng: random.Random | None = None,
    ) -> None:
        self._subject = Realm(realm, clock, rng)
        self.realm = realm
        self._owns_connection = redis is None or isinstance(redis, str)
        self._driver = Driver(
            connect(default_url() if redis is None else redis) if self._owns_connection else redis
        )

    def close(self) -> None:
        """Close the connection, unless it was the caller's."""
        if self._owns_connection:
            self._driver.redis.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
