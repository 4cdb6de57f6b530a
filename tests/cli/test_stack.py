import json
import os
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import redis

from matchmaker import Client
from matchmaker.cli.devstack.stack import free_port
from tests.builders import solo
from tests.workers.doubles import PATIENCE_SECONDS, eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds a command's processes in /proc")


@contextmanager
def started(directory, *arguments, **environment):
    """The command, with `directory` as its own and its children's, which must all be gone afterwards."""
    environment = {"PATH": os.environ["PATH"], "TMPDIR": str(directory), **environment}
    command = [sys.executable, "-m", "matchmaker", "--json", *arguments]
    with subprocess.Popen(command, cwd=directory, env=environment, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()
    eventually(lambda: not running_in(directory))
    assert list(directory.glob("matchmaker-*")) == []


def running_in(directory):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if link.readlink().is_relative_to(directory):
                found.append(link.parent.name)
    return found


def test_the_demo_needs_no_redis_server_and_never_touches_the_users(tmp_path, redis_url):
    with started(tmp_path, "demo", PATH="", MATCHMAKER_REDIS_URL=redis_url) as demo:
        *matches, summary = map(json.loads, demo.stdout)
        assert (demo.wait(), running_in(tmp_path)) == (0, [])
    assert summary["redis"].startswith("fakeredis")
    assert len({name for match in matches for name in match["player_ids"]}) == summary["players"]
    assert redis.Redis.from_url(redis_url).keys() == []


@pytest.mark.usefixtures("needs_server")
def test_up_assigns_tickets_serves_http_and_leaves_nothing_even_when_killed(tmp_path):
    with started(tmp_path, "up", "--port", "0", "--redis-port", "0") as up:
        stack = json.loads(up.stdout.readline())
        client = Client(stack["redis"])
        assert client.status().events == 1, "it invents no traffic"
        client.submit_many([solo(name, None, "duel") for name in "ab"])
        assert client.wait("a", PATIENCE_SECONDS).assignment["server"] == "stand-in"
        with urllib.request.urlopen(f"{stack['http']}/metrics") as reply:
            assert b"duel" in reply.read()
        assert len(running_in(tmp_path)) > 4


def test_up_in_a_configured_realm_keeps_its_configuration_and_takes_none_of_its_matches(tmp_path, redis_url):
    client = Client(redis_url)
    client.apply({"queues": {"q": {}}, "delivery": {"mode": "direct"}})
    client.submit_many([solo("a"), solo("b")])
    with started(tmp_path, "up", "--port", "0", "--redis", redis_url) as up:
        assert json.loads(up.stdout.readline())["queues"] == ["q"]
        up.send_signal(signal.SIGTERM)
        assert (up.wait(), running_in(tmp_path)) == (0, [])
    assert client.get_ticket("a").status == "placing"


def test_up_prints_the_name_of_its_game_server(tmp_path):
    (tmp_path / "fleet.py").write_text("class Fleet:\n    def start_match(self, match): ...\n")
    command = [sys.executable, "-m", "matchmaker", "up", "--port", "0", "--redis-port", "0"]
    options = {"cwd": tmp_path, "env": {"PATH": os.environ["PATH"]}, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--game-server", "fleet:Fleet"], **options) as up:
        try:
            assert next(line for line in up.stdout if "Game server" in line).split()[-1] == "fleet:Fleet"
        finally:
            up.terminate()


def test_up_refuses_to_replace_a_configuration(client, run):
    Path("other.toml").write_text("[queues.other]\n")
    assert "matchmaker apply other.toml" in run("up --port 0 --config other.toml", 1).stderr
    assert [*client.get_config().queues] == ["q"]


def test_the_usual_port_is_taken_only_when_it_is_free():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        usual = holder.getsockname()[1]
        assert free_port(usual) != usual
    assert free_port(usual) == usual
