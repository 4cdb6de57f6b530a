"""How long a worker takes to record a board in PostgreSQL, and to bring it back into an empty Redis.

RESTORED_PLAYERS changes the million.
"""

import os
import random
import time
from pathlib import Path

import redis

from benchmarks import programs
from benchmarks.harness import Figure
from matchmaker import Client
from tests.history.postgres import Postgres

PLAYERS = int(os.environ.get("RESTORED_PLAYERS", 1_000_000))
_ROWS_PER_IMPORT = 10_000


def _fill(client: Client) -> None:
    client.apply({"queues": {"duel": {"rating": "ranked"}}, "ratings": {"ranked": {"model": "openskill"}}})
    rng = random.Random(1)
    for start in range(0, PLAYERS, _ROWS_PER_IMPORT):
        rows = [
            {
                "player_id": f"account-{n:08}",
                "mu": rng.gauss(25, 5),
                "sigma": rng.uniform(1, 8),
                "games": n % 500,
            }
            for n in range(start, min(start + _ROWS_PER_IMPORT, PLAYERS))
        ]
        client.import_ratings("ranked", rows)


def _until_level(client: Client) -> float:
    start = time.perf_counter()
    while True:
        status = client.status()
        if status.history and not (
            status.behind_history or status.history.starting or status.history.changes
        ):
            return time.perf_counter() - start
        time.sleep(0.1)


def _peak_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1000


def run(url: str) -> list[Figure]:
    with Postgres(durable=True) as postgres, Client(url, history="") as client:
        _fill(client)
        best = client.leaderboard("ranked")
        with (
            programs.worker(url, "default", postgres.new_database()) as pid,
            redis.Redis.from_url(url) as raw,
        ):
            recorded = _until_level(client)
            raw.flushall(asynchronous=True)
            restored = _until_level(client)
            assert (raw.zcard("mm:{default}:ranks:ranked"), client.leaderboard("ranked")) == (PLAYERS, best)
            memory = _peak_mb(pid)
    return [
        Figure(f"the starting record of {PLAYERS:,} players", recorded, "s"),
        Figure("their restore into an empty Redis, from the loss", restored, "s", at_most=120),
        Figure("the worker's memory, at most", memory, "MB", at_most=300),
    ]
