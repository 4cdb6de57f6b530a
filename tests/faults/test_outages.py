"""One server that is down, hangs, restarts, is full or loses a reply."""

import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from matchmaker import Client
from matchmaker.errors import Unavailable
from tests.builders import events, settle, solo, statuses
from tests.relay import Relay
from tests.servers import free_port
from tests.topologies import Node, eventually, frozen

CONFIG = {"ratings": {"r": {}}, "queues": {"q": {"window": {0: 10, 5: 500}, "rating": "r"}}}
URLS = ["redis://{}", "redis+sentinel://{}/games", "redis+cluster://{}", "redis+cluster://{}?replicas=1"]


@pytest.fixture
def node(needs_server):
    with Node("appendonly yes", "appendfsync always") as running:
        yield running


@pytest.mark.parametrize("url", URLS)
def test_a_call_to_a_server_that_is_down_is_unavailable(open_client, caplog, url):
    caplog.set_level("DEBUG")
    client = open_client(url.format(f"me:hunter2@127.0.0.1:{free_port()}"))
    with pytest.raises(Unavailable, match="check the server") as refusal:
        client.submit(solo("ann"))
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value)) + caplog.text


def test_a_server_that_hangs_costs_one_time_out(node, open_client):
    client = open_client(node.url + "?socket_timeout=0.2")
    client.apply(CONFIG)
    before = node.admin.info()["total_connections_received"]
    with frozen(node.process), pytest.raises(Unavailable, match="Timeout"):
        client.submit(solo("ann"))
    assert client.submit(solo("ann")).status == "waiting"
    assert node.admin.info()["total_connections_received"] == before + 1


def test_a_waiter_is_woken_after_a_restart(node, open_client):
    client = open_client(node.url)
    client.apply(CONFIG)
    client.submit(solo("ann"))
    node.admin.config_resetstat()

    def looks():
        scripts = [row for name, row in node.admin.info("commandstats").items() if "eval" in name]
        return sum(row["calls"] - row["failed_calls"] for row in scripts)

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.wait, "ann", 20)
        eventually(lambda: looks() >= 2, "the waiter to subscribe, look again and sleep")
        node.kill()
        node.start()
        client.submit(solo("bob"))
        assert waiting.result(timeout=15).status == "matched"


def test_every_call_counts_once_when_its_first_reply_is_lost(node, open_client):
    with Relay(node.port) as relay:
        client = open_client(relay.url)
        client.apply(CONFIG)
        relay.loses = lambda request: b"EVAL" in request and request not in relay.lost
        assert client.submit(solo("ann")).status == "waiting"
        match_id = client.submit(solo("bob")).match_id
        client.report(match_id, [1, 2])
        client.submit(solo("cy"))
        assert client.cancel("cy").status == "cancelled"
        assert client.apply(CONFIG | {"retention": 9999}) in ([], ["retention: 3600.0 -> 9999.0"])
    assert len(relay.lost) >= 6
    direct = Client(node.url)
    assert [rating.games for rating in direct.leaderboard("r")] == [1, 1]
    kinds = [event.type for event in events(direct)]
    assert [kinds.count(kind) for kind in ("match.ready", "match.finished", "ticket.cancelled")] == [1, 1, 1]
    assert kinds.count("config.applied") == 2
    assert direct.check().violations == []


def test_at_maxmemory_joins_are_refused_and_everything_that_frees_memory_goes_on(node, clock):
    client = Client(node.url, clock=clock)
    client.apply(CONFIG)
    ratings = {"ann": 0, "bob": 0, "cy": 1000, "di": 2000, "ed": 2100, "flo": 4000}
    match_id = client.submit_many([solo(name, rating) for name, rating in ratings.items()])[1].match_id
    node.admin.config_set("maxmemory", 1)
    node.admin.script_flush()

    # One would wait, and the other would match.
    for ticket in (solo("new", 9000), solo("new", 1000)):
        with pytest.raises(Unavailable, match="out of memory"):
            client.submit(ticket)
    assert client.get_player("new").recent == []
    assert client.submit(solo("cy", 1000)).status == "waiting"
    assert client.cancel("cy").status == "cancelled"
    assert client.report(match_id, [1, 2]).status == "finished"
    assert client.acknowledge("g", [event.id for event in client.consume("g", "c")])
    assert client.drop_group("g")
    clock.advance(5)
    settle(client)
    assert statuses(client, "di", "ed", "flo") == ["matched", "matched", "waiting"]
    assert client.check().violations == []
    for _ in range(3):
        clock.advance(100_000)
        settle(client)
    assert (client.check().tickets, client.check().matches, events(client)) == (0, 0, [])

    node.admin.config_set("maxmemory", 0)
    assert client.submit(solo("new")).status == "waiting"
