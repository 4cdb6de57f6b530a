"""How long a caller waits who has nobody to share a trip with."""

import asyncio
import itertools
import time
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from benchmarks import game
from benchmarks.harness import Figure, Rounds
from matchmaker import AsyncClient, Ticket

CALLS = ("submit", "heartbeat", "get_ticket", "accept", "get_match", "report")
DUELS = 60
_numbers = itertools.count()


def rounds(url: str, duels: int, asynchronous: bool) -> Iterator[dict[str, float]]:
    """The median µs of each call."""
    with game.configured(url) as blocking, asyncio.Runner() as runner:
        client = AsyncClient(url) if asynchronous else blocking
        taken = defaultdict(list)

        async def timed(method: str, *arguments: object):
            start = time.perf_counter()
            answer = getattr(client, method)(*arguments)
            answer = await answer if asynchronous else answer
            taken[method].append(1e6 * (time.perf_counter() - start))
            return answer

        async def play() -> None:
            for _ in range(duels):
                tickets = [Ticket(**game.ticket("duel", next(_numbers))) for _ in range(2)]
                for method in ("submit", "heartbeat", "get_ticket"):
                    for ticket in tickets:
                        await timed(method, ticket if method == "submit" else ticket.id)
                matches = [await timed("accept", ticket.id, ticket.players[0].id) for ticket in tickets]
                await timed("get_match", matches[0].id)
                await timed("report", matches[0].id, [1, 2])

        while True:
            taken.clear()
            runner.run(play())
            yield {method: median(times) for method, times in taken.items()}


def run(url: str) -> list[Figure]:
    figures = []
    for client, asynchronous in (("Client", False), ("AsyncClient", True)):
        taken = Rounds.of(rounds(url, DUELS, asynchronous), 15)
        figures += [Figure(f"{client}.{call}", taken.median(call), "µs") for call in CALLS]
    return figures
