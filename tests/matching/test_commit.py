"""The planner's path through Redis."""

import random
import re

import pytest

from benchmarks import pools
from matchmaker import Client, Ticket
from matchmaker.store.planning import copies
from matchmaker.store.planning import passes as planning
from tests.builders import Clock, settle

QUEUES = [
    {},
    {"bots_after": 2, "backfill": True, "min_players": {0: 10, 4: 4}, "ticket_ttl": None},
    {"split_by": ["version"], "ticket_ttl": 5},
]


def contents(connection):
    readers = {
        b"hash": connection.hgetall,
        b"list": lambda key: connection.lrange(key, 0, -1),
        b"set": connection.smembers,
        b"zset": lambda key: connection.zrange(key, 0, -1, withscores=True),
        b"stream": lambda key: [fields for _, fields in connection.xrange(key)],
    }
    found = {
        key.decode().rpartition("}:")[2]: readers[connection.type(key)](key) for key in connection.scan_iter()
    }
    # Which tickets share a timer depends on where a batch was cut, and the rest is random.
    found["finals"] = sorted((at, name) for at, *names in map(bytes.split, found["finals"]) for name in names)
    del found["meta"]
    # So do the gaps between arrival numbers; their order shows in the sorted sets. Revisions are random.
    return {
        key: re.sub(r"(?<=[t'])[0-9a-f]{10}(?=[\\ ])|(?<=')\w{8}(?=\\n)", "#", _in_order(value))
        for key, value in found.items()
    }


def _in_order(value):
    return repr(sorted(value.items()) if isinstance(value, dict) else value)


def play(connection, keys):
    connection.flushall()
    rng, clock = random.Random(1), Clock()
    client = Client(connection, clock=clock, rng=random.Random(2))
    rules, tickets = pools.mixed(120, queue="q")
    client.apply({"queues": {"q": rules | {"window": 600} | keys}})
    for number, fields in enumerate(tickets):
        extras = {"allow_bots": rng.random() < 0.2, "connection_id": rng.choice([None, "a", "b"])}
        client.submit(Ticket(**fields, **extras, attributes={"version": rng.choice("12")}))
        if number % 40 == 39:
            clock.advance(3)
            settle(client)
    return contents(connection)


@pytest.mark.parametrize("keys", QUEUES)
def test_both_ways_to_commit_store_the_same_bytes(redis, monkeypatch, keys):
    direct, proposal = play(redis, keys), planning.proposal
    assert "matched" in direct["tickets"]
    monkeypatch.setattr(planning, "proposal", lambda *args: proposal(*args) | {"direct": False})
    assert play(redis, keys) == direct


def crowd(connection, count):
    client = Client(connection)
    client.apply({"queues": {"q": {"team_size": 2}}})
    client.submit_many(
        [Ticket(id=f"t{n}", queue="q", players=[{"id": f"p{n}", "rating": 1500}]) for n in range(count)]
    )
    return client


def test_a_scan_misses_nobody_when_those_it_has_read_leave(redis, monkeypatch):
    monkeypatch.setattr(copies, "_TICKETS_PER_SCAN", 4)
    monkeypatch.setattr(planning, "_CHECKPOINTS_PER_STEP", 1)
    read, candidate = [], copies.candidate
    monkeypatch.setattr(copies, "candidate", lambda *args: read.append(args[1]) or candidate(*args))
    client = crowd(redis, 14)
    client.tick()
    for number in (0, 2, 3):
        client.cancel(f"t{number}")
    settle(client)
    assert read[:14] == [f"t{n}" for n in range(14)]
    statuses = [client.get_ticket(f"t{n}").status for n in range(14)]
    assert [statuses.count(each) for each in ("cancelled", "matched", "waiting")] == [3, 8, 3]
