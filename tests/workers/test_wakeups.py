"""Scripts wake idle workers, so that work does not wait for their next poll."""

import threading

import pytest
import redis

from matchmaker import Client
from tests.builders import solo
from tests.workers.doubles import PATIENCE_SECONDS

DELIVERED = {"delivery": {"mode": "direct"}}


def duel(client):
    client.submit_many([solo("a"), solo("b")])


def accepted_duel(client):
    duel(client)
    client.accept_many([("a", "a"), ("b", "b")])


def planned_match(client):
    client.submit_many(map(solo, "abcd"))
    client.tick()


@pytest.mark.parametrize(
    ("work", "queue", "cause"),
    [
        ("pool", {"team_size": 2}, duel),
        ("start", {}, duel),
        ("start", {"split_by": ["build"], "defaults": {"build": "1"}}, duel),
        ("start", {"accept_within": 60}, accepted_duel),
        ("start", {"team_size": 2}, planned_match),
    ],
)
def test_new_work_wakes_a_worker(redis_url, work, queue, cause):
    with Client(redis_url) as client:
        client.apply({"queues": {"q": queue}, **DELIVERED})
        while client.tick():
            pass
        with client.internal.wake_for(work, threading.Event()) as woken:
            # Subscribing wakes it once, for whatever it may have missed.
            assert woken.wait(PATIENCE_SECONDS)
            woken.clear()
            cause(client)
            assert woken.wait(PATIENCE_SECONDS)


@pytest.mark.parametrize("team_size", [1, 2])
def test_work_that_piles_up_wakes_the_workers_only_once(redis_url, team_size):
    with Client(redis_url) as client, redis.Redis.from_url(redis_url) as admin:
        client.apply({"queues": {"q": {"team_size": team_size}}, **DELIVERED})
        while client.tick():
            pass
        admin.config_resetstat()
        for number in range(20):
            client.submit(solo(f"p{number}"))
        assert admin.info("commandstats")["cmdstat_publish"]["calls"] == 1
