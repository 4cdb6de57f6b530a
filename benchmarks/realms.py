"""Whether realms scale: the same players on one Redis process, and split over two."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from statistics import median

import redis

from benchmarks.costs import redis_totals, since
from benchmarks.harness import Figure, alternate, ratio
from benchmarks.life import rounds
from tests.servers import Server

PLAYERS_PER_REALM = 1_500
ROUNDS = 3


def _cpu_per_player(stack: ExitStack, urls: list[str], prefix: str):
    """Two realms play at once, one on each URL. Gives a function for a round's µs on each distinct server."""
    realms = [
        stack.enter_context(closing(rounds(url, "5v5", PLAYERS_PER_REALM, False, f"{prefix}{n}")))
        for n, url in enumerate(urls)
    ]
    servers = {url: stack.enter_context(redis.Redis.from_url(url)) for url in urls}
    threads = stack.enter_context(ThreadPoolExecutor(len(realms)))

    def one_round() -> list[float]:
        before = {url: redis_totals(server) for url, server in servers.items()}
        list(threads.map(next, realms))
        return [
            since(before[url], server, urls.count(url) * PLAYERS_PER_REALM)["redis_us"]
            for url, server in servers.items()
        ]

    return one_round


def run(url: str) -> list[Figure]:
    with ExitStack() as stack:
        pair = [stack.enter_context(Server()).url for _ in range(2)]
        shared, apart = _cpu_per_player(stack, [url, url], "shared"), _cpu_per_player(stack, pair, "apart")
        on_one, on_two = alternate(shared, apart, rounds=ROUNDS)
    (alone,) = zip(*on_one)
    return [
        Figure("Redis CPU a player, both realms on one process", median(alone), "µs"),
        *[
            Figure(
                f"Redis CPU a player, process {number} of two ÷ one process", ratio(own, alone), at_most=1.2
            )
            for number, own in enumerate(zip(*on_two), 1)
        ],
    ]
