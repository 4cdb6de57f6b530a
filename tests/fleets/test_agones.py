import json
import re
import shutil
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from matchmaker import Client, FleetBusy, Invalid, Match
from matchmaker.fleets.agones import AgonesGameServer, kubernetes
from matchmaker.fleets.agones.kubernetes import AgonesError
from matchmaker.models.matches import TimelineEntry
from tests.builders import settle, solo
from tests.fleets.agones_stand_in import agones_stand_in
from tests.topologies import certificate
from tests.workers.doubles import PATIENCE_SECONDS, eventually

LABELS = '[labels]\n"agones.dev/fleet" = "{queue}"\nregion = "{region}"\n'


def match(match_id="m1", **fields):
    usual = {"queue": "q", "status": "placing", "player_ids": ["Zoë"], "ticket_ids": ["t"], "region": "eu"}
    return Match(id=match_id, **{"created_at": 1, "teams": [], "rated": False, **usual, **fields})


@pytest.fixture(autouse=True)
def _outside_any_cluster(monkeypatch, tmp_path):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    monkeypatch.setattr(kubernetes, "SERVICE_ACCOUNT", tmp_path)


@pytest.fixture
def agones():
    with agones_stand_in() as running:
        for name in ("us-1", "eu-1", "eu-2"):
            running.add(name, {"agones.dev/fleet": "q", "region": name[:2]})
        yield running


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "agones.toml").write_text(text)
        return AgonesGameServer(tmp_path / "agones.toml")

    return from_text


@pytest.fixture
def fleet(agones, load):
    return load(f'api = "{agones.url}"\n{LABELS}')


def annotations(agones, name):
    return agones.servers[name]["metadata"]["annotations"]


def test_a_match_gets_a_server_of_its_queue_and_region_and_is_passed_in_its_metadata(agones, fleet):
    ports = {"game": 7001, "voice": 9000}
    assert fleet.start_match(match()) == {
        "server": "eu-1",
        "address": "192.0.2.1",
        "port": 7001,
        "ports": ports,
    }
    assert Match(**json.loads(annotations(agones, "eu-1")["matchmaker/match"])) == match()
    assert fleet.start_match(match("m2", region=None))["server"] == "us-1"


@pytest.mark.parametrize("fields", [{}, {"match_id": "Zoë's cup/1" * 9, "private": True}])
@pytest.mark.parametrize("cache_lags", [False, True])
def test_a_repeated_start_gets_no_second_server(agones, fleet, cache_lags, fields):
    first, agones.cache_lags = fleet.start_match(match(**fields)), cache_lags
    timeline = [TimelineEntry(at=2, type="attempt_failed")] if cache_lags else []
    assert fleet.start_match(match(**fields, timeline=timeline)) == first
    assert agones.allocated() == ["eu-1"]


def test_a_private_matchs_id_that_is_used_again_gets_a_new_server(fleet):
    servers = [fleet.start_match(match("cup", private=True, created_at=at))["server"] for at in (1, 9000)]
    assert servers == ["eu-1", "eu-2"]


def test_a_backfill_goes_to_its_parents_server_and_its_abort_leaves_that_running(agones, fleet):
    backfill = match("b1", backfill_of="m1")
    with pytest.raises(AgonesError, match="no allocated server has match m1"):
        fleet.start_match(backfill)
    assert fleet.start_match(match()) == fleet.start_match(backfill)
    told = annotations(agones, "eu-1")
    assert (told["matchmaker/match-id"], json.loads(told["matchmaker/backfill"])["id"]) == ("m1", "b1")
    fleet.abort_match(backfill)
    assert agones.allocated() == ["eu-1"]


def test_a_start_that_times_out_and_its_retry_leave_one_server(agones, load):
    agones.batch_of = 2
    with pytest.raises(AgonesError, match="did not answer"):
        load(f'api = "{agones.url}"\ntimeout = 0.2\n{LABELS}').start_match(match())
    retry = match(timeline=[TimelineEntry(at=2, type="attempt_failed")])
    placed = load(f'api = "{agones.url}"\n{LABELS}').start_match(retry)
    assert agones.allocated() == [placed["server"]]


@pytest.mark.parametrize("spare", ["eu-1", "eu-2"])
def test_a_backfill_goes_to_the_server_of_its_parents_assignment_and_releases_a_spare(agones, fleet, spare):
    agones.batch_of = 2
    with ThreadPoolExecutor() as pool:
        (placed,) = [one for one in pool.map(fleet.start_match, [match()] * 2) if one["server"] != spare]
    assert fleet.start_match(match("b1", backfill_of="m1", assignment=placed)) == placed
    assert agones.allocated() == [placed["server"]]
    assert annotations(agones, placed["server"])["matchmaker/backfill-id"] == "b1"


