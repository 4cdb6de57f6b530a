"""Knock-outs, joining and backfill settings, with the keys that a game really has."""

from matchmaker.http.routing import Role
from tests.builders import settle
from tests.http.serving import serving

KEYS = {Role.PLATFORM: ["platform"], Role.GAME_SERVER: ["game"], Role.READ_ONLY: ["reader"]}


def test_each_role_does_its_part_and_sees_what_it_needs(backend, redis_url, clock):
    backend.apply({"ratings": {"r": {}}, "queues": {"q": {"team_size": 2, "rating": "r"}}})
    with serving(redis_url, KEYS, clock) as http:

        def call(key, path, body=None):
            headers = {"authorization": f"Bearer {key}"}
            return http.request("POST" if body else "GET", f"/v1/{path}", json=body, headers=headers)

        match = {"queue": "q", "teams": [["a", "b"], ["c"]], "match_id": "m", "rated": True}
        assert call("platform", "matches", match).json()["rated"]
        change = {"open": False, "attributes": {"map": "nuke"}, "replace_bots": True}
        assert call("game", "matches/m/set_backfill", change).json()["replace_bots"]
        call("platform", "tickets", {"id": "t", "queue": "q", "players": [{"id": "d"}], "join": "m"})
        settle(backend)
        assert [one["id"] for one in call("platform", "players/d").json()["matches"]] == ["m"]

        assert call("platform", "matches/m/eliminate", {"player_id": "a"}).status_code == 403
        seats = call("game", "matches/m/eliminate", {"player_id": "a"}).json()["teams"][0]["players"]
        assert [seat["state"] for seat in seats] == ["eliminated", "present"]
        assert "nuke" not in call("reader", "matches/m").text
