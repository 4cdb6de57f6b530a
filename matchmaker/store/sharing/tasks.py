"""Shares round trips between the tasks of an asynchronous client.

One batch of a kind is in flight at a time, which keeps the callers' order; the next gathers meanwhile.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from matchmaker.errors import Unavailable
from matchmaker.store.redis.requests import Op, Share
from matchmaker.store.sharing.batches import ITEMS_PER_BATCH

_Run = Callable[[Op[list[Any]]], Awaitable[list[Any]]]


class _Line:
    def __init__(self) -> None:
        self.gathered: list[tuple[object, asyncio.Future[Any]]] = []
        self.sender: asyncio.Task[None] | None = None


class SharedByTasks:
    def __init__(self) -> None:
        self._lines: dict[object, _Line] = {}

    def outcome(self, share: Share, run: _Run) -> asyncio.Future[Any]:
        line = self._lines.get(share.batch) or self._lines.setdefault(share.batch, _Line())
        loop = asyncio.get_running_loop()
        answer = loop.create_future()
        line.gathered.append((share.item, answer))
        if line.sender is None or line.sender.done():
            line.sender = loop.create_task(_send(line, share, run))
        return answer

    async def drain(self) -> None:
        while senders := [
            line.sender for line in self._lines.values() if line.sender and not line.sender.done()
        ]:
            await asyncio.wait(senders)


async def _send(line: _Line, share: Share, run: _Run) -> None:
    while line.gathered:
        # A caller who has given up must not be queued behind their back.
        calls = [call for call in line.gathered[:ITEMS_PER_BATCH] if not call[1].done()]
        del line.gathered[:ITEMS_PER_BATCH]
        if not calls:
            continue
        try:
            outcomes = await run(share.batch(share.realm, [item for item, _ in calls]))
        except Exception as error:
            if isinstance(error, Unavailable) and len(line.gathered) > ITEMS_PER_BATCH:
                # Or a long line would sit out one time-out after another.
                calls, line.gathered = calls + line.gathered, []
            outcomes = [error] * len(calls)
        for (_, answer), outcome in zip(calls, outcomes):
            if not answer.done():
                answer.set_result(outcome)
