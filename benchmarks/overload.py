"""Matches placed a second, as a share of what the game server allows, when more than that arrive."""

import random
import time

from benchmarks.harness import Figure
from benchmarks.slow_fleet import workers
from matchmaker import Client, Player, Ticket
from matchmaker.models.fields import new_id

CONCURRENCY, CALL_SECONDS = 8, 0.5
CAPACITY = CONCURRENCY / CALL_SECONDS
# Short, so that each run is well past the time at which the first untried matches lapse.
PLACE_WITHIN = 2
SECONDS = 7
LOADS = (1, 10, 100)


def run(url: str) -> list[Figure]:
    return [figure for mode in ("rq", "direct") for load in LOADS for figure in _figures(url, mode, load)]


def _figures(url: str, mode: str, load: int) -> list[Figure]:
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
    # No call can have ended before one call's time had passed.
    share = queue.human_matches / (CAPACITY * (elapsed - CALL_SECONDS))
    return [
        Figure(f"{mode}: matches wanted ÷ capacity", sent / 2 / (CAPACITY * elapsed), at_least=0.9 * load),
        Figure("  matches placed ÷ capacity", share, at_least=0.8),
    ]
