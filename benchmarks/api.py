"""The API's CPU time for a submit and for a ticket's GET."""

import asyncio
import itertools
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks import game, programs
from benchmarks.costs import cpu_us
from benchmarks.harness import Figure, Rounds

# By the number of callers, the requests of each kind in a round.
LOADS = {64: 1_920, 1: 400}
_numbers = itertools.count()


def rounds(url: str, callers: int, requests: int) -> Iterator[dict[str, float]]:
    with ExitStack() as stack:
        client = stack.enter_context(game.configured(url))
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


def run(url: str) -> list[Figure]:
    figures = []
    for callers, requests in LOADS.items():
        taken = Rounds.of(rounds(url, callers, requests), 5)
        figures += [
            Figure(f"API CPU for {route}, {callers} at once", taken.median(route), "µs")
            for route in ("submit", "get_ticket")
        ]
    return figures
