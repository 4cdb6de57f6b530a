"""The API's CPU time for its busiest requests, and how long a lone caller of the client waits."""

import asyncio
import itertools
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median

import redis

from benchmarks.versus import game, programs
from benchmarks.versus.costs import cpu_us
from matchmaker import AsyncClient, Client, Ticket

_numbers = itertools.count()


def _configured(url: str) -> Client:
    with redis.Redis.from_url(url) as connection:
        connection.flushall()
    client = Client(url)
    client.apply(game.CONFIG | {"delivery": None})
    client.import_ratings("ranked", game.ratings())
    return client


def api_rounds(url: str, callers: int, requests: int) -> Iterator[dict[str, float]]:
    with ExitStack() as stack:
        client = stack.enter_context(_configured(url))
        port, pid = stack.enter_context(programs.api(url))
        runner = stack.enter_context(asyncio.Runner())
        connections = [runner.run(programs.HttpCaller().open(port)) for _ in range(callers)]

        async def cost(method: str, arguments: list) -> float:
            async def call(caller: programs.HttpCaller, own: list) -> None:
                for argument in own:
                    await getattr(caller, method)(argument)

            before = cpu_us(pid)
            await asyncio.gather(*[call(one, arguments[n::callers]) for n, one in enumerate(connections)])
            return (cpu_us(pid) - before) / len(arguments)

        while True:
            numbers = list(itertools.islice(_numbers, requests))
            ids = [f"ticket-{n}" for n in numbers]
            tickets = [game.ticket("5v5", n) | {"id": name} for n, name in zip(numbers, ids)]
            yield {
                "submit": runner.run(cost("submit", tickets)),
                "get_ticket": runner.run(cost("get_ticket", ids)),
            }
            for ticket_id in ids:
                client.cancel(ticket_id)


def lone_rounds(url: str, duels: int, asynchronous: bool) -> Iterator[dict[str, float]]:
    """The median µs of each call."""
    with _configured(url) as blocking, asyncio.Runner() as runner:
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
