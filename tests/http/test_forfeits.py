"""Whose word decides a rated match."""

import pytest

from matchmaker.http.routing import Role
from tests.builders import solo
from tests.http.serving import CONFIG, serving
from tests.ladder import builders as ladders

KEYS = {Role.PLATFORM: ["platform"], Role.GAME_SERVER: ["game"]}


@pytest.fixture
def call(backend, redis_url, clock):
    with serving(redis_url, KEYS, clock) as http:

        def post(key, match_id, action):
            headers = {"authorization": f"Bearer {key}"}
            return http.post(f"/v1/matches/{match_id}/{action}", json={"player_id": "ann"}, headers=headers)

        yield post


def in_play(backend, **ann):
    return backend.begin_play(backend.submit_many([solo("ann", **ann), solo("bob")])[1].match_id).id


def test_an_operator_can_let_the_platform_decide_a_rated_duel(backend, call):
    backend.apply({**CONFIG, "platform_forfeits": True})
    assert call("platform", in_play(backend), "leave").json()["reason"] == "forfeit"


def test_by_default_only_the_game_server_can(backend, call):
    match_id = in_play(backend)
    assert [call("platform", match_id, action).status_code for action in ("leave", "disconnect")] == [
        403,
        403,
    ]
    assert call("game", match_id, "leave").json()["reason"] == "forfeit"


def test_the_platform_still_speaks_for_players_in_unrated_matches(backend, call):
    assert call("platform", in_play(backend, guest=True), "leave").status_code == 200


@pytest.mark.parametrize(("key", "games"), [("platform", 0), ("game", 1)])
def test_only_the_game_server_forfeits_a_ladders_duel(backend, redis_url, clock, key, games):
    backend.apply(ladders.config(rating="board"))
    ladder = ladders.start(backend, "AB")
    with serving(redis_url, KEYS, clock) as http:
        http.post(
            "/v1/ladders/aim/leave", json={"player_id": "A"}, headers={"authorization": f"Bearer {key}"}
        )
    assert (ladders.layout(ladder), backend.get_rating("board", "A").games) == ("B", games)
    ladder.report(1, "B")
    assert ladders.ratings(backend) == {"B": (1516, 1), "A": (1484, 1)}
