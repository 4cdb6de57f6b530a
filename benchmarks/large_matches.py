"""How soon the first match of 60 to 200 players is made, among 600 players or 6,000, Redis included."""

import random
import time

import redis

from benchmarks.harness import Figure
from matchmaker import Client

_ROLES = {"tank": 10, "healer": 10, "damage": 30}
# A queue's keys, the largest party, and how many others each player blocks.
SHAPES = {
    "50v50, roles and parties": ({"team_size": 50, "roles": _ROLES}, 4, 0),
    "100v100, parties and a team gap": ({"team_size": 100, "max_team_gap": 5}, 4, 0),
    "25 teams of 4, parties and a team gap": ({"teams": 25, "team_size": 4, "max_team_gap": 200}, 4, 0),
    "20 teams of 3, parties and blocks": ({"teams": 20, "team_size": 3, "window": 600}, 3, 1),
    "a group of 100, three blocks each": ({"teams": 1, "team_size": 100}, 1, 3),
}
_GIVE_UP_SECONDS = 5


def waiting(keys: dict, largest: int, blocks: int, players: int, seed: int = 1) -> list[dict]:
    rng, tickets, number = random.Random(seed), [], 0
    roles = keys.get("roles", {})
    while number < players:
        size = min(rng.randint(1, largest), players - number)
        party = [
            {
                "id": f"p{own}",
                "rating": round(rng.gauss(1500, 300)),
                "roles": rng.choices(list(roles), list(roles.values())) if roles else [],
                "blocked": [
                    f"p{(own + rng.randrange(largest, players - largest)) % players}" for _ in range(blocks)
                ],
            }
            for own in range(number, number + size)
        ]
        tickets.append({"id": f"t{number}", "queue": "q", "players": party})
        number += size
    return tickets


def first_match(url: str, keys: dict, tickets: list[dict]) -> float:
    with redis.Redis.from_url(url) as connection, Client(url) as client:
        connection.flushall()
        client.apply({"queues": {"q": keys}})
        client.submit_many(tickets)
        start = time.perf_counter()
        while not connection.hlen("mm:{default}:matches") and time.perf_counter() - start < _GIVE_UP_SECONDS:
            client.tick()
        return time.perf_counter() - start


def run(url: str) -> list[Figure]:
    return [
        Figure(
            f"{name}, among {count:,}", first_match(url, keys, waiting(keys, *rest, count)), "s", at_most=1
        )
        for name, (keys, *rest) in SHAPES.items()
        for count in (600, 6_000)
    ]
