"""Every form of URL, over TLS, as a user with only the ACL rules that the manual gives."""

import os
import re
import shutil
import traceback
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from matchmaker.errors import Unavailable
from tests.builders import settle, solo
from tests.faults.manual import acl_rules
from tests.topologies import ClusterGroup, SentinelGroup, certificate, eventually

PASSWORD = "s3cret/@?#&word"
CONFIG = {"ratings": {"r": {}}, "queues": {"q": {"window": 10, "rating": "r"}, "teams": {"team_size": 2}}}


def rules(user):
    return acl_rules(user)[0].split()


@pytest.fixture(scope="module")
def tls(needs_server, tmp_path_factory):
    if not shutil.which("openssl"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no openssl on PATH")
    return certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def groups(tls):
    with SentinelGroup(tls=tls) as sentinels, ClusterGroup(tls=tls) as cluster:
        for node in (*sentinels.nodes, *cluster.nodes):
            node.admin.execute_command("ACL", "SETUSER", "mm", "on", f">{PASSWORD}", *rules("matchmaker"))
        sentinels.sentinel.admin.execute_command(
            "ACL", "SETUSER", "mm", "on", f">{PASSWORD}2", *rules("finder")
        )
        yield sentinels, cluster


@pytest.fixture(params=["server", "sentinel", "cluster"])
def url(request, groups, tls):
    sentinels, cluster = groups
    password = quote(PASSWORD, safe="")
    plain = {
        "server": f"rediss://{sentinels.primary.address}",
        "sentinel": sentinels.url,
        "cluster": cluster.url,
    }
    url = plain[request.param].replace("://", f"://mm:{password}@") + f"?ssl_ca_certs={tls[0]}"
    if request.param == "sentinel":
        url += f"&sentinel_username=mm&sentinel_password={password}2&replicas=1"
    return url


def test_a_match_is_played_from_submit_to_retention(url, open_client, groups, clock):
    realm = uuid.uuid4().hex
    client = open_client(url, realm, clock)
    client.apply(CONFIG)
    client.import_ratings("r", [{"player_id": "cy", "rating": 900}])
    client.submit(solo("ann"))
    newest = client.read_events()[-1].id
    client.acknowledge("g", [event.id for event in client.consume("g", "c")])
    nodes = [*groups[0].nodes, *groups[1].nodes]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.wait, "ann", 20)
        eventually(lambda: any(node.admin.pubsub_channels(f"*{realm}*") for node in nodes), "a subscription")
        reading = pool.submit(client.read_events, newest, block=2)
        consuming = pool.submit(client.consume, "g", "c", block=2)
        eventually(
            lambda: sum(node.admin.info()["blocked_clients"] for node in nodes) >= 2, "two blocked reads"
        )
        match_id = client.submit(solo("bob")).match_id
        # Less than the wait's own time-out, so it was woken.
        assert waiting.result(timeout=15).match_id == match_id
        assert reading.result()
        assert consuming.result()

    client.report(match_id, [1, 2])
    client.invalidate(match_id, by="mod", reason="test")
    client.submit_many([solo(f"p{n}", queue="teams", connection_id="c") for n in range(5)])
    settle(client)
    assert client.explain("p4").status == "waiting"
    assert [state.id for state in client.drop_connection("c")] == ["p4"]
    assert len(client.leaderboard("r")) == 3
    assert [entry.action for entry in client.audit_trail()] == ["import_ratings", "invalidate"]
    assert client.list_matches()
    assert client.erase_rating("r", "cy")
    assert client.drop_group("g")
    audit = client.check()
    assert (audit.tickets, audit.violations) == (7, [])
    assert any("appendonly" in warning for warning in audit.warnings)
    clock.advance(100_000)
    settle(client)
    assert client.check().tickets == 0
    denied = [entry for node in nodes for entry in node.admin.acl_log() if entry["reason"] != "auth"]
    assert [entry["object"] for entry in denied if not entry["object"].startswith("client|")] == []


@pytest.mark.parametrize("url", ["sentinel", "cluster"], indirect=True)
def test_more_callers_than_connections_wait_their_turn(url, open_client):
    client = open_client(url + "&max_connections=2", uuid.uuid4().hex)
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(lambda _: client.read_events(block=0.02), range(12))) == [[]] * 12


@pytest.mark.parametrize(
    ("url", "which"),
    [*[(kind, "mm:s3cret") for kind in ("server", "sentinel", "cluster")], ("sentinel", "password=s3cret")],
    indirect=["url"],
)
def test_a_wrong_password_is_refused_and_never_shown(url, open_client, caplog, which):
    caplog.set_level("DEBUG")
    with pytest.raises(Unavailable, match="password") as refusal:
        open_client(url.replace(which, which + "s")).status()
    assert "s3cret" not in "".join(traceback.format_exception(refusal.value)) + caplog.text
    assert len(str(refusal.value)) < 300


def test_a_certificate_that_is_not_trusted_is_refused(url, open_client):
    with pytest.raises(Unavailable, match="certificate verify failed"):
        open_client(re.sub(r"ssl_ca_certs=[^&]*", "db=0", url)).status()
