"""Shares round trips between the tasks of an asynchronous client.

One batch of a kind is in flight at a time, which keeps the callers' order; the next gathers meanwhile.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from matchmaker.errors import Unavailable
from matchmaker.store.redis.requests import Op, Share
from matchmaker.store.sharing.batches import ITEMS_PER_BATCH
from matchmaker.store.sharing.bursts import LINGER_SECONDS, Burst

_Run = Callable[[Op[list[Any]]], Awaitable[list[Any]]]
_Call = tuple[object, asyncio.Future[Any]]


class _Line:
    def __init__(self) -> None:
        self.gathered: list[_Call] = []
        self.sender: asyncio.Task[None] | None = None


class SharedByTasks:
    def __init__(self) -> None:
        self._lines: dict[object, _Line] = {}
        self._burst = Burst()
        # What lingering batches wait for, and the timer that ends their wait.
        self._departure: tuple[asyncio.Event, asyncio.TimerHandle] | None = None

    def outcome(self, share: Share, run: _Run) -> asyncio.Future[Any]:
        line = self._lines.get(share.batch) or self._lines.setdefault(share.batch, _Line())
        loop = asyncio.get_running_loop()
        answer = loop.create_future()
        line.gathered.append((share.item, answer))
        self._burst.arrive()
        if self._departure and not self._burst.worth_waiting_for():
            self._depart()
        if line.sender is None or line.sender.done():
            line.sender = loop.create_task(self._serve(line, share, run))
        return answer

    async def drain(self) -> None:
        if senders := [
            line.sender for line in self._lines.values() if line.sender and not line.sender.done()
        ]:
            await asyncio.wait(senders)

    async def _serve(self, line: _Line, share: Share, run: _Run) -> None:
        while line.gathered:
            if self._burst.worth_waiting_for():
                await self._linger()
            taken = self._take(line, ITEMS_PER_BATCH)
            # A caller who has given up must not be queued behind their back.
            calls = [call for call in taken if not call[1].done()]
            try:
                outcomes = await run(share.batch(share.realm, [item for item, _ in calls])) if calls else []
            except Exception as error:
                if isinstance(error, Unavailable) and len(line.gathered) > ITEMS_PER_BATCH:
                    # Or a long line would sit out one time-out after another.
                    behind = self._take(line, len(line.gathered))
                    calls, taken = calls + behind, taken + behind
                outcomes = [error] * len(calls)
            finally:
                self._burst.in_flight -= len(taken)
            for (_, answer), outcome in zip(calls, outcomes):
                if not answer.done():
                    answer.set_result(outcome)

    def _take(self, line: _Line, most: int) -> list[_Call]:
        taken, line.gathered = line.gathered[:most], line.gathered[most:]
        self._burst.send(len(taken))
        return taken

    async def _linger(self) -> None:
        if not self._departure:
            self._departure = (
                asyncio.Event(),
                asyncio.get_running_loop().call_later(LINGER_SECONDS, self._give_up),
            )
        await self._departure[0].wait()

    def _give_up(self) -> None:
        self._burst.waited_in_vain()
        self._depart()

    def _depart(self) -> None:
        if self._departure:
            (event, timer), self._departure = self._departure, None
            timer.cancel()
            event.set()
