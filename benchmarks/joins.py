"""The join rate against bare ZADDs from the same client, building the Ticket included."""

import asyncio
import itertools
import random
from statistics import median

import redis

from benchmarks.harness import Figure, alternate, bare_zadd, ratio, timed
from matchmaker import AsyncClient, Client, Player, Ticket

BATCH = 100
CONCURRENT = 64

_names = itertools.count()
_rng = random.Random(1)
_ratings = itertools.cycle([round(_rng.gauss(1500, 350)) for _ in range(100_003)])


def ticket() -> Ticket:
    return Ticket(queue="duel", players=[Player(id=f"p{next(_names)}", rating=next(_ratings))])


def run(url: str) -> list[Figure]:
    connection = redis.Redis.from_url(url)
    client = Client(connection)
    client.apply({"queues": {"duel": {"window": 10}}})

    def singles(count: int = 2_000) -> float:
        return timed(lambda: [client.submit(ticket()).status for _ in range(count)], count)

    def pipelined(batches: int = 100) -> float:
        def send() -> None:
            for _ in range(batches):
                pipeline = connection.pipeline(transaction=False)
                for _ in range(BATCH):
                    pipeline.zadd("yardstick", {f"p{next(_names)}": next(_ratings)})
                pipeline.execute()

        connection.unlink("yardstick")
        return timed(send, batches * BATCH)

    def batched(batches: int = 50) -> float:
        return timed(
            lambda: [len(client.submit_many([ticket() for _ in range(BATCH)])) for _ in range(batches)],
            batches * BATCH,
        )

    zadd, single, pipeline, batch = alternate(lambda: bare_zadd(connection), singles, pipelined, batched)
    return [
        Figure("single join ÷ bare ZADD", ratio(zadd, single), at_least=0.21),
        Figure("batch join ÷ pipelined ZADD", ratio(pipeline, batch), at_least=0.18),
        Figure(f"{CONCURRENT} concurrent AsyncClient.submit ÷ one at a time", _coalescing(url), at_least=2),
        Figure("bare ZADDs", 1 / median(zadd), "/s"),
        Figure("single joins", 1 / median(single), "/s"),
        Figure("batch joins", 1 / median(batch), "/s"),
    ]


def _coalescing(url: str) -> float:
    with asyncio.Runner() as runner:
        client = AsyncClient(url)

        async def caller(count: int) -> None:
            for _ in range(count):
                await client.submit(ticket())

        async def callers(number: int, each: int) -> None:
            await asyncio.gather(*[caller(each) for _ in range(number)])

        alone, together = alternate(
            lambda: timed(lambda: runner.run(callers(1, 500)), 500),
            lambda: timed(lambda: runner.run(callers(CONCURRENT, 40)), CONCURRENT * 40),
        )
        runner.run(client.aclose())
    return ratio(alone, together)
