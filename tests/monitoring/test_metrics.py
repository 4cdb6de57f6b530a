import subprocess

from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from matchmaker import Client
from matchmaker.cli import main
from matchmaker.http.keys import Role
from matchmaker.http.metrics import MOST_NAMED_GROUPS, OTHER_GROUPS
from tests.builders import settle, solo
from tests.http.serving import serving
from tests.monitoring.programs import ROOT, program
from tests.servers import Server
from tests.store.test_target_wait import DEAR_PING, far_apart
from tests.topologies import frozen


def scrape(http):
    """Each value by its name and its labels' values, without the prefix and the realm."""
    return {
        (name.removeprefix("matchmaker_"), *[v for k, v in sorted(labels.items()) if k != "realm"]): value
        for family in text_string_to_metric_families(http.get("/metrics").raise_for_status().text)
        for name, labels, value, *_ in family.samples
    }


def configured(url, clock=None, **queue):
    client = Client(url, clock=clock)
    client.apply({"queues": {"q": queue}})
    return client


def test_every_server_reports_what_happened_anywhere_in_the_realm(redis_url, clock):
    client = configured(redis_url, clock, window=10, bots_after=4, ticket_ttl=5)
    client.submit_many([solo("ann", 100), solo("lone", 500, allow_bots=True), solo("late", 900)])
    clock.advance(3)
    client.submit_many([solo("bob", 107), solo("cy", 2000), solo("cy", id="again")])
    for _ in range(2):
        clock.advance(1.5)
        settle(client)
    client.internal.check_in("worker")
    clock.advance(1)
    with serving(redis_url, clock=clock) as first, serving(redis_url, clock=clock) as second:
        found = scrape(first)
        assert scrape(second) == found
    expected = {
        ("redis_up",): 1,
        ("tickets_waiting", "q"): 1,
        ("oldest_wait_seconds", "q"): 4,
        ("matches_total", "human", "q"): 1,
        ("matches_total", "bot", "q"): 1,
        ("tickets_expired_total", "q"): 1,
        ("wait_seconds_bucket", "human", "2.0", "q"): 1,
        ("wait_seconds_bucket", "human", "5.0", "q"): 2,
        ("wait_seconds_sum", "human", "q"): 3,
        ("wait_seconds_sum", "bot", "q"): 4.5,
        ("spread_points_bucket", "5.0", "q"): 0,
        ("spread_points_bucket", "10.0", "q"): 1,
        ("refusals_total", "already_queued"): 1,
        ("refusals_total", "unavailable"): 0,
        ("workers",): 1,
        ("last_tick_age_seconds",): 1,
    }
    assert {key: found.get(key) for key in expected} == expected


def test_no_label_grows_with_players_pools_or_consumer_groups(redis_url):
    client = configured(redis_url, split_by=["version"])
    with serving(redis_url) as http:
        before, seen = set(scrape(http)), set()
        for wave in range(3):
            groups = [f'wave {wave} "{n}"\\' for n in range(MOST_NAMED_GROUPS)]
            for group in groups:
                client.submit(solo(group, attributes={"version": group}))
                client.consume(group, "reader")
            seen |= set(scrape(http))
            for group in groups:
                client.drop_group(group)
    assert {name for name, *_ in seen - before} == {"consumer_lag", "consumer_pending"}
    labels = {group for _, group in seen - before}
    assert (len(labels), OTHER_GROUPS in labels) == (MOST_NAMED_GROUPS + 1, True)


def test_while_redis_hangs_or_is_gone_only_that_is_reported(needs_server, monkeypatch):
    with Server() as server, serving(server.url) as http:
        configured(server.url).submit(solo("ann"))
        with frozen(server.process), monkeypatch.context() as patch:
            patch.setattr("matchmaker.http.metrics._READ_WITHIN_SECONDS", 0.1)
            assert scrape(http) == {("redis_up",): 0}
        assert scrape(http)["tickets_waiting", "q"] == 1
        server.kill()
        assert scrape(http) == {("redis_up",): 0}


def test_data_needs_a_key_that_may_read_and_files_need_none(redis_url):
    with serving(redis_url, {Role.READ_ONLY: "reader", Role.GAME_SERVER: "game"}) as http:
        for path in ("/metrics", "/dashboard/overview"):
            keys = [{}, {"Authorization": "Bearer game"}, {"Authorization": "Bearer reader"}]
            assert [http.get(path, headers=key).status_code for key in keys] == [401, 403, 200]
        paths = ["/", "/static/main.js", "/static/..%2Fkeys.py"]
        assert [http.get(path).status_code for path in paths] == [200, 200, 404]


def test_visitors_and_a_targets_scale_are_in_the_metrics_and_the_commands(redis_url, clock):
    client = Client(redis_url, clock=clock)
    client.apply({"queues": {"q": DEAR_PING, "other": {"window": 0}}})
    far_apart(clock, client, seconds=45)
    client.submit(solo("guest", -9_000, also=["other"]))
    with serving(redis_url, clock=clock) as http:
        found = scrape(http)
    assert (found["tickets_visiting", "q"], found["tickets_visiting", "other"]) == (0, 1)
    assert (found["window_scale", "q"], found.get(("window_scale", "other"))) == (2, None)
    status, top = (
        CliRunner().invoke(main, ["--redis", redis_url, name]).stdout for name in ("status", "top")
    )
    assert "q: patience is scaled by 2, for a p90 wait of 5 s.\nother: other queues' tickets" in status
    assert "q (patience x2)" in top


def test_every_metric_is_well_formed_and_documented(redis_url):
    configured(redis_url)
    with serving(redis_url) as http:
        text = http.get("/metrics").text
    subprocess.run([program("promtool"), "check", "metrics"], input=text, text=True, check=True)
    manual = (ROOT / "docs/monitoring.md").read_text()
    names = [line.split()[2] for line in text.splitlines() if line.startswith("# TYPE")]
    assert names
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_each_named_rule_is_counted_under_its_own_name(redis_url, clock):
    rules = {"one voice": {"kind": "share", "attribute": "language", "weight": 40}}
    client = configured(redis_url, clock, rules=rules)
    client.submit_many([solo(name, attributes={"language": name}) for name in ("de", "en")])
    settle(client)
    with serving(redis_url, clock=clock) as http:
        values = scrape(http)
    assert [values["rule_exceptions_total", how, "q", "one voice"] for how in ("broken", "relaxed")] == [1, 0]
    assert values["searches_unfinished_total", "q"] == 0
