"""Short ways to play matches, and to look at what is stored."""

import redis
from sqlalchemy import create_engine, inspect, text

from tests.builders import settle

MODELS = ("elo", "openskill", "glicko2")
CONFIG = {
    "retention": 100,
    "ratings": {model: {"model": model} for model in MODELS},
    "queues": {
        **{model: {"rating": model} for model in MODELS},
        "teams": {
            "rating": "elo",
            "team_size": 2,
            "backfill": True,
            "joins_per_minute": 99,
            "quit_penalty": 9,
        },
        "checked": {"rating": "elo", "accept_within": 10},
    },
    "ladders": {"aim": {"rating": "elo", "arenas": [{"name": "pit", "ct": [[0, 0, 0]], "t": [[0, 900, 0]]}]}},
    "penalties": {"decline": [60], "leave": [60]},
}


def start(client, *names, queue="elo"):
    states = [client.submit({"queue": queue, "players": [{"id": name}]}) for name in names]
    settle(client)
    return client.get_match(client.get_ticket(states[0].id).match_id)


def win(client, match, winner):
    ranks = [1 if winner in [seat.id for seat in team.players] else 2 for team in match.teams]
    return client.report(match.id, ranks)


def play(client, clock, winner, *others, queue="elo"):
    clock.advance(1)
    return win(client, start(client, winner, *others, queue=queue), winner)


def outlive_retention(client, clock):
    settle(client)
    clock.advance(200)
    settle(client)


def sql(url, statement):
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        result = connection.execute(text(statement))
        rows = [tuple(row) for row in result] if result.returns_rows else None
    engine.dispose()
    return rows


def tables(url):
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    names = inspect(engine).get_table_names()
    engine.dispose()
    return {name: sql(url, f"SELECT * FROM {name}") for name in names}


def keys(url):
    """The content of every key of the realm, as text."""
    readers = {
        "hash": lambda r, key: r.hgetall(key),
        "zset": lambda r, key: r.zrange(key, 0, -1),
        "list": lambda r, key: r.lrange(key, 0, -1),
        "set": lambda r, key: r.smembers(key),
        "stream": lambda r, key: r.xrange(key),
    }
    with redis.Redis.from_url(url, decode_responses=True) as r:
        return {key.partition("}:")[2]: str(readers[r.type(key)](r, key)) for key in r.scan_iter()}
