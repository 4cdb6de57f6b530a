"""The asynchronous client."""

import random
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from matchmaker.client.binding import Asynchronous
from matchmaker.client.connecting import connection_for
from matchmaker.client.internal import AsyncInternal
from matchmaker.client.operations import Operations
from matchmaker.store.realm import Realm
from matchmaker.store.redis.async_driver import AsyncDriver, AsyncReplicatedDriver
from matchmaker.store.redis.connection import close_sentinels

if TYPE_CHECKING:
    from matchmaker.client.ladders import AsyncLadder


class AsyncClient(Asynchronous, Operations):
    """`Client` for asyncio, with the same arguments and methods. It belongs to one event loop."""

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
        redis, replicas, self._owns_connection = connection_for(redis, replicas, asynchronous=True)
        self._driver = (
            AsyncReplicatedDriver(redis, self._subject, replicas)
            if replicas
            else AsyncDriver(redis, self._owns_connection)
        )
        self.internal = AsyncInternal(self._driver, self._subject)

    def ladder(self, name: str) -> "AsyncLadder":
        """The operations of `[ladders.NAME]`. This call itself is not awaited."""
        from matchmaker.client.ladders import AsyncLadder

        return AsyncLadder(self._driver, self._subject, name)

    async def aclose(self) -> None:
        """Close the connection, unless it was the caller's."""
        await self._driver.close()
        if self._subject.history:
            self._subject.history.close()
        if self._owns_connection:
            await self._driver.redis.aclose()
            if closing := close_sentinels(self._driver.redis):
                await closing

    close = aclose

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()
