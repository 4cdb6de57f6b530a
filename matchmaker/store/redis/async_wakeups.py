"""One subscription, in one task, for all who wait on an asynchronous client."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import Any

from matchmaker.store.redis.connection import REDIS_FAILURES
from matchmaker.store.redis.waiters import LISTEN_SECONDS, Waiters


class AsyncWakeUps:
    def __init__(self, redis: Any, channel: str) -> None:
        self._redis = redis
        self._channel = channel
        self._waiters = Waiters()
        self._task: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def listen(self, ticket_id: str) -> AsyncIterator[asyncio.Event]:
        woken = asyncio.Event()
        self._waiters.add(ticket_id, woken)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())
        try:
            yield woken
        finally:
            self._waiters.remove(ticket_id, woken)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        while self._waiters:
            try:
                async with aclosing(self._redis.pubsub()) as subscription:
                    await subscription.subscribe(self._channel)
                    while self._waiters:
                        self._waiters.hear(await subscription.get_message(timeout=LISTEN_SECONDS))
            except REDIS_FAILURES:
                await asyncio.sleep(LISTEN_SECONDS)
