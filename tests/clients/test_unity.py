"""The Unity package, built with dotnet and played over a bad network against a server that is killed."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from urllib.parse import quote, unquote

import httpx
import pytest

import matchmaker
from matchmaker import Client
from tests.builders import settle, solo
from tests.clients.bad_network import BadNetwork
from tests.lobbies.builders import gather
from tests.monitoring.programs import ROOT, program

PACKAGE = ROOT / "clients/unity"
QUEUES = {
    "duel": {"accept_within": 120},
    "coop": {"teams": 1, "team_size": 2, "accept_within": 120},
    "brief": {"heartbeat_ttl": 4},
}


class Backend:
    """What Game.cs asks for, by name."""

    def __init__(self, client, redis_url):
        self.client = client
        self.tokens = 0
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self._command = [
            sys.executable,
            "-m",
            "matchmaker",
            "serve",
            "--port",
            str(port),
            "--redis",
            redis_url,
        ]

    def start(self):
        self._server = subprocess.Popen(self._command, env=os.environ | {"MATCHMAKER_API_KEY": "key"})
        while self._server.poll() is None:
            with suppress(httpx.TransportError):
                httpx.get(f"{self.url}/healthz", trust_env=False)
                return settle(self.client)
            time.sleep(0.05)
        raise AssertionError("the server did not start")

    def kill(self):
        self._server.kill()
        self._server.wait()

    close = kill

    def submit(self, name, queue):
        return self.client.submit(solo(name, queue=queue)).id

    def gather(self, *names):
        return gather(self.client, *names, ready=False).id

    def ticket_token(self, ticket_id, name):
        self.tokens += 1
        return self.client.issue_token(ticket_id, name, ttl=3).token

    def lobby_token(self, lobby_id, name):
        # A member who was removed gets no new one, so theirs must last.
        ttl = 3 if name not in ("bob", "cy") else 900
        self.tokens += 1
        return self.client.issue_lobby_token(lobby_id, name, ttl=ttl, queues=["coop", "duel"]).token

    def assign(self, match_id):
        own = dict.fromkeys(self.client.get_match(match_id).player_ids, "a\nb\x01 ")
        maps = ["dust", 1.5, True, None, {"a b": []}]
        self.client.assign(match_id, {"host": "game-1", "port": 7777, "maps": maps, "per_player": own})

    def report(self, match_id):
        self.client.report(match_id, [1])


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    dotnet, built = program("dotnet"), tmp_path_factory.mktemp("unity")
    options = ["--disable-build-servers", "--artifacts-path", built, "-o", built / "out", "-clp:ErrorsOnly"]
    done = subprocess.run(
        [dotnet, "build", ROOT / "tests/clients/unity/game", *options], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return [dotnet, built / "out/Game.dll"]


@pytest.mark.parametrize(("scene", "players"), [("duel", 2), ("lobby", 3), ("endings", 2)])
def test_a_game_plays_through_restarts_cut_replies_and_expired_tokens(game, redis_url, scene, players):
    with ExitStack() as stack:
        client = stack.enter_context(Client(redis_url))
        client.apply({"queues": QUEUES})
        backend = stack.enter_context(closing(Backend(client, redis_url)))
        backend.start()
        network = stack.enter_context(BadNetwork(backend.url))
        backend.stall = lambda: setattr(network, "stalls", True)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = stack.enter_context(subprocess.Popen([*game, network.url, scene], **pipes))
        stack.callback(process.kill)
        for line in process.stdout:
            name, *arguments = map(unquote, line.split())
            print(quote(getattr(backend, name)(*arguments) or ""), file=process.stdin, flush=True)
        assert process.wait() == 0
        assert len(network.spoilt) >= 3
        assert backend.tokens >= players + (scene == "endings")
        assert client.check().violations == []


def test_the_package_is_in_unitys_layout():
    """Unity passes over a file that has no .meta, in a package from Git or a registry."""
    assets = {path for path in PACKAGE.rglob("*") if path.suffix != ".meta"}
    metas = {path.with_suffix(""): path.read_text() for path in PACKAGE.rglob("*.meta")}
    assert metas.keys() == assets
    assert len({re.search(r"guid: (\w{32})\n", text)[1] for text in metas.values()}) == len(assets)
    assert json.loads((PACKAGE / "package.json").read_text())["version"] == matchmaker.__version__
