"""Matches placed a second, as a share of what the game server allows, when more than that arrive."""

import random
import time

from benchmarks.harness import Figure
from benchmarks.slow_fleet import workers
from matchmaker import Client, Player, Ticket
from matchmaker.models.fields import new_id

CONCURRENCY, CALL_SECONDS = 12, 0.5
CAPACITY = CONCURRENCY / CALL_SECONDS
# Short, so that each run is well past the time at which the first untried matches lapse.
PLACE_WITHIN = 2
SECONDS = 7
LOADS = (1, 10, 100)


def run(url: str) -> list[Figure]:
    return [
        Figure(f"placed ÷ capacity, {mode}, at {load} times capacity", share(url, mode, load), at_least=0.8)
        for mode in ("rq", "direct")
        for load in LOADS
    ]


def share(url: str, mode: str, load: float) -> float:
    realm, rng, sent = new_id(), random.Random(), 0
    with Client(url, realm) as client:
        client.apply({"queues": {"duel": {}}, "delivery": {"mode": mode, "place_within": PLACE_WITHIN}})
        with workers(url, realm, CALL_SECONDS, CONCURRENCY):
            start = time.monotonic()
            while (elapsed := time.monotonic() - start) < SECONDS:
                due = min(round(2 * CAPACITY * load * elapsed), sent + 1_000)
                players = [Player(id=f"p{n}", rating=rng.randrange(1000, 2000)) for n in range(sent, due)]
                client.submit_many([Ticket(queue="duel", players=[player]) for player in players])
                sent = due
                time.sleep(0.01)
            (queue,) = client.status().queues
    if sent < 0.9 * 2 * CAPACITY * load * SECONDS:
        raise RuntimeError(f"only {sent:,} tickets could be sent at {load} times capacity")
    # No call can have ended before one call's time had passed.
    return queue.human_matches / (CAPACITY * (elapsed - CALL_SECONDS))
