"""Waiting for replicas, on one server and on a Cluster whose slots move."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from matchmaker import Client
from matchmaker.errors import Unavailable
from matchmaker.store.redis import replicas
from matchmaker.store.redis import slot_moves as migrations
from tests.builders import solo
from tests.topologies import ClusterGroup, Node, eventually, frozen

CONFIG = {"ratings": {"r": {}}, "queues": {"q": {"window": 10, "rating": "r", "heartbeat_ttl": 60}}}


@pytest.fixture(scope="module")
def pair(needs_server):
    with Node() as primary, Node(f"replicaof 127.0.0.1 {primary.port}") as replica:
        primary.await_replicas(1)
        yield primary, replica


@pytest.fixture(scope="module")
def cluster(needs_server):
    with ClusterGroup() as group:
        yield group


@pytest.fixture
def name():
    return uuid.uuid4().hex


def waits(node):
    return node.admin.info("commandstats").get("cmdstat_wait", {"calls": 0})["calls"]


def test_a_write_is_on_the_replica_when_it_is_acknowledged_and_a_read_does_not_wait(pair, open_client, name):
    primary, replica = pair
    client = open_client(primary.url + "?replicas=1", name)
    client.apply(CONFIG)
    client.submit(solo("ann"))
    match_id = client.submit(solo("bob")).match_id
    assert replica.admin.hexists(f"mm:{{{name}}}:matches", match_id)
    while client.tick():
        pass
    before = waits(primary)
    client.get_ticket("ann"), client.get_match(match_id), client.status(), client.tick(), client.wait("ann")
    assert client.check().violations == []
    assert waits(primary) == before
    client.report(match_id, [1, 2])
    assert waits(primary) - before in (1, 2)  # Twice if the script had to be loaded.


def test_a_repeat_that_writes_nothing_still_waits_for_what_the_first_call_wrote(
    pair, open_client, name, monkeypatch
):
    primary, replica = pair
    hasty = Client(primary.url, name)
    hasty.apply(CONFIG)
    match_id = hasty.submit_many([solo("ann"), solo("bob"), solo("cy", 0), solo("di", 500)])[1].match_id
    calls = [
        lambda client: client.submit(solo("ed", 1000)),
        lambda client: client.cancel("cy"),
        lambda client: client.heartbeat("di"),
        lambda client: client.report(match_id, [1, 2]),
        lambda client: client.apply(CONFIG | {"retention": 500}, force=True),
        lambda client: client.pause("q"),
    ]
    with frozen(replica.process), monkeypatch.context() as patch:
        patch.setattr(replicas, "_WAIT_MS", 20)
        for call in calls:
            call(hasty)
            # A new connection has written nothing that WAIT would count.
            with pytest.raises(Unavailable, match="only 0 of 1 replicas"):
                call(open_client(primary.url, name, replicas=1))
    for call in calls:
        call(open_client(primary.url, name, replicas=1))
    assert hasty.get_rating("r", "ann").games == 1


def test_a_cancel_is_confirmed_at_maxmemory_and_a_join_is_refused(pair, name):
    primary, _ = pair
    client = Client(primary.url, name, replicas=1)
    client.apply(CONFIG)
    client.submit(solo("ann"))
    primary.admin.config_set("maxmemory", 1)
    try:
        with pytest.raises(Unavailable, match="out of memory"):
            client.submit(solo("bob"))
        assert client.cancel("ann").status == client.cancel("ann").status == "cancelled"
    finally:
        primary.admin.config_set("maxmemory", 0)


@pytest.mark.parametrize("setting", ['rename-command WAIT ""', "user default on nopass ~* &* +@all -wait"])
def test_a_server_without_wait_is_named(needs_server, open_client, setting):
    with Node(setting) as node, pytest.raises(Unavailable, match=r"lacks WAIT.*remove the replicas option"):
        open_client(node.url + "?replicas=1").apply(CONFIG)


def test_calls_sit_out_a_migration_and_a_waiter_is_woken_from_the_new_node(cluster, open_client, name):
    client = open_client(cluster.url, name)
    client.apply(CONFIG)
    client.submit(solo("ann"))
    source = cluster.owner(name)
    source.admin.config_resetstat()

    def refusals():
        return source.admin.info("errorstats").get("errorstat_TRYAGAIN", {"count": 0})["count"]

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.wait, "ann", 40)
        eventually(source.admin.pubsub_channels, "a subscription")
        with cluster.migrating(name):
            joining = pool.submit(client.submit, solo("bob"))
            # More than redis-py tries by itself, even for both calls.
            eventually(lambda: refusals() > 34, "TRYAGAIN")
        assert joining.result().status == waiting.result(timeout=15).status == "matched"
    assert cluster.owner(name) is not source
    assert client.check().violations == []


def test_a_migration_that_is_stuck_is_named(cluster, open_client, name, monkeypatch):
    monkeypatch.setattr(migrations, "_PATIENCE_SECONDS", 0)
    client = open_client(cluster.url, name)
    client.apply(CONFIG)
    client.submit(solo("ann"))
    with cluster.migrating(name), pytest.raises(Unavailable, match="slot is moving"):
        client.submit(solo("bob"))


def test_a_client_that_waits_for_replicas_follows_its_realm_to_another_node(needs_server, open_both):
    with ClusterGroup() as cluster:
        source = cluster.owner("probe")
        target = cluster.nodes[(cluster.nodes.index(source) + 1) % 3]
        clients = open_both(cluster.url + "?replicas=1", "probe")
        with pytest.raises(Unavailable, match="only 0 of 1 replicas"):
            clients[0].apply(CONFIG)
        clients[1].status()
        replica = cluster.add_replica(target)
        with ThreadPoolExecutor() as pool:
            with cluster.migrating("probe"):
                joins = [pool.submit(client.submit, solo(f"p{n}")) for n, client in enumerate(clients)]
                eventually(lambda: "errorstat_TRYAGAIN" in source.admin.info("errorstats"), "TRYAGAIN")
            assert sorted(join.result().status for join in joins) == ["matched", "waiting"]
        assert waits(target) >= 2
        assert replica.admin.dbsize() == target.admin.dbsize()
