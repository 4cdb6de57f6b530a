"""Configuration, retention, events and the audit."""

import fakeredis
import pytest
import redis as redis_py

from matchmaker import Client, Conflict, Invalid, Unavailable
from tests.builders import events, settle, solo, statuses

PREFIX = "mm:{default}:"


def test_apply_takes_effect_at_once_in_every_client(realm, redis, clock):
    client = realm(window=10)
    client.submit_many([solo("a", 0), solo("b", 50)])
    other = Client(redis, clock=clock)
    changed = {"queues": {"q": {"window": 50}, "new": {}}}
    assert other.apply(changed, dry_run=True) == ["queues.q.window: 10 -> 50", "queues.new: added"]
    assert list(client.get_config().queues) == ["q"]
    other.apply(changed)
    assert other.apply(changed) == []
    assert client.submit(solo("c", queue="new")).status == "waiting"
    settle(client)
    assert statuses(client, "a", "b") == ["matched", "matched"]


@pytest.mark.parametrize("queues", [{}, {"q": {"team_size": 2}}, {"q": {"split_by": ["v"]}}])
@pytest.mark.parametrize("names", ["a", "ab"], ids=["waiting", "held"])
def test_a_queue_with_active_tickets_keeps_its_structure(realm, queues, names):
    client = realm(accept_within=10)
    client.submit_many([solo(name) for name in names])
    with pytest.raises(Conflict, match=r"queues\.q"):
        client.apply({"queues": queues})
    for name in names:
        client.cancel(name)
    assert client.apply({"queues": queues})


def test_a_newer_format_is_refused(redis):
    client = Client(redis)
    client.apply({"queues": {"q": {}}})
    redis.hset(PREFIX + "meta", mapping={"format": 99, "version": "2-newer"})
    for call in (lambda: client.submit(solo("a")), lambda: client.cancel("a"), client.tick):
        with pytest.raises(Unavailable, match="format 99"):
            call()
    assert not redis.exists(PREFIX + "tickets")


def test_realms_are_separate_and_share_a_hash_tag(redis):
    for name in ("eu", "us"):
        client = Client(redis, realm=name)
        client.apply({"queues": {"q": {}}})
        assert client.submit(solo("a")).status == "waiting"
    assert {key[:8] for key in redis.scan_iter()} == {b"mm:{eu}:", b"mm:{us}:"}
    with pytest.raises(Invalid):
        Client(redis, realm="a}b")


def test_retention_puts_everything_back(realm, redis, clock):
    count = 100 if isinstance(redis, fakeredis.FakeRedis) else 1_000
    top = {"retention": 60, "event_retention": 60}
    client = realm(top, window=0, ticket_ttl=10, joins_per_minute=5, split_by=["v"], match_ttl=100)
    extras = {"attributes": {"v": "1"}, "connection_id": "gw"}
    client.submit_many([solo(f"m{n}", n // 2, **extras) for n in range(count)])
    client.submit_many([solo(f"e{n}", -n - 1, attributes={"v": str(n % 7)}) for n in range(count)])
    client.submit_many([solo(f"c{n}", n, **extras) for n in range(count)])
    client.drop_connection("gw")
    client.cancel("never")
    for seconds in (11, 61, 1_000, 61):
        clock.advance(seconds)
        settle(client)
    assert {key.decode().removeprefix(PREFIX) for key in redis.scan_iter()} == {
        "meta",
        "configs",
        "stats",
        "events",
    }
    assert events(client) == []
    (queue,) = client.status().queues
    assert (queue.human_matches, queue.cancelled, queue.expired, queue.held) == (count / 2, count, count, 0)


def test_a_live_match_is_still_found_after_its_tickets_are_purged(realm, clock):
    client = realm({"retention": 60})
    client.submit_many([solo("a"), solo("b")])
    clock.advance(61)
    settle(client)
    assert (client.get_player("a").recent, client.get_player("a").match.player_ids) == ([], ["a", "b"])


def test_old_events_wait_for_the_slowest_group(realm, clock):
    client = realm({"event_retention": 60}, window=0, ticket_ttl=None)
    client.submit_many([solo(f"p{n}", n) for n in range(3)])
    first, second = client.consume("game", "one", limit=2)
    client.acknowledge("game", [first.id])
    clock.advance(61)
    settle(client)
    assert events(client)[0].id == second.id
    assert client.consume("game", "two", reclaim_after=0) == [second]
    rest = client.consume("game", "two")
    assert client.acknowledge("game", [event.id for event in (second, *rest)]) == 3
    settle(client)
    assert events(client) == []


def test_the_hard_cap_drops_events_and_says_so(realm):
    client = realm({"max_events": 5}, window=0)
    client.consume("abandoned", "one")
    client.submit_many([solo(f"p{n}", n) for n in range(9)])
    settle(client)
    assert (client.status().events, client.status().events_dropped) == (5, 5)
    assert any("dropped" in warning for warning in client.check().warnings)
    assert [client.drop_group("abandoned") for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    "damage",
    [
        lambda r: r.delete(PREFIX + "pool:q"),
        lambda r: r.hdel(PREFIX + "tickets", "c"),
        lambda r: r.hdel(PREFIX + "players", "c"),
        lambda r: r.delete(PREFIX + "deadlines"),
        lambda r: r.delete(PREFIX + "match_deadlines"),
        lambda r: r.hset(PREFIX + "tickets", "a", r.hget(PREFIX + "tickets", "c")),
    ],
)
def test_check_finds_damage(redis, damage):
    client = Client(redis)
    client.apply({"queues": {"q": {}}})
    client.submit_many([solo(name) for name in "abc"])
    assert client.check().violations == []
    damage(redis)
    assert client.check().violations


def test_check_refuses_an_eviction_policy(redis_url):
    connection = redis_py.Redis.from_url(redis_url)
    connection.config_set("maxmemory-policy", "allkeys-lru")
    try:
        assert "noeviction" in Client(redis_url).check().violations[0]
    finally:
        connection.config_set("maxmemory-policy", "noeviction")


@pytest.mark.parametrize("protocol", [2, 3, None])
@pytest.mark.parametrize("decode", [True, False])
def test_any_connection_will_do(redis_url, protocol, decode):
    client = Client(redis_py.Redis.from_url(redis_url, protocol=protocol, decode_responses=decode))
    client.apply({"queues": {"q": {}}})
    assert client.submit_many([solo("Zoë"), solo("b")])[1].status == "matched"
    assert client.consume("g", "c") == client.read_events()
    assert (client.read_events()[-1].data["player_ids"], client.consume("g", "c")) == (["Zoë", "b"], [])
    assert (client.status().consumers[0].pending, client.check().violations) == (3, [])


def test_recent_waits_do_not_outlive_retention(realm, redis, clock):
    client = realm({"retention": 60})
    client.submit_many([solo("a"), solo("b"), solo("c", max_gap=0), solo("d", 1500)])
    assert redis.exists(PREFIX + "notes")
    clock.advance(60)
    settle(client)
    assert not redis.exists(PREFIX + "notes", PREFIX + "note_deadlines")
