import re
import shutil

import click
import pytest
import yaml

from matchmaker import Client, Config
from matchmaker.cli.root import main
from tests.builders import solo
from tests.monitoring.programs import DEPLOY, ROOT
from tests.topologies import Node

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
MANIFESTS = [doc for path in DEPLOY.glob("kubernetes/*.yaml") for doc in yaml.safe_load_all(path.read_text())]
PODS = [doc["spec"]["template"]["spec"] for doc in MANIFESTS if "template" in doc["spec"]]
COMMANDS = [COMPOSE["services"][name]["command"] for name in ("apply", "worker", "api")] + [
    box["args"] for pod in PODS for box in pod["containers"] if box["image"] == "redis-matchmaker"
]


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_the_command_accepts_each_containers_arguments(words):
    name, *arguments = words
    command = main.get_command(click.Context(main), name)
    assert set(arguments) & set(map(str, command.make_context(name, list(arguments)).params.values()))


def variables_read():
    commands = [main.get_command(click.Context(main), name) for name in ("worker", "serve")]
    known = {option.envvar for command in commands for option in command.params if option.envvar}
    for path in (ROOT / "matchmaker").rglob("*.py"):
        known |= set(re.findall(r'"(MATCHMAKER_\w+)"', path.read_text()))
    return known


def test_compose_passes_on_each_variable_that_the_program_reads_and_no_other():
    given = {name for service in COMPOSE["services"].values() for name in service.get("environment", {})}
    # The worker's command line gives that one.
    assert {name for name in given if name.startswith("MATCHMAKER_")} == variables_read() - {
        "MATCHMAKER_ALIVE_FILE"
    }
    for name in ("api", "worker"):
        assert "MATCHMAKER_SECRET" in COMPOSE["services"][name]["environment"]


def test_every_variable_that_a_pod_is_given_is_one_that_the_program_reads():
    given = {entry["name"] for pod in PODS for box in pod["containers"] for entry in box["env"]}
    assert {name for name in given if name.startswith("MATCHMAKER_")} <= variables_read()


def test_composes_own_redis_and_postgres_can_be_dropped():
    needed = {name for service in COMPOSE["services"].values() for name in service.get("depends_on", ())}
    assert not needed & {"redis", "postgres"}


def test_compose_publishes_on_loopback_only_holds_no_secret_and_mounts_files_that_exist():
    for service in COMPOSE["services"].values():
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
        for name, value in service.get("environment", {}).items():
            assert value is None or not name.endswith(("KEY", "SECRET", "PASSWORD"))
        for path in re.findall(r"\./deploy/[\w./]+", " ".join(service.get("volumes", []))):
            assert (ROOT / path).exists()


def test_every_pod_is_unprivileged_and_limited_and_every_lasting_one_is_probed():
    assert len(PODS) == 5
    for pod in PODS:
        assert pod["securityContext"]["runAsNonRoot"]
        for box in pod["containers"]:
            assert set(box["resources"]["limits"]) == {"cpu", "memory"}
            assert "livenessProbe" in box or pod["restartPolicy"] == "Never"


def test_a_server_with_the_shipped_settings_passes_the_audit_and_survives_a_kill(needs_server, tmp_path):
    settings = shutil.copy(DEPLOY / "redis.conf", tmp_path)
    with Node(f"include {settings}") as server, Client(server.url) as client:
        client.apply(Config.load(DEPLOY / "matchmaker.toml"))
        client.submit(solo("ann", queue="duel"))
        client.internal.check_in("worker")
        audit = client.check()
        assert audit.violations + audit.warnings == []
        server.kill()
        server.start()
        assert client.get_ticket("ann").status == "waiting"


def test_compose_gives_every_service_the_users_redis_and_else_its_own():
    named = re.findall(r"[^'\s]*redis://[^'\s]*", str(COMPOSE["services"]))
    assert len(named) >= 5
    assert set(named) == {"${MATCHMAKER_REDIS_URL:-redis://redis:6379/0}"}
