"""How fast one worker takes a backlog of matches to a game server that answers at once, in each mode."""

import logging
import time
from collections.abc import Iterator

from benchmarks.game import GameServer
from benchmarks.harness import Figure, Rounds
from matchmaker import Client, Player, Ticket
from matchmaker.models.fields import new_id
from matchmaker_workers.worker import Worker

BACKLOG = {"rq": 1_000, "direct": 3_000}
_LOOK_SECONDS = 0.02


def deliver(url: str, mode: str, matches: int) -> Iterator[dict[str, float]]:
    # The benchmark's server keeps no append-only file, of which every new worker would warn.
    logging.getLogger("matchmaker.worker").setLevel(logging.ERROR)
    while True:
        with Client(url, new_id()) as client:
            client.apply({"queues": {"duel": {}}, "delivery": {"mode": mode, "place_within": 600}})
            client.submit_many(
                Ticket(queue="duel", players=[Player(id=f"p{n}", rating=1500)]) for n in range(2 * matches)
            )
            start, cpu_start = time.perf_counter(), time.process_time()
            with Worker(url, client.realm, GameServer()):
                while (status := client.status()).placing:
                    time.sleep(_LOOK_SECONDS)
                seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
        (queue,) = status.queues
        if queue.human_matches != matches or queue.placement_failures:
            raise RuntimeError(f"{mode} delivered {queue.human_matches} of {matches} matches")
        yield {"rate": matches / seconds, "cpu": cpu / matches}


def run(url: str) -> list[Figure]:
    figures = []
    for mode, matches in BACKLOG.items():
        taken = Rounds.of(deliver(url, mode, matches), 3)
        figures += [
            Figure(f"matches delivered by one worker, {mode}", taken.median("rate"), "/s"),
            Figure(f"its CPU for a match, {mode}", 1e6 * taken.median("cpu"), "µs"),
        ]
    return figures
