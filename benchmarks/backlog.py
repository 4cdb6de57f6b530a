"""What an arrival costs in a role queue, where a backlog of damage players waits for tanks and healers."""

import itertools
import random
import time
from collections.abc import Iterator
from contextlib import closing

import redis

from benchmarks.costs import redis_totals, since
from benchmarks.harness import Figure, Rounds, alternate
from matchmaker import Client

SMALL, MEDIUM, LARGE = 1_000, 10_000, 100_000
QUEUE = {"team_size": 5, "roles": {"tank": 1, "healer": 1, "damage": 3}, "window": 100, "ticket_ttl": None}
_SCARCE = ("tank", "healer", "tank", "healer")
# The damage players that a match takes, who are replaced so that the backlog keeps its size.
_SEATS_LEFT = 6
_numbers = itertools.count()
_rng = random.Random(1)


def _ticket(role: str, rating: float) -> dict:
    return {"queue": "q", "players": [{"id": f"p{next(_numbers)}", "rating": round(rating), "roles": [role]}]}


def _settle(client: Client) -> None:
    while client.tick():
        pass


def rounds(url: str, waiting: int, matches: int, realm: str = "default") -> Iterator[dict[str, float]]:
    """Costs for each arrival, and the seconds from a match's last arrival to its commit.

    The scarce players come one by one, and one loop ticks until it is idle after each.
    """
    with (
        redis.Redis.from_url(url) as connection,
        Client(url, realm) as platform,
        Client(url, realm) as worker,
    ):
        platform.apply({"queues": {"q": QUEUE}})
        platform.submit_many(_ticket("damage", _rng.gauss(1500, 350)) for _ in range(waiting))
        _settle(worker)
        while True:
            before, to_match = redis_totals(connection), 0.0
            for _ in range(matches):
                rating = _rng.gauss(1500, 100)
                platform.submit_many([_ticket("damage", rating) for _ in range(_SEATS_LEFT)])
                for role in _SCARCE:
                    start = time.perf_counter()
                    last = platform.submit(_ticket(role, rating))
                    _settle(worker)
                to_match += time.perf_counter() - start
                if platform.get_ticket(last.id).status != "matched":
                    raise RuntimeError("the arrivals made no match")
            yield since(before, connection, matches * len(_SCARCE)) | {"to_match": to_match / matches}


def run(url: str) -> list[Figure]:
    medium = Rounds.of(rounds(url, MEDIUM, 2), 3)
    with closing(rounds(url, SMALL, 10, "small")) as few, closing(rounds(url, LARGE, 10, "large")) as many:
        small, large = map(Rounds, alternate(few.__next__, many.__next__, rounds=15))
    at, to_match = f"an arrival at {MEDIUM:,} waiting", f"from arrival to match, at {LARGE:,} waiting"
    return [
        Figure(f"Redis CPU for {at}", medium.median("redis_us"), "µs"),
        Figure(f"bytes for {at}", medium.median("bytes")),
        Figure(f"{to_match} ÷ at {SMALL:,}", large.over(small, "to_match"), at_most=2),
        Figure(to_match, 1000 * large.median("to_match"), "ms"),
    ]