def test_a_backfill_is_started_with_its_parents_assignment(redis_url):
    with Client(redis_url) as client:
        client.apply({"queues": {"q": {"team_size": 2, "backfill": True}}, "delivery": {}})
        client.submit_many([solo(name) for name in "abcd"])
        settle(client)
        parent = client.assign(client.get_ticket("a").match_id, {"server": "eu-2"})
        client.leave(parent.id, "a")
        client.submit(solo("e"))
        settle(client)
        backfill_id = client.get_ticket("e").match_id
        (attempt,) = client.internal.begin_attempts([backfill_id])
        assert attempt.match.assignment == {"server": "eu-2"}
        assert client.get_match(backfill_id).assignment is None


def test_backfills_in_one_batch_all_reach_their_server(agones, fleet):
    placed = fleet.start_match(match())
    backfills = [match(f"b{number}", backfill_of="m1", assignment=placed) for number in range(4)]
    agones.batch_of = 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fleet.start_match, backfills)) == [placed] * 4


@pytest.mark.parametrize(("policy", "address"), [("None", "10.1.0.7"), ("Dynamic", "192.0.2.1")])
def test_a_port_that_is_not_on_the_node_has_the_pods_address(agones, fleet, policy, address):
    for name in "ab":
        labels = {"agones.dev/fleet": "q", "agones.dev/gameserverset": "q-1", "region": "asia"}
        agones.add(name, labels, port_policy=policy)
    assert [fleet.start_match(match(name, region="asia"))["address"] for name in "ab"] == [address] * 2
    assert agones.requests == ["POST", "GET", "POST"]
    retry = match("a", region="asia", timeline=[TimelineEntry(at=2, type="attempt_failed")])
    assert fleet.start_match(retry)["address"] == address


def test_a_fleet_is_named_as_kubernetes_allows(agones, fleet):
    agones.add("big", {"agones.dev/fleet": "ranked-5v5", "region": "EU_west"})
    assert fleet.start_match(match(queue="Ranked_5v5", region="EU_west"))["server"] == "big"


def test_an_abort_deletes_only_a_server_that_the_match_still_has(agones, fleet):
    for match_id in ("m1", "m2"):
        fleet.start_match(match(match_id))
    agones.servers["eu-2"]["status"]["state"] = "Ready"
    for match_id in ("m1", "m1", "m2", "never-started"):
        fleet.abort_match(match(match_id))
    assert sorted(agones.servers) == ["eu-2", "us-1"]


def test_an_abort_spares_a_server_that_moves_on_to_another_match_meanwhile(agones, fleet):
    fleet.start_match(match())
    as_it_was = json.loads(json.dumps(agones.servers["eu-1"]))
    agones.servers["eu-1"]["status"]["state"] = "Ready"
    fleet.start_match(match("m2"))
    agones.next_answers = [(200, {"items": [as_it_was]}, {})]
    with pytest.raises(AgonesError, match="409"):
        fleet.abort_match(match())
    assert agones.allocated() == ["eu-1"]


def test_a_match_too_large_for_an_annotation_is_passed_by_its_id(agones, fleet):
    fleet.start_match(match(player_ids=["é" * 128] * 1_100))
    told = annotations(agones, "eu-1")
    assert (told["matchmaker/match-id"], told["matchmaker/match"]) == ("m1", "")


def test_refusals_say_what_the_cluster_said(agones, fleet):
    with pytest.raises(FleetBusy, match=r"no ready server with agones\.dev/fleet=q, region=asia"):
        fleet.start_match(match(region="asia"))
    agones.next_answers = [
        (201, {"status": {"state": "Contention"}}, {}),
        (403, {"message": "cannot create resource"}, {}),
        (500, "error updating allocated gameserver\n", {}),
        (503, "service unavailable", {}),
        (429, "slow down", {"retry-after": "7"}),
    ]
    for told in ("Contention", "403: cannot create", "500: error updating", "503: service unavailable"):
        with pytest.raises(AgonesError, match=told):
            fleet.start_match(match())
    with pytest.raises(FleetBusy) as busy:
        fleet.start_match(match())
    assert busy.value.retry_after == 7


