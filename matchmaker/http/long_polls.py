"""Lets any number of callers wait for events, on one connection to Redis between them.

A blocking read each would use up the pool, and every other request would wait behind them.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from weakref import WeakValueDictionary

from matchmaker.client import AsyncClient
from matchmaker.errors import Unavailable
from matchmaker.http.cancelling import cancel_all
from matchmaker.models.realm import Event
from matchmaker.store.events.stream import LONGEST_BLOCK_SECONDS

# On a busy stream, callers who keep finding nothing look no more often than this.
_BETWEEN_LOOKS_SECONDS = 0.01
_RETRY_SECONDS = 0.5


class LongPolls:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        # Set, and replaced, whenever the stream's end is found to have moved from `_newest`.
        self._news = asyncio.Event()
        self._newest: str | None = None
        self._lines: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._watcher: asyncio.Task[None] | None = None

    async def poll(
        self, read: Callable[[], Awaitable[list[Event]]], line: Hashable, block: float
    ) -> list[Event]:
        """Repeats a read that does not block, until it finds events or `block` seconds have passed.

        The callers of one `line` take turns, so that an event does not wake all the consumers of a group.
        """
        now = asyncio.get_running_loop().time
        give_up = now() + min(block, LONGEST_BLOCK_SECONDS)
        news = self._news
        events = await read()
        if events or not block:
            return events
        turn = self._lines.setdefault(line, asyncio.Lock())
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        if await _in_time(turn.acquire(), give_up):
            try:
                # A read is never cut short: a group would take its events for delivered.
                while not events and now() < give_up and await _in_time(news.wait(), give_up):
                    news = self._news
                    events = await read()
            finally:
                turn.release()
        return events

    async def close(self) -> None:
        if self._watcher:
            await cancel_all(self._watcher)

    async def _watch(self) -> None:
        while self._lines:
            try:
                _, newest = await self._client.internal.event_range() or ("0", "0")
                if newest == self._newest:
                    await self._client.read_events(newest, limit=1, block=LONGEST_BLOCK_SECONDS)
                    continue
            except Unavailable:
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            self._news.set()
            self._news, self._newest = asyncio.Event(), newest
            await asyncio.sleep(_BETWEEN_LOOKS_SECONDS)


async def _in_time(waiting: Awaitable[bool], give_up: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout_at(give_up):
            return await waiting
    return False
