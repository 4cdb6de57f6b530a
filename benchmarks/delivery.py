"""How fast one worker takes a backlog of matches to a game server that answers at once, in each mode."""

import logging
import time
from statistics import median

from benchmarks.harness import Figure, alternate, ratio
from matchmaker import Client, Player, Ticket
from matchmaker.cli.devstack.stack import StandInGameServer
from matchmaker.models.fields import new_id
from matchmaker_workers.worker import Worker

BACKLOG = {"direct": 3_000, "rq": 300}
ROUNDS = 3
LOOK_SECONDS = 0.02


def run(url: str) -> list[Figure]:
    # The benchmark's server keeps no append-only file, of which every new worker would warn.
    logging.getLogger("matchmaker.worker").setLevel(logging.ERROR)
    direct, rq = alternate(lambda: _rate(url, "direct"), lambda: _rate(url, "rq"), rounds=ROUNDS)
    return [
        Figure("matches delivered, direct ÷ rq", ratio(direct, rq), at_least=5),
        Figure("matches delivered by one worker, direct", median(direct), "/s"),
        Figure("matches delivered by one worker, rq", median(rq), "/s"),
    ]


def _rate(url: str, mode: str) -> float:
    realm, matches = new_id(), BACKLOG[mode]
    with Client(url, realm) as client:
        client.apply({"queues": {"duel": {}}, "delivery": {"mode": mode}})
        client.submit_many(
            Ticket(queue="duel", players=[Player(id=f"p{n}", rating=1500)]) for n in range(2 * matches)
        )
        start = time.perf_counter()
        with Worker(url, realm, StandInGameServer()):
            while (status := client.status()).placing:
                time.sleep(LOOK_SECONDS)
            seconds = time.perf_counter() - start
    (queue,) = status.queues
    if queue.human_matches != matches or queue.placement_failures:
        raise RuntimeError(f"{mode} delivered {queue.human_matches} of {matches} matches")
    return matches / seconds