def test_labels_take_attributes_but_never_text_that_is_no_label(agones, load):
    agones.add("new", {"build": "v1.2"})
    fleet = load(f'api = "{agones.url}"\nlabels = {{ build = "v{{attributes.build}}" }}')
    assert fleet.start_match(match(attributes={"build": "1.2"}))["server"] == "new"
    for attributes, told in [({}, "does not have"), ({"build": "1,region=us"}, "must be up to 63")]:
        with pytest.raises(Invalid, match=told):
            fleet.start_match(match("m2", attributes=attributes))
    assert agones.requests.count("POST") == 1


def test_a_region_may_have_its_own_cluster_which_gets_no_other_clusters_token(agones, load, tmp_path):
    (tmp_path / "token").write_text("top\n")
    agones.token = "top"
    with agones_stand_in() as other:
        other.add("far", {"agones.dev/fleet": "q", "region": "asia", "size": "big"}, namespace="games")
        asia = f'[regions.asia]\napi = "{other.url}"\nnamespace = "games"\nlabels = {{ size = "big" }}'
        fleet = load(f'api = "{agones.url}"\ntoken_file = "{tmp_path}/token"\n{LABELS}{asia}')
        assert [fleet.start_match(match(r, region=r))["server"] for r in ("eu", "asia")] == ["eu-1", "far"]
        with pytest.raises(Invalid, match="no cluster for region eu"):
            load(asia).start_match(match())


@pytest.mark.skipif(not shutil.which("openssl"), reason="no openssl on PATH")
def test_in_a_pod_the_manuals_file_uses_its_service_account_and_follows_the_token(
    load, tmp_path, monkeypatch
):
    cert, key = certificate(tmp_path)
    shutil.copy(cert, tmp_path / "ca.crt")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(cert, key)
    manual = (Path(__file__).parents[2] / "docs/delivery.md").read_text(encoding="utf-8")
    with agones_stand_in(tls) as agones:
        monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(agones.port))
        (tmp_path / "token").write_text("expired")
        fleet = load(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
        for agones.token in ("first", "second"):
            (tmp_path / "token").write_text(agones.token)
            agones.add(agones.token, {"agones.dev/fleet": "q", "region": "eu"}, namespace="games")
            assert fleet.start_match(match(agones.token))["server"] == agones.token
        with pytest.raises(AgonesError, match="CERTIFICATE_VERIFY_FAILED"):
            load(f'api = "{agones.url}"').start_match(match())


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "the file is empty"),
        (LABELS, "needs an `api` URL"),
        ('api = "127.0.0.1"', "api: "),
        ('namespace = "../kube-system"', "namespace: "),
        ('fleet = "duel"', "fleet: unknown key"),
        ('labels = { mode = "{mode}" }', "is no label value; use {queue}"),
        ('labels = { "agones.dev/fleet" = "My_{queue}" }', "is no fleet's name"),
        ('labels = { "my mode" = "a" }', "is no Kubernetes label"),
        ('[labels]\nagones.dev = "duel"', "put quotes around"),
        ('api = "http://127.0.0.1:1"\ntoken_file = "absent"', "token_file absent: cannot be read"),
        ('api = "http://127.0.0.1:1"\nca_file = "absent"', "ca_file absent: cannot be used"),
    ],
)
def test_a_file_that_cannot_work_is_refused_at_the_start(load, text, told):
    with pytest.raises(Invalid, match=re.escape(told)):
        load(text)


def test_a_worker_holds_players_back_while_the_fleet_is_empty_and_frees_a_void_matchs_server(
    agones, fleet, redis_url, tmp_path
):
    client = Client(redis_url)
    client.apply({"queues": {"q": {"max_rtt": 100}}, "delivery": {"abort_unreported": True}})
    command = [sys.executable, "-m", "matchmaker", "worker", "--agones", tmp_path / "agones.toml"]
    with subprocess.Popen(
        command, env={"MATCHMAKER_REDIS_URL": redis_url}, stderr=subprocess.DEVNULL
    ) as worker:
        try:
            client.submit_many([solo(f"p{n}", region="asia") for n in range(12)])
            (shortage,) = eventually(lambda: client.status().waiting_for_game_servers)
            assert shortage.region == "asia"
            client.submit_many([solo(name, region="us") for name in "ab"])
            placed = client.wait("a", PATIENCE_SECONDS)
            assert placed.assignment["server"] == "us-1"
            with agones.lock:
                for n in range(6):
                    agones.add(f"asia-{n}", {"agones.dev/fleet": "q", "region": "asia"})
            client.void(placed.match_id)
            eventually(lambda: client.status().queues[0].human_matches == 7 and "us-1" not in agones.servers)
        finally:
            worker.kill()
    assert agones.allocated() == [f"asia-{n}" for n in range(6)]
