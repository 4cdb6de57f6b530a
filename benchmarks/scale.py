"""What a join and an idle tick cost with a million tickets waiting, against a thousand."""

import itertools
import random

from benchmarks.harness import Figure, alternate, ratio, timed
from matchmaker import Client, Player, Ticket
from tests.servers import Server

SMALL, LARGE = 1_000, 1_000_000
_CALLS = 400
_ROUNDS = 15
# Waiting ratings are this far apart, so that they stay unmatched.
_SPACING = 30

_names = itertools.count()
_rng = random.Random(1)


def _ticket(rating: int) -> Ticket:
    return Ticket(queue="duel", players=[Player(id=f"p{next(_names)}", rating=rating)])


def _filled(url: str, waiting: int) -> Client:
    client = Client(url)
    client.apply({"queues": {"duel": {"window": 10, "ticket_ttl": 3_600}}})
    for start in range(0, waiting, 1_000):
        client.submit_many(_ticket(n * _SPACING) for n in range(start, start + 1_000))
    return client


def _join(client: Client, waiting: int) -> float:
    """One join takes a ticket from anywhere in the pool, and the next puts one back."""
    ratings = [_rng.randrange(waiting) * _SPACING for _ in range(_CALLS // 2)]
    return timed(lambda: [client.submit(_ticket(rating)).id for rating in ratings for _ in range(2)], _CALLS)


def _tick(client: Client) -> float:
    return timed(lambda: [client.tick() for _ in range(_CALLS)], _CALLS)


def run(url: str) -> list[Figure]:
    with Server() as other:
        small, large = _filled(other.url, SMALL), _filled(url, LARGE)
        joins = alternate(lambda: _join(large, LARGE), lambda: _join(small, SMALL), rounds=_ROUNDS)
        ticks = alternate(lambda: _tick(large), lambda: _tick(small), rounds=_ROUNDS)
    if (waiting := large.status().queues[0].waiting) != LARGE:
        raise AssertionError(f"the pool drifted to {waiting:,}")
    return [
        Figure(f"join time at {LARGE:,} waiting ÷ at {SMALL:,}", ratio(*joins), at_most=1.35),
        Figure(f"idle tick at {LARGE:,} waiting ÷ at {SMALL:,}", ratio(*ticks), at_most=1.15),
    ]
