"""The blocking client."""

import random
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from matchmaker.client.binding import Blocking
from matchmaker.client.connecting import connection_for
from matchmaker.client.internal import Internal
from matchmaker.client.operations import Operations
from matchmaker.store.realm import Realm
from matchmaker.store.redis.connection import close_sentinels
from matchmaker.store.redis.driver import Driver, ReplicatedDriver

if TYPE_CHECKING:
    from matchmaker.client.ladders import Ladder


class Client(Blocking, Operations):
    """One realm in Redis. Threads may share a client.

    `redis` is a URL or a redis-py connection; without it, `MATCHMAKER_REDIS_URL` or the local server.
    `clock` gives seconds; without it Redis's clock is used, which keeps all processes in step.
    `replicas` must have each change before it is acknowledged; without it, the URL's `?replicas=`, or none.
    `history` is the SQL archive's URL; without it, `MATCHMAKER_HISTORY_URL`. Empty text means none.
    `rng` makes match ids repeatable, for tests and simulations.
    """

    def __init__(
        self,
        redis: Any = None,
        realm: str = "default",
        clock: Callable[[], float] | None = None,
        *,
        replicas: int | None = None,
        rng: random.Random | None = None,
        history: str | None = None,
    ) -> None:
        self._subject = Realm(realm, clock, rng, history)
        self.realm = realm
        redis, replicas, self._owns_connection = connection_for(redis, replicas, asynchronous=False)
        self._driver = ReplicatedDriver(redis, self._subject, replicas) if replicas else Driver(redis)
        self.internal = Internal(self._driver, self._subject)

    def ladder(self, name: str) -> "Ladder":
        """The operations of `[ladders.NAME]`."""
        from matchmaker.client.ladders import Ladder

        return Ladder(self._driver, self._subject, name)

    def close(self) -> None:
        """Close the connection, unless it was the caller's."""
        self._driver.scripts.close()
        if self._subject.history:
            self._subject.history.close()
        if self._owns_connection:
            self._driver.redis.close()
            close_sentinels(self._driver.redis)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
