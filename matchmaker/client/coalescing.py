"""Sends concurrent submits as one batch."""

import asyncio
from collections.abc import Awaitable, Callable

from matchmaker.models.tickets import TicketState
from matchmaker.store.tickets.answers import Outcome
from matchmaker.store.tickets.submitting import TICKETS_PER_SCRIPT, TicketLike


class Coalescer:
    """One batch is in flight at a time, which keeps the callers' order; the next gathers meanwhile."""

    def __init__(self, submit_many: Callable[[list[TicketLike]], Awaitable[list[Outcome]]]) -> None:
        self._submit_many = submit_many
        self._gathered: list[tuple[TicketLike, asyncio.Future[TicketState]]] = []
        self._sender: asyncio.Task[None] | None = None

    def submit(self, ticket: TicketLike) -> asyncio.Future[TicketState]:
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[TicketState] = loop.create_future()
        self._gathered.append((ticket, answer))
        if self._sender is None or self._sender.done():
            self._sender = loop.create_task(self._send())
        return answer

    async def drain(self) -> None:
        if self._sender:
            await asyncio.wait([self._sender])

    async def _send(self) -> None:
        while self._gathered:
            # A caller that has given up must not be queued behind their back.
            batch = [entry for entry in self._gathered[:TICKETS_PER_SCRIPT] if not entry[1].done()]
            del self._gathered[:TICKETS_PER_SCRIPT]
            outcomes: list[Outcome] | list[Exception]
            try:
                outcomes = await self._submit_many([ticket for ticket, _ in batch])
            except Exception as error:
                outcomes = [error] * len(batch)
            for (_, answer), outcome in zip(batch, outcomes):
                if answer.done():
                    continue
                if isinstance(outcome, Exception):
                    answer.set_exception(outcome)
                else:
                    answer.set_result(outcome)
