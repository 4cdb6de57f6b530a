"""A day of real tickets in PostgreSQL: how soon `simulate --since` replays it, and how well that agrees."""

import heapq
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Figure, timed
from matchmaker import Client, Config
from tests.builders import Clock, settle
from tests.history.postgres import Postgres

TICKETS = int(os.environ.get("YESTERDAYS_TICKETS", 100_000))
_SECONDS = 86_400 * TICKETS // 100_000
# How often the realm's worker looks. Ticking as a real one does would take hours.
_TICK_SECONDS = 5
_QUEUE = "[queues.ranked]\nteam_size = 5\nwindow = {{ 0 = {}, 60 = 500 }}\nticket_ttl = 600\n"


def _live_a_day(client: Client, clock: Clock) -> None:
    """Solos and pairs, with a daily swing, who give up after about three minutes."""
    rng, leaving, number = random.Random(1), [], 0
    for second in range(0, _SECONDS, _TICK_SECONDS):
        rate = TICKETS / _SECONDS * (1 + 0.6 * math.cos(math.tau * second / _SECONDS))
        arriving = []
        for _ in range(int(rate * _TICK_SECONDS + rng.random())):
            number, rating = number + 1, round(rng.gauss(1500, 300))
            players = [{"id": f"p{number}-{n}", "rating": rating} for n in range(rng.choice([1, 1, 1, 2]))]
            arriving.append({"id": f"t{number}", "queue": "ranked", "players": players})
            heapq.heappush(leaving, (second + 180 * rng.lognormvariate(0, 0.5), f"t{number}"))
        client.submit_many(arriving)
        while leaving and leaving[0][0] <= second:
            client.cancel(heapq.heappop(leaving)[1])
        settle(client)
        clock.advance(_TICK_SECONDS)


def run(url: str) -> list[Figure]:
    clock = Clock()
    with Postgres() as postgres, tempfile.TemporaryDirectory() as folder:
        now, proposed, history = Path(folder, "now.toml"), Path(folder, "new.toml"), postgres.new_database()
        now.write_text(_QUEUE.format(200))
        proposed.write_text(_QUEUE.format(100))
        since = f"{clock.now:.0f}"
        with Client(url, clock=clock, history="") as client:
            client.apply(Config.load(now).model_copy(update={"retention": 2.0 * _SECONDS}))
            _live_a_day(client, clock)
        with Client(url, clock=clock, history=history) as client:
            settle(client)
        command = [
            sys.executable,
            "-m",
            "matchmaker",
            "--json",
            "--history",
            history,
            "simulate",
            now,
            proposed,
        ]
        said: list[bytes] = []
        seconds = timed(
            lambda: said.extend(subprocess.check_output([*command, "--since", since]).splitlines())
        )
    first = json.loads(said[0])
    real, replayed = first["agreement"]["real"], first["agreement"]["replayed"]
    return [
        Figure(f"replaying {first['overall']['tickets']:,} tickets under two configurations", seconds, "s"),
        *[
            Figure(f"{name}, replayed ÷ real", replayed[name] / real[name])
            for name in ("matched", "p50", "p90")
        ],
    ]
