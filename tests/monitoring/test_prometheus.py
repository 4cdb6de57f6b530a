"""The shipped configuration, alerts and Grafana queries, on a real Prometheus that scrapes two servers."""

import json
import re
import subprocess
from contextlib import ExitStack, suppress

import httpx
import pytest
import yaml

from matchmaker import Client
from matchmaker.http.keys import Role
from tests.builders import settle, solo
from tests.http.serving import serving
from tests.monitoring.programs import DEPLOY, ROOT, alerts, program, running
from tests.servers import Server, free_port
from tests.topologies import eventually

GRAFANA = json.loads((DEPLOY / "grafana/dashboards/matchmaker.json").read_text())
VARIABLES = {"$realm": "default", "$queue": ".*", "$__rate_interval": "1m"}
SELECTOR = re.compile(r"\b(?:matchmaker_\w+|redis_\w+|up\b)(?:\{[^}]*\})?")


def local_configuration(directory, targets):
    """The shipped file, with our addresses and a faster pace."""
    settings = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    settings["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
    settings["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in settings["rule_files"]]
    (directory / "key").write_text("reader")
    settings["scrape_configs"][0]["authorization"]["credentials_file"] = str(directory / "key")
    for job in settings["scrape_configs"]:
        job.pop("dns_sd_configs", None)
        job["static_configs"] = [{"targets": targets.get(job["job_name"], [])}]
    (directory / "prometheus.yml").write_text(yaml.safe_dump(settings))
    return directory / "prometheus.yml"


def values(prometheus, query):
    for variable, value in VARIABLES.items():
        query = query.replace(variable, value)
    answer = prometheus.get("query", params={"query": query}).raise_for_status().json()
    return [float(series["value"][1]) for series in answer["data"]["result"] if series["value"][1] != "NaN"]


@pytest.fixture(scope="module")
def prometheus(needs_server, tmp_path_factory):
    binary, exporter = program("prometheus"), program("redis_exporter", "prometheus-redis-exporter")
    directory, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    with ExitStack() as stack:
        url = stack.enter_context(Server("--appendonly", "yes", "--maxmemory", "100mb")).url
        client = stack.enter_context(Client(url, history=f"sqlite:///{directory}/history.db"))
        client.apply({"queues": {"q": {"window": 10}}})
        client.submit_many([solo(f"p{n}", n * 100) for n in range(5)])
        eventually(lambda: client.tick() is not None and client.status().history, "the history")
        client.consume("billing", "reader")
        settle(client)
        servers = [stack.enter_context(serving(url, {Role.READ_ONLY: "reader"})) for _ in range(2)]
        targets = {
            "matchmaker": [http.base_url.netloc.decode() for http in servers],
            "redis": [f"127.0.0.1:{free_port()}"],
        }
        stack.enter_context(running(exporter, "-redis.addr", url, "-web.listen-address", *targets["redis"]))
        options = {
            "config.file": local_configuration(directory, targets),
            "storage.tsdb.path": directory / "data",
            "web.listen-address": address,
        }
        stack.enter_context(running(binary, *[f"--{name}={value}" for name, value in options.items()]))
        api = stack.enter_context(httpx.Client(base_url=f"http://{address}/api/v1/", trust_env=False))

        def holds(query, expected):
            with suppress(httpx.HTTPError):
                return values(api, query) == expected

        eventually(lambda: holds("count(count_over_time((up == 1)[1m:1s]) > 1)", [3]), "scrapes", 60)
        client.submit_many([solo("ann", 1000), solo("bob", 1004)])
        eventually(lambda: holds('matchmaker_matches_total{kind="human"}', [1, 1]), "the match")
        yield api


def test_every_grafana_query_has_data_and_counts_the_realm_once(prometheus):
    found = {
        (panel["title"], target["refId"]): values(prometheus, target["expr"])
        for panel in GRAFANA["panels"]
        for target in panel["targets"]
    }
    assert [panel for panel, data in found.items() if not data] == []
    assert (found["Tickets waiting", "A"], found["Live matches", "A"]) == ([5], [1])
    for variable in GRAFANA["templating"]["list"][1:]:
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        assert values(prometheus, f"count(count by ({label}) ({selector}))") == [1]


def test_every_alert_reads_series_that_exist_and_only_the_true_one_is_raised(prometheus):
    selectors = {found for rule in alerts() for found in SELECTOR.findall(rule["expr"])}
    assert len(selectors) > len(alerts())
    assert [selector for selector in selectors if not values(prometheus, selector)] == []
    # A loaded machine can miss a scrape, so this waits for one that it did not.
    expected = {"MatchmakerNoWorkers"}
    eventually(lambda: {r["alert"] for r in alerts() if values(prometheus, r["expr"])} == expected, "alerts")
    groups = prometheus.get("rules").json()["data"]["groups"]
    assert [rule["health"] for group in groups for rule in group["rules"]] == ["ok"] * len(alerts())


def test_every_alert_passes_its_unit_test_and_has_a_runbook_entry():
    cases = DEPLOY / "prometheus/alerts_test.yml"
    subprocess.run([program("promtool"), "test", "rules", cases], check=True)
    manual = (ROOT / "docs/monitoring.md").read_text()
    for rule in alerts():
        assert f'alertname="{rule["alert"]}"' in cases.read_text()
        assert f"\n### {rule['alert']}\n" in manual
        assert rule["annotations"]["runbook"] == f"docs/monitoring.md#{rule['alert'].lower()}"
