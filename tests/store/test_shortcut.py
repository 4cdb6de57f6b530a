"""join.lua's shortcut repeats the full join's work, so the two are held to the same bytes."""

import random

import pytest
import redis as redis_py

from matchmaker import Client
from matchmaker.store.queues import Queue
from tests.builders import Clock, settle, solo

QUEUES = [
    {"window": 10},
    {},
    {"window": {0: 5, 3: 40.5, 9: 400}, "tie_break": "lowest_rating", "ticket_ttl": 12, "rating": "r"},
    {"window": {0: 0, 5: "inf"}, "widen_by": "newest", "heartbeat_ttl": 6, "ticket_ttl": None},
    {"window": {0: 2, 4: 30}, "max_rtt": 50, "bots_after": 7, "ticket_ttl": None},
]


def contents(connection):
    readers = {
        b"hash": connection.hgetall,
        b"set": connection.smembers,
        b"zset": lambda key: connection.zrange(key, 0, -1, withscores=True),
        b"stream": lambda key: [fields for _, fields in connection.xrange(key)],
    }
    found = {
        key.decode().rpartition("}:")[2]: readers[connection.type(key)](key) for key in connection.scan_iter()
    }
    # Which tickets share a timer depends on where a batch was cut, and the rest is random.
    found["finals"] = sorted((name, at) for batch, at in found["finals"] for name in batch.split(b"\t"))
    del found["meta"]
    return found


def play(connection, queue, delivery, seed):
    connection.flushall()
    rng, clock = random.Random(seed), Clock()
    client = Client(connection, clock=clock, rng=random.Random(0))
    client.apply({"queues": {"q": queue}, "ratings": {"r": {}}, "delivery": delivery, "retention": 40})
    answers = []
    for number in range(400):
        rare = rng.choice([{}] * 20 + [{"loadout": 'a"b'}, {"max_gap": 3}, {"allow_bots": True}])
        ticket_id = f"t{rng.randrange(number + 1) if rng.random() < 0.03 else number}"
        rating = rng.choice([rng.randint(-60, 60), rng.randint(1480, 1520), rng.randint(-5000, 5000)])
        (answer,) = client.submit_many([solo(f"p/é{rng.randrange(60)}", rating, id=ticket_id, **rare)])
        answers.append(getattr(answer, "code", answer))
        clock.advance(rng.choice([0, 0, 0.137, 1]))
        if rng.random() < 0.1:
            client.cancel(f"t{rng.randrange(number + 1)}")
        if rng.random() < 0.1:
            settle(client)
    return answers, contents(connection)


@pytest.mark.parametrize("delivery", [None, {"place_within": 5}])
@pytest.mark.parametrize(("seed", "queue"), list(enumerate(QUEUES)))
def test_the_shortcut_writes_what_the_full_join_writes(redis_url, monkeypatch, seed, queue, delivery):
    # Records that Python rewrites get a random revision.
    monkeypatch.setattr("matchmaker.store.snapshots.new_id", lambda: f"{next(revisions):010x}")
    connection = redis_py.Redis.from_url(redis_url)
    revisions = iter(range(10**6))
    connection.config_resetstat()
    answers, stored = play(connection, queue, delivery, seed)
    assert connection.info("commandstats")["cmdstat_zrangebyscore"]["calls"] > 50, (
        "the shortcut was not taken"
    )
    monkeypatch.setattr(Queue, "has_shortcut", False)
    revisions = iter(range(10**6))
    full_answers, full_stored = play(connection, queue, delivery, seed)
    assert answers == full_answers
    assert stored.keys() == full_stored.keys()
    for key in stored:
        assert stored[key] == full_stored[key], key
