import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
import redis
from click.testing import CliRunner

from matchmaker import Client, Invalid
from matchmaker.cli import main
from matchmaker.http.keys import VARIABLES, Keys
from matchmaker.http.refusals import Refusals
from matchmaker.http.server import listen
from tests.builders import solo
from tests.http.serving import CONFIG, body, named, serving
from tests.servers import Server

EXAMPLE = Path(__file__).parents[2] / "examples" / "duel.mjs"


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in (*VARIABLES.values(), "MATCHMAKER_REDIS_URL", "MATCHMAKER_REALM"):
        monkeypatch.delenv(name, raising=False)


@contextmanager
def command(*arguments):
    """The process, and its first line."""
    line = [sys.executable, "-m", "matchmaker", "--json", *arguments]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, json.loads(process.stdout.readline() or pytest.fail(process.stderr.read()))
        finally:
            process.terminate()


def test_sigterm_ends_open_streams_and_waits_and_exits_quietly(redis_url):
    with Client(redis_url) as client:
        client.apply(CONFIG)
        client.submit(solo("ann"))
    with (
        command("serve", "--redis", redis_url, "--port", "0") as (process, told),
        httpx.Client(base_url=told["url"], timeout=30, trust_env=False) as http,
        http.stream("GET", "/v1/events") as stream,
        redis.Redis.from_url(redis_url) as connection,
        ThreadPoolExecutor() as threads,
    ):
        waiting = threads.submit(http.get, "/v1/tickets/ann/wait?timeout=60")
        while not connection.pubsub_channels() and not waiting.done():
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert list(named(stream)) == []
        assert waiting.result().json()["status"] == "waiting"
        assert (process.wait(20), process.stderr.read()) == (0, "")


def test_it_stops_although_a_call_to_redis_loses_a_cancel(redis_url, monkeypatch):
    cancelled_again = []

    async def run(self):
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        try:
            await asyncio.sleep(10)
        except asyncio.CancelledError:
            cancelled_again.append(True)

    monkeypatch.setattr(Refusals, "run", run)
    with serving(redis_url):
        pass
    assert cancelled_again


def test_it_starts_without_redis_and_listeners_outlast_an_outage(needs_server):
    with Server("--appendonly", "yes", "--appendfsync", "always") as store:
        store.kill()
        with serving(store.url) as api:
            assert api.get("/readyz").status_code == 503
            refusal = api.post("/v1/tickets", json=body(solo("ann")))
            assert (refusal.status_code, refusal.json()["code"]) == (503, "unavailable")
            store.start()
            assert api.get("/readyz").status_code == 200
            api.put("/v1/config", json=CONFIG).raise_for_status()
            while not (refusals := api.get("/v1/status").json()["refusals"]):
                time.sleep(0.05)
            assert refusals == {"unavailable": 1}
            with api.stream("GET", "/v1/events") as stream:
                store.kill()
                assert api.get("/v1/events").status_code == 503
                store.start()
                api.post("/v1/tickets", json=body(solo("ann"))).raise_for_status()
                assert next(named(stream))["event"] == "ticket.waiting"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "games.example"])
def test_another_address_than_loopback_needs_a_key(host, monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda *args, **options: pytest.fail("it tried to listen"))
    with pytest.raises(Invalid, match="MATCHMAKER_API_KEY"):
        listen(host, 0, Keys())


def test_a_port_in_use_or_a_missing_extra_is_one_line(redis_url, monkeypatch):
    with listen("127.0.0.1", 0, Keys()) as taken:
        arguments = ["serve", "--redis", redis_url, "--port", str(taken.getsockname()[1])]
        in_use = CliRunner().invoke(main, arguments)
        monkeypatch.delitem(sys.modules, "matchmaker.http.app")
        monkeypatch.setitem(sys.modules, "fastapi", None)
        no_extra = CliRunner().invoke(main, arguments)
    for result, told in ((in_use, "--port"), (no_extra, "redis-matchmaker[http]")):
        (line,) = result.stderr.splitlines()
        assert result.exit_code == 1
        assert told in line


def test_the_node_example_plays_a_match_against_up(needs_server):
    if not shutil.which("node"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no node on PATH")
    with command("up", "--port", "0", "--redis-port", "0") as (_, told):
        run = subprocess.run(["node", EXAMPLE, told["http"]], capture_output=True, text=True)
        assert (run.returncode, run.stderr) == (0, "")
        assert run.stdout.count("plays at {") == 2
        with Client(told["redis"]) as client:
            assert [row.rating for row in client.leaderboard("ranked")] == [1516, 1484]
