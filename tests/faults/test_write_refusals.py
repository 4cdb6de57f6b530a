"""Redis answers, but takes no writes or has lost the realm."""

import json
import logging
import shutil
import subprocess
import sys

import httpx
import pytest

from matchmaker import Client, Unavailable
from tests.builders import solo
from tests.http.serving import body, serving
from tests.monitoring.test_metrics import scrape
from tests.relay import Relay
from tests.servers import free_port
from tests.topologies import Node, eventually

CONFIG = {"queues": {"q": {}}}


@pytest.fixture
def node(needs_server):
    with Node() as started, Client(started.url) as client:
        client.apply(CONFIG)
        yield started


def demote(node):
    node.admin.replicaof("127.0.0.1", free_port())


def fail_a_save(node):
    node.admin.config_set("save", "3600 1")
    shutil.rmtree(node.directory)
    node.admin.bgsave()
    eventually(lambda: node.admin.info()["rdb_last_bgsave_status"] == "err", "the save to fail")


FAULTS = {
    "read_only": (demote, lambda node: node.admin.replicaof("no", "one")),
    "refusing_writes": (fail_a_save, lambda node: node.admin.config_set("save", "")),
    "full": (
        lambda node: node.admin.config_set("maxmemory", 1),
        lambda node: node.admin.config_set("maxmemory", 0),
    ),
    "realm_lost": (lambda node: node.admin.flushall(), lambda node: Client(node.url).apply(CONFIG)),
}


def states(metrics):
    return [labels[0] for (name, *labels), value in metrics.items() if name == "redis_state" and value]


@pytest.mark.parametrize("state", FAULTS)
def test_a_servers_probe_metrics_and_log_tell_of_the_fault_and_of_its_end(node, state, caplog):
    strike, mend = FAULTS[state]
    with serving(node.url) as http:
        assert http.get("/readyz").json() == {"status": "ok"}
        strike(node)
        refused = http.post("/v1/tickets", json=body(solo("ann")))
        assert refused.status_code == (422 if state == "realm_lost" else 503)
        ready = http.get("/readyz")
        assert ready.status_code == http.head("/readyz").status_code == (200 if state == "full" else 503)
        assert ready.json() != {"status": "ok"}
        assert http.head("/healthz").status_code == 200
        metrics = scrape(http)
        assert states(metrics) == [state]
        assert metrics["server_unavailable_total",] == (state != "realm_lost")
        mend(node)
        assert http.get("/readyz").json() == {"status": "ok"}
        assert states(scrape(http)) == ["ok"]
    told = [
        (record.fields["state"], record.levelno) for record in caplog.records if hasattr(record, "fields")
    ]
    assert (state, logging.ERROR) in told
    assert told[-1][0] == "ok"


def test_a_new_realm_is_ready_for_its_first_configuration(redis_url):
    with serving(redis_url) as http:
        assert http.get("/readyz").json() == {"status": "ok"}
        assert states(scrape(http)) == ["ok"]
        assert http.put("/v1/config", json=CONFIG).status_code == 200


def test_a_client_follows_a_failover_behind_one_address(node, open_client):
    with Node() as promoted, Client(promoted.url) as there, Relay(node.port) as name:
        there.apply(CONFIG)
        client = open_client(name.url)
        # Enough calls for a blocking client to open its connection for scripts.
        for _ in range(110):
            client.status()
        demote(node)
        with pytest.raises(Unavailable, match=r"read only.*point its URL at the primary"):
            client.submit(solo("ann"))
        node.admin.replicaof("no", "one")
        client.status()
        name._port = promoted.port
        demote(node)
        assert client.submit(solo("ann")).status == there.get_ticket("ann").status == "waiting"


def test_idle_connections_leave_with_the_one_that_was_refused(node):
    with Node() as promoted, Relay(node.port) as name, Client(name.url) as client:
        connection = client._driver.redis
        pool = connection.connection_pool
        for idle in [pool.get_connection() for _ in range(3)]:
            pool.release(idle)
        name._port = promoted.port
        demote(node)
        connection.set("where", "promoted")
        for idle in [pool.get_connection() for _ in range(3)]:
            idle.send_command("GET", "where")
            assert idle.read_response() == b"promoted"


@pytest.mark.parametrize(("policy", "is_violation"), [("volatile-lru", False), ("allkeys-lru", True)])
def test_only_a_policy_that_can_evict_the_realm_is_a_violation(node, policy, is_violation):
    node.admin.config_set("maxmemory-policy", policy)
    with Client(node.url) as client:
        client.submit_many([solo("ann"), solo("bob"), solo("cy")])
        client.internal.sample()
        audit = client.check()
        assert policy in " ".join(audit.violations if is_violation else audit.warnings)
        assert bool(audit.violations) == is_violation
        node.admin.config_set("maxmemory", 1)
        eventually(lambda: not node.admin.exists("mm:{default}:samples"), "an eviction")
        eventually(lambda: node.admin.exists("mm:{default}:tickets") != is_violation, "the tickets' fate")


def test_a_worker_tells_of_a_lost_realm_in_its_metrics_and_its_log(node):
    port = free_port()
    command = [sys.executable, "-m", "matchmaker", "worker", "--redis", node.url, "--metrics-port", str(port)]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as worker,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http,
    ):
        try:
            lines = map(json.loads, worker.stderr)
            next(line for line in lines if line["event"] == "configured")
            assert states(scrape(http)) == ["ok"]
            node.admin.flushall()
            told = next(line for line in lines if line["event"] == "redis_state")
            assert (told["state"], told["level"]) == ("realm_lost", "error")
            eventually(lambda: states(scrape(http)) == ["realm_lost"], "the metric")
        finally:
            worker.terminate()
