"""A player's past and its moderation, over HTTP and from the command, with real workers."""

import json
import shlex
import subprocess
import sys
import time
from urllib.parse import quote

import pytest
from click.testing import CliRunner

from matchmaker import Client
from matchmaker.cli import main
from tests.builders import settle
from tests.history.losing import go_back
from tests.history.playing import CONFIG, outlive_retention, play, sql, start
from tests.http.serving import serving


@pytest.fixture
def history(tmp_path, monkeypatch):
    url = f"sqlite:///{tmp_path}/history.db"
    monkeypatch.setenv("MATCHMAKER_HISTORY_URL", url)
    return url


def test_over_http(client, clock, redis_url):
    name, why = "a/b", {"by": "mod", "reason": "aimbot"}
    first, second = play(client, clock, name, "bob"), play(client, clock, name, "bob")
    outlive_retention(client, clock)
    client.leave(start(client, name, "cy").id, name)
    player = f"/v1/players/{quote(name, safe='')}"
    with serving(redis_url, clock=clock) as api:
        assert [m["id"] for m in api.get(f"{player}/matches", params={"before": second.id}).json()] == [
            first.id
        ]
        assert api.get(f"/v1/matches/{first.id}").json()["result"]["ranks"] == first.result.ranks
        points = api.get("/v1/boards/elo/ratings/bob/history", params={"before": second.ended_at}).json()
        assert [point["rating"] for point in points] == [1484]
        assert api.get(f"{player}/matches?limt=1").status_code == 422

        refused = api.post("/v1/tickets", json={"queue": "elo", "players": [{"id": name}]})
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "60")
        assert refused.json().items() >= {"code": "locked_out", "player_id": name}.items()
        assert api.get(player).json()["locked_until"] == clock.now + 60
        assert api.post(f"{player}/pardon", json=why).json() == {"pardoned": True}

        since = why | {"since": int(second.ended_at)}
        assert api.post(f"{player}/invalidate", json=since).json()["match_ids"] == [second.id]
        assert len(api.get(f"{player}/export").json()["matches"]) == 3
        assert api.delete(player).json()["boards"] == ["elo"]
        assert api.get(f"{player}/matches").json() == []
        assert "matchmaker_history_unarchived" in api.get("/metrics").text
        assert api.post("/v1/history/detach").status_code == 204


def test_from_the_command(client, clock, redis_url):
    def run(line, code=0):
        result = CliRunner().invoke(main, ["--redis", redis_url, *shlex.split(line)], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return " ".join(result.output.split())

    clock.now = time.time() - 10
    match = play(client, clock, "ann", "bob")
    client.leave(start(client, "ann", "cy").id, "ann")
    settle(client)
    assert "won 1516.0 (+16.0)" in run("player history ann")
    assert f"1484.0 (-16.0) result {match.id}" in run("player ratings bob elo")
    assert "no board 'eol'" in run("player ratings bob eol", 1)
    assert "MATCHMAKER_HISTORY_URL" in run("player history ann --history ''", 1)
    assert "leave 1 Locked out until" in run("player show ann")
    assert "is pardoned" in run("player pardon ann --by mod --reason appeal")
    invalidate = "player invalidate ann --by mod --reason aimbot --since 2020-01-01"
    assert "ann -16.0 -100 elo bob +16.0 -25 Would take back 1 result" in run(f"{invalidate} --dry-run")
    assert "Took back 1 result" in run(invalidate)
    assert json.loads(run("player export ann"))["ratings"]["elo"]["rating"] == 1500
    assert "1 rating, 2 matches" in run("player erase ann")
    assert "erase_player" in run("match audit")
    assert "History" in run("status")
    assert "is detached" in run("history detach")


def test_workers_that_start_together_and_are_killed_archive_each_match_once(postgres, redis_url):
    url, count = postgres.new_database(), 1_500
    client = Client(redis_url, history="")
    client.apply(CONFIG | {"retention": 3_600})
    for number in range(count):
        client.report(client.create_match("elo", [[f"a{number}"], [f"b{number}"]]).id, [1, 2])
    command = [sys.executable, "-m", "matchmaker", "worker", "--redis", redis_url, "--history", url]
    workers = [subprocess.Popen(command) for _ in range(2)]
    try:
        while not ((backlog := client.status().history) and backlog.unarchived < count):
            assert all(worker.poll() is None for worker in workers)
            time.sleep(0.005)
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    # Past the leases of the dead.
    with Client(redis_url, clock=lambda: time.time() + 11, history=url) as heir:
        settle(heir)
    assert sql(url, "SELECT count(*), count(DISTINCT id) FROM matches") == [(count, count)]
    assert sql(url, "SELECT count(*) FROM seats") == [(2 * count,)]


def test_a_loss_shows_everywhere_and_is_mended_by_hand(client, clock, redis_url):
    def command(line):
        return CliRunner().invoke(main, ["--redis", redis_url, *shlex.split(line)])

    play(client, clock, "ann", "bob")
    settle(client)
    go_back(redis_url)
    with serving(redis_url, clock=clock) as api:
        assert api.get("/v1/status").json()["behind_history"]
        assert 'matchmaker_behind_history{realm="default"} 1.0' in api.get("/metrics").text
        assert api.post("/v1/history/restore?dry_run=true").json()["ratings"] == 2
        assert "history restore" in command("status").output
        assert command("check").exit_code == 1
        assert "Would restore the configuration, 2 ratings" in command("history restore --dry-run").output
        assert "Restored the configuration, 2 ratings" in command("history restore").output
        assert "nothing to restore" in command("history restore").output
        assert api.get("/v1/boards/elo/ratings/ann").json()["rating"] == 1516
        assert 'matchmaker_behind_history{realm="default"} 0.0' in api.get("/metrics").text
