"""Consumer groups with a backlog."""

import time

import pytest
import redis as redis_py

from matchmaker import Client
from tests.builders import settle

STREAM = "mm:{default}:events"
HOUR_MS = 3_600_000


@pytest.fixture
def admin(redis_url):
    with redis_py.Redis.from_url(redis_url) as connection:
        yield connection


@pytest.fixture
def client(redis_url):
    with Client(redis_url) as made:
        made.apply({"queues": {"q": {}}, "max_events": 100})
        yield made


def add_events(admin, count):
    pipeline = admin.pipeline(transaction=False)
    for _ in range(count):
        pipeline.xadd(STREAM, {"v": 1, "type": "test", "at": time.time(), "data": "{}"})
    return [entry_id.decode() for entry_id in pipeline.execute()]


@pytest.mark.parametrize(("in_hand", "limit", "calls"), [(1_000, 20, 1), (1_000, 1, 20), (12_000, 20, 3)])
def test_abandoned_events_come_again_behind_any_number_in_hand(client, admin, in_hand, limit, calls):
    abandoned = add_events(admin, in_hand + 20)[-20:]
    while client.consume("g", "busy", limit=1_000, reclaim_after=3_000):
        pass
    admin.xclaim(STREAM, "g", "dead", 0, abandoned, idle=HOUR_MS)
    again = [
        e.id for _ in range(calls + 2) for e in client.consume("g", "new", limit=limit, reclaim_after=3_000)
    ]
    assert again == abandoned


def test_consumers_names_do_not_pile_up_and_none_that_holds_events_is_forgotten(client, admin):
    (held,) = client.consume("g", "holder")
    for number in range(300):
        client.consume("g", f"pod-{number}", reclaim_after=3_000)
    assert len(admin.xinfo_consumers(STREAM, "g")) <= 101
    assert client.consume("g", "last", reclaim_after=0) == [held]
    assert {one["name"] for one in admin.xinfo_consumers(STREAM, "g")} == {b"holder", b"last"}


def test_a_groups_lag_stays_true_after_events_were_dropped(client, admin):
    def lag():
        return client.status().consumers[0].lag

    client.acknowledge("g", [event.id for event in client.consume("g", "c")])
    add_events(admin, 500)
    settle(client)
    assert (client.status().events_dropped, lag()) == (400, 100)
    client.consume("g", "c", limit=30)
    assert lag() == 70
    assert len(client.consume("g", "c")) == 70
    assert lag() == 0


def test_a_consumer_that_keeps_up_does_not_look_for_abandoned_events_on_every_call(client, admin):
    client.consume("g", "c")
    admin.config_resetstat()
    for _ in range(20):
        added = add_events(admin, 1)
        assert [event.id for event in client.consume("g", "c")] == added
    assert admin.info("commandstats").get("cmdstat_xautoclaim", {"calls": 0})["calls"] < 10


def test_a_consumer_that_has_just_looked_still_takes_over_an_event_at_its_time(client):
    (held,) = client.consume("g", "dead")
    time.sleep(0.15)
    early = client.consume("g", "c", reclaim_after=0.3)
    time.sleep(0.16)
    assert early + client.consume("g", "c", reclaim_after=0.3) == [held]


def test_a_group_that_was_dropped_between_two_calls_starts_again(client):
    first = client.consume("g", "c")
    client.drop_group("g")
    assert client.consume("g", "c") == first
