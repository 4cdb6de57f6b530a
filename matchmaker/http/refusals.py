"""Adds the server's refusals to the realm's totals, in batches."""

import asyncio
from collections import Counter
from contextlib import suppress

from matchmaker.client import AsyncClient
from matchmaker.errors import MatchmakerError, Unavailable
from matchmaker.store.tickets.answers import counted_by_script

_FLUSH_SECONDS = 1.0


class Refusals:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._unsent: Counter[str] = Counter()
        # Also kept here, since a Redis that refuses writes cannot take the count of them.
        self.unavailable = 0

    def add(self, error: MatchmakerError, *, of_join: bool = False) -> None:
        """`of_join`: it came from `submit`, `submit_many` or `replace`, whose script counts its own."""
        self.unavailable += isinstance(error, Unavailable)
        if not (of_join and counted_by_script(error)):
            self._unsent[error.code] += 1

    async def flush(self) -> None:
        if not self._unsent:
            return
        with suppress(MatchmakerError):
            # A write that fails may still have counted, so it is never repeated. Reading first keeps the
            # batch through an outage.
            await self._client.internal.event_range()
            batch, self._unsent = self._unsent, Counter()
            await self._client.internal.count_refusals(batch)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_FLUSH_SECONDS)
            await self.flush()
