"""A ranked game as a studio would run it: stored ratings, pings, a build to split by and a ready-check."""

import random

import redis

from matchmaker import Client, Match

SEATS = {"duel": 2, "5v5": 10}
# Accounts come back for further games, as real ones do.
ACCOUNTS = 20_000

_RULES = {
    "rating": "ranked",
    "window": 1_000,
    "max_rtt": 120,
    "split_by": ["build"],
    "accept_within": 60,
    "heartbeat_ttl": 60,
}
CONFIG = {
    "queues": {name: {"team_size": seats // 2, **_RULES} for name, seats in SEATS.items()},
    "ratings": {"ranked": {}},
    "delivery": {"mode": "direct"},
}

_rng = random.Random(1)


def _account(number: int) -> str:
    return f"account-{number % ACCOUNTS:08d}"


def ratings(count: int = ACCOUNTS) -> list[dict]:
    return [{"player_id": _account(n), "rating": _rng.uniform(1_200, 1_800)} for n in range(count)]


def ticket(queue: str, number: int) -> dict:
    pings = {
        "eu-west": _rng.randint(10, 90),
        "eu-east": _rng.randint(20, 140),
        "us-east": _rng.randint(80, 200),
    }
    return {
        "queue": queue,
        "players": [{"id": _account(number), "rtt": pings}],
        "attributes": {"build": "1.4.2"},
    }


class GameServer:
    def start_match(self, match: Match) -> dict:
        return {"host": "game-17.example.com", "port": 7777, "session": match.id}


def configured(url: str) -> Client:
    """A client of an emptied server that has this game, without delivery."""
    with redis.Redis.from_url(url) as connection:
        connection.flushall()
    client = Client(url)
    client.apply(CONFIG | {"delivery": None})
    client.import_ratings("ranked", ratings())
    return client
