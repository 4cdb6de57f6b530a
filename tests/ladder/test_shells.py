"""The ladder's commands and routes."""

import itertools
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from matchmaker import Client
from matchmaker.cli import main
from matchmaker.http.keys import Role
from tests.http.serving import serving
from tests.ladder.builders import config


@pytest.fixture
def url(redis_url):
    with Client(redis_url) as client:
        client.apply(config(arenas=2, rating="board"))
    return redis_url


@pytest.fixture
def command(url):
    return lambda *words: CliRunner().invoke(main, ["--redis", url, "ladder", *words])


@pytest.fixture
def http(url):
    with serving(url, {role: [role.value] for role in Role}) as calls:
        calls.base_url = calls.base_url.join("/v1/ladders/")
        calls.headers["Authorization"] = "Bearer admin"
        yield calls


def test_the_commands_play_a_round(command):
    assert command("show", "aim").stdout == "ladder aim, round 0: nobody is playing\n"
    assert command("join", "aim", "A", "[red]B", "C", "D", "E").stdout.endswith("E is number 5 in line\n")
    shown = command("advance", "aim").stdout.splitlines()
    assert (shown[0], shown[3].split()[2:4], shown[-1]) == (
        "ladder aim, round 1",
        ["A", "[red]B"],
        "waiting: 1. E",
    )
    assert command("report", "aim", "1", "D").stdout.startswith("D won at rank 2 in round 1, rated as match ")
    assert command("leave", "aim", "A").stdout == "A has left\n"
    assert command("heartbeat", "aim", "C").stdout == "C is at rank 2 in round 1\n"
    state = json.loads(command("advance", "aim", "--round", "1", "--json").stdout)
    assert [each["player_ids"] for each in state["arenas"]] == [["[red]B", "D"], ["C", "E"]]

    late = command("report", "aim", "1", "D")
    assert (late.exit_code, late.stdout) == (1, "")
    assert late.stderr.startswith("error: conflict: round 1 of ladder 'aim' is over")


def test_the_demo_moves_winners_up_round_by_round():
    demo = [sys.executable, "-m", "matchmaker", "demo", "--ladder", "--json"]
    *rounds, summary = map(
        json.loads, subprocess.run(demo, capture_output=True, check=True).stdout.splitlines()
    )
    assert ([each["round"] for each in rounds], summary["problems"]) == ([1, 2, 3, 4, 5, 6], [])
    for before, after in itertools.pairwise(rounds):
        assert after["arenas"][0]["player_ids"] == [each["winner_id"] for each in before["arenas"][:2]]


def test_the_routes_play_a_round(http):
    assert [http.post("aim/join", json={"player_id": name}).json()["position"] for name in "ABC"] == [1, 2, 3]
    assert http.post("aim/advance").json()["round"] == 1
    assert http.post("aim/heartbeat", json={"player_id": "C"}).json()["rank"] == 2
    assert http.post("aim/report", json={"round": 1, "winner_id": "B"}).json()["winner_id"] == "B"
    assert http.post("aim/leave", json={"player_id": "C"}).status_code == 200
    assert [http.post("aim/advance", json={"round": 1}).json()["round"] for _ in range(2)] == [2, 2]
    assert [each["player_ids"] for each in http.get("aim").json()["arenas"]] == [["B", "A"]]

    assert http.post("aim/report", json={"round": 1, "winner_id": "B"}).status_code == 409
    assert http.post("aim/leave", json={"player_id": "C"}).status_code == 404
    assert http.post("aim/join", json={"player": "C"}).status_code == 422
    assert "there is no ladder 'other'" in http.get("other").json()["message"]


@pytest.mark.parametrize(
    ("method", "paths", "roles"),
    [
        ("GET", ["aim"], {"platform", "game_server", "moderator", "read_only"}),
        ("POST", ["aim/join", "aim/heartbeat", "aim/leave"], {"platform", "game_server"}),
        ("POST", ["aim/report", "aim/advance"], {"game_server"}),
    ],
)
def test_each_route_takes_only_its_roles(http, method, paths, roles):
    for path in paths:
        answers = {
            role: http.request(method, path, headers={"Authorization": f"Bearer {role}"}) for role in Role
        }
        assert {role for role, answer in answers.items() if answer.status_code != 403} == {"admin", *roles}
