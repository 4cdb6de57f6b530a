"""Rated results a second, and whether a large board makes them dearer."""

import random
from statistics import median

from benchmarks.harness import Figure, alternate, ratio, timed
from matchmaker import Client, Player, Ticket
from tests.servers import Server

SMALL, LARGE = 1_000, 1_000_000
_DUELS = 200
_rng = random.Random(1)


def _rated(url: str, players: int) -> Client:
    client = Client(url)
    client.apply({"queues": {"duel": {"rating": "board"}}, "ratings": {"board": {}}})
    for start in range(0, players, 1_000):
        rows = [{"player_id": f"p{n}", "rating": _rng.gauss(1500, 350)} for n in range(start, start + 1_000)]
        client.import_ratings("board", rows)
    return client


def _report(client: Client, players: int) -> float:
    tickets = [
        Ticket(queue="duel", players=[Player(id=f"p{n}")]) for n in _rng.sample(range(players), 2 * _DUELS)
    ]
    ids = [state.match_id for state in client.submit_many(tickets) if state.match_id]
    return timed(lambda: [client.report(match_id, [1, 2], key="k").id for match_id in ids], len(ids))


def run(url: str) -> list[Figure]:
    with Server() as other:
        small, large = _rated(other.url, SMALL), _rated(url, LARGE)
        at_large, at_small = alternate(
            lambda: _report(large, LARGE), lambda: _report(small, SMALL), rounds=15
        )
    return [
        Figure("rated results from one client", 1 / median(at_small), "/s"),
        Figure(f"report time at {LARGE:,} rated players ÷ at {SMALL:,}", ratio(at_large, at_small)),
    ]
