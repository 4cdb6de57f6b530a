"""A worker and the API, as processes: they start before Redis, outlive its restart, and log no password."""

import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from matchmaker import Client
from tests.chaos import game_server
from tests.faults.manual import acl_rules
from tests.servers import free_port
from tests.topologies import Node, eventually


def test_a_worker_and_the_api_find_redis_again_as_a_limited_user(needs_server, tmp_path):
    node = Node(
        "appendonly yes", "user mm on >hunter2 " + " ".join(acl_rules("matchmaker")).replace("\n", "")
    )
    url, port, log = node.url.replace("://", "://mm:hunter2@"), free_port(), tmp_path / "log"
    game_server.set_mood(tmp_path, "well")
    settings = {"MATCHMAKER_REDIS_URL": url, "MATCHMAKER_REALM": "default"}
    settings = os.environ | settings | {game_server.DIRECTORY_VARIABLE: str(tmp_path)}
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=20)

    def submit(name):
        with suppress(httpx.ConnectError):
            ticket = {"id": name, "queue": "q", "players": [{"id": name, "rating": 1500}]}
            return api.post("/v1/tickets", json=ticket)

    def play(*names):
        for name in names:
            assert submit(name).is_success
        eventually(lambda: submit(names[0]).json()["status"] == "matched", "a match to be placed")
        eventually(lambda: not node.admin.keys("rq:job:*"), "its job to end")
        denied = {entry["object"] for entry in node.admin.acl_log()}
        # The libraries do without these.
        assert {name for name in denied if not name.startswith("client|")} == set()

    with api, log.open("w") as output, ExitStack() as stack:
        for command in (
            f"worker --game-server {game_server.__name__} --log-level debug",
            f"serve --port {port}",
        ):
            process = subprocess.Popen(
                [sys.executable, "-m", "matchmaker", *command.split()],
                env=settings,
                cwd=Path(__file__).parents[2],
                stdout=output,
                stderr=output,
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
        assert eventually(lambda: submit("ann"), "the API").status_code == 503
        eventually(lambda: '"unavailable"' in log.read_text(), "the worker to miss Redis")
        stack.enter_context(node)
        Client(url).apply({"queues": {"q": {}}, "delivery": {"mode": "rq"}})
        play("ann", "bob")

        node.process.terminate()
        node.process.wait()
        refusal = submit("cy")
        assert (refusal.status_code, "hunter2" in refusal.text) == (503, False)
        node.start()
        play("cy", "di")
    assert "hunter2" not in log.read_text()
