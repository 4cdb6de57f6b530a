"""join.lua's shortcut repeats the full join's work, so the two are held to the same bytes."""

import hashlib
import itertools
import random
import re
from contextlib import suppress

import pytest
import redis as redis_py

from matchmaker import Client, Conflict
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.realm import Realm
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


@pytest.fixture(autouse=True)
def _match_ids_follow_tickets(monkeypatch):
    run = Realm.run

    def run_with_known_ids(realm, name, *args, **options):
        if name == "join":
            ids = "".join(hashlib.sha256(row.encode()).hexdigest()[:16] for row in args[1].splitlines())
            args = (*args[:2], ids, *args[3:])
        return run(realm, name, *args, **options)

    monkeypatch.setattr(Realm, "run", run_with_known_ids)


def play(connection, queue, delivery, seed):
    connection.flushall()
    rng, planner_ids, clock = random.Random(seed), random.Random(), Clock()
    client = Client(connection, clock=clock, rng=planner_ids)
    client.apply({"queues": {"q": queue}, "ratings": {"r": {}}, "delivery": delivery, "retention": 40})
    answers, numbers = [], itertools.count()

    def ticket():
        number = next(numbers)
        rare = rng.choice([{}] * 60 + [{"loadout": 'a"b'}] * 5 + [{"max_gap": 3}, {"allow_bots": True}])
        ticket_id = f"t{rng.randrange(number + 1) if rng.random() < 0.01 else number}"
        rating = rng.choice([rng.randint(-60, 60), rng.randint(1480, 1520), rng.randint(-5000, 5000)])
        return solo(f"p/é{rng.randrange(500)}", rating, id=ticket_id, **rare)

    for number in range(150):
        batch = [ticket() for _ in range(rng.choice([1, 1, 1, 3, 25]))]
        answers += [getattr(answer, "code", answer) for answer in client.submit_many(batch)]
        # The fleet is away for a while, so that a gate closes and opens again.
        for match in [] if 60 < number < 100 else client.list_matches(status="placing", limit=100):
            with suppress(Conflict):
                client.assign(match.id, {})
        clock.advance(rng.choice([0, 0, 0.137, 1]))
        if rng.random() < 0.1:
            client.cancel(f"t{rng.randrange(6 * number + 1)}")
        if rng.random() < 0.3:
            planner_ids.seed(number)
            settle(client)
    return answers, contents(connection)


@pytest.mark.parametrize("delivery", [None, {"place_within": 5}])
@pytest.mark.parametrize(("seed", "queue"), list(enumerate(QUEUES)))
def test_the_shortcut_writes_what_the_full_join_writes(redis_url, monkeypatch, seed, queue, delivery):
    connection = redis_py.Redis.from_url(redis_url)
    connection.config_resetstat()
    answers, stored = play(connection, queue, delivery, seed)
    assert connection.info("commandstats")["cmdstat_zrangebyscore"]["calls"] > 30, (
        "the shortcut was not taken"
    )
    monkeypatch.setattr(Queue, "for_shortcut", b"")
    full_answers, full_stored = play(connection, queue, delivery, seed)
    assert answers == full_answers
    assert stored.keys() == full_stored.keys()
    for key in stored:
        assert stored[key].split("), (") == full_stored[key].split("), ("), key
