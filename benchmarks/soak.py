"""A million tickets through real workers: once retention has passed, no memory may keep growing.

`python -m benchmarks.soak` exits 1 if any does. It needs Linux, for the workers' memory.
"""

import os
import random
import re
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from statistics import median

import click
import redis

from benchmarks.harness import Figure
from matchmaker import Client, Event, Player, Ticket
from matchmaker.errors import Conflict, MatchmakerError, NotFound
from tests.servers import Server
from tests.topologies import eventually

WORKERS = 2
BATCH = 200
SAMPLES = 20
# New tickets wait while this many tickets and matches are kept, so that memory does not follow speed.
MOST_KEPT = 5_000
# The same few play rated matches, since ratings are kept for ever. Every other player comes only once.
RATED_PLAYERS = 500
MEGABYTE = 2**20

_QUEUE = {"window": {0: 30, 1: 300}, "ticket_ttl": 2, "match_ttl": 1}
CONFIG = {
    "retention": 0.5,
    "event_retention": 1,
    "delivery": {"mode": "direct"},
    "ratings": {"elo": {}},
    "queues": {
        "ranked": _QUEUE | {"rating": "elo", "match_ttl": 3, "joins_per_minute": 1_000},
        "duel": _QUEUE | {"split_by": ["version"]},
        "teams": _QUEUE | {"team_size": 4},
    },
}


def start_match(match: object) -> dict[str, str]:
    """The workers' game server."""
    return {"address": "127.0.0.1:7777"}


def ticket(number: int, rng: random.Random) -> Ticket:
    queue = rng.choices(["ranked", "duel", "teams"], [1, 12, 7])[0]
    name = f"regular{rng.randrange(RATED_PLAYERS)}" if queue == "ranked" else f"p{number}"
    return Ticket(
        id=f"t{number}",
        queue=queue,
        players=[Player(id=name, rating=round(rng.gauss(1500, 200)))],
        # Pools come and go, as they do with a game's releases.
        attributes={"version": str(number // 2_000)},
        connection_id=f"c{number}",
    )


def play(client: Client, events: list[Event]) -> None:
    """Rated matches get a result. The others run into `match_ttl`."""
    for event in events:
        if event.type == "match.ready" and event.data["rated"]:
            with suppress(Conflict, NotFound):
                client.report(event.data["id"], [1, 2])
    client.acknowledge("platform", [event.id for event in events])


def catch_up(client: Client) -> None:
    while events := client.consume("platform", "soak", limit=1_000):
        play(client, events)


def resident(process: subprocess.Popen[bytes]) -> float:
    assert process.poll() is None, "a worker has exited"
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]) * 1024


def growth(samples: list[float]) -> float:
    """The last quarter against the second; the first is for warming up."""
    quarter = len(samples) // 4
    return median(samples[-quarter:]) / median(samples[quarter : 2 * quarter])


def rows(connection: redis.Redis) -> dict[str, int]:
    sizes = {b"hash": "HLEN", b"zset": "ZCARD", b"set": "SCARD", b"stream": "XLEN", b"list": "LLEN"}
    return {
        key.decode().rpartition("}:")[2]: connection.execute_command(
            sizes.get(connection.type(key), "EXISTS"), key
        )
        for key in connection.scan_iter()
    }


def run(url: str, tickets: int = 1_000_000) -> list[Figure]:
    with ExitStack() as stack:
        client = stack.enter_context(Client(url))
        connection = stack.enter_context(redis.Redis.from_url(url))
        client.apply(CONFIG)
        command = [sys.executable, "-m", "matchmaker", "worker", "--game-server", "benchmarks.soak"]
        settings = os.environ | {"MATCHMAKER_REDIS_URL": url, "MATCHMAKER_REALM": client.realm}
        workers = []
        for _ in range(WORKERS):
            workers.append(
                stack.enter_context(subprocess.Popen([*command, "--log-level", "error"], env=settings))
            )
            stack.callback(workers[-1].kill)
        eventually(lambda: len(client.status().workers) == WORKERS, "the workers")

        def kept() -> int:
            catch_up(client)
            return sum(connection.hlen(f"mm:{{{client.realm}}}:{name}") for name in ("tickets", "matches"))

        rng, accepted, started = random.Random(1), 0, time.monotonic()
        numbers = count()
        samples: list[list[float]] = []
        print("  MB of Redis, and of each worker")
        while accepted < tickets:
            eventually(lambda: kept() < MOST_KEPT, "retention")
            outcomes = client.submit_many([ticket(next(numbers), rng) for _ in range(BATCH)])
            accepted += sum(not isinstance(outcome, MatchmakerError) for outcome in outcomes)
            if accepted >= (len(samples) + 1) * tickets / SAMPLES:
                samples.append([connection.info("memory")["used_memory"], *map(resident, workers)])
                sizes = "  ".join(f"{size / MEGABYTE:6.1f}" for size in samples[-1])
                print(f"  {accepted:>9,} tickets {time.monotonic() - started:5.0f} s {sizes}", flush=True)

        # Whatever stays is counted below.
        with suppress(AssertionError):
            eventually(lambda: not (kept() or client.status().events), "retention", 30)
        left = rows(connection)
        print("  rows left:", ", ".join(f"{name} {size:,}" for name, size in sorted(left.items())))
        violations = client.check().violations

    of_redis, *of_workers = map(list, zip(*samples))
    return [
        Figure("Redis's memory, last quarter to second", growth(of_redis), "x", at_most=1.25),
        Figure(
            "a worker's memory, last quarter to second, the worst",
            max(map(growth, of_workers)),
            "x",
            at_most=1.1,
        ),
        Figure("rows left in any key after retention", max(left.values()), at_most=2 * RATED_PLAYERS),
        Figure("violations", len(violations), at_most=0),
    ]


@click.command()
@click.option("--tickets", type=click.IntRange(20_000, 10_000_000), default=1_000_000, show_default=True)
def main(tickets: int) -> None:
    with Server() as server:
        figures = run(server.url, tickets)
    for figure in figures:
        print(figure)
    sys.exit(any(figure.missed for figure in figures))


if __name__ == "__main__":
    main()
