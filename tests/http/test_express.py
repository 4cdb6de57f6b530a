"""The busiest routes answer alike on either way through the server, and their batch forms."""

import json

import pytest
from fastapi import routing

from matchmaker import Client
from matchmaker.http.keys import Role
from tests.builders import solo
from tests.http.serving import serving

CONFIG = {"queues": {"q": {"accept_within": 60, "heartbeat_ttl": 30, "rating": "r"}}, "ratings": {"r": {}}}
KEYS = {role: [role.value] for role in Role}
JSON = {"Content-Type": "application/json"}


def ticket(name, **fields):
    return json.dumps({"id": name, "queue": "q", "players": [{"id": name, **fields}]})


def story(api, query):
    """The replies to a duel's requests, sound and not, from every role. A query forces the ordinary way."""
    replies = []

    def ask(method, path, body=None, headers=JSON):
        for key in ("wrong", "moderator", "read_only", "game_server", "platform"):
            given = {**headers, "Authorization": f"Bearer {key}"}
            reply = api.request(method, f"/v1/{path}{query}", content=body, headers=given)
            replies.append((path, key, reply.status_code, reply.headers["content-type"], reply.text))
        return reply.json()

    for body in ("", "{", "[]", b"\xff", ticket("a", rating="1"), ticket("a", odd=1), ticket("\ud800")):
        ask("POST", "tickets", body)
    ask("POST", "tickets", ticket("a", rating=float("nan")))
    ask("POST", "tickets", ticket("a"), {"Content-Type": "text/plain"})
    ask("POST", "tickets", ticket("a", attributes={"é": [1.0, None, 10**30]}))
    ask("POST", "tickets", ticket("a", rating=3))
    match_id = ask("POST", "tickets", ticket("b"))["match_id"]
    for name in ("a", "b", "nobody", "x" * 999):
        ask("GET", f"tickets/{name}")
        ask("POST", f"tickets/{name}/heartbeat")
        ask("POST", f"tickets/{name}/accept", json.dumps({"player_id": name}))
    for ranks in ([1], ["1", "2"], [1.0, 2], [1, 2], [2, 1]):
        ask("POST", f"matches/{match_id}/report", json.dumps({"ranks": ranks}))
    return repr(replies).replace(match_id, "MATCH").split("), (")


def test_both_ways_give_the_same_replies(redis_url, clock, monkeypatch):
    solve, ordinary = routing.solve_dependencies, []

    def counted(**arguments):
        ordinary.append(arguments["request"] and arguments["request"].url.path)
        return solve(**arguments)

    monkeypatch.setattr(routing, "solve_dependencies", counted)
    stories, counts = [], []
    for query in ("", "?&"):
        with Client(redis_url, clock=clock) as client, serving(redis_url, KEYS, clock=clock) as api:
            client._driver.redis.flushall()
            client.apply(CONFIG)
            ordinary.clear()
            stories.append(story(api, query))
            counts.append(ordinary.count("/v1/tickets/a"))
    assert stories[0] == stories[1]
    assert any("finished" in reply for reply in stories[0])
    # Only the game server's key, which may not read tickets, left the express way.
    assert counts == [1, 4]


@pytest.fixture
def keyed(redis_url, clock):
    with Client(redis_url, clock=clock) as client, serving(redis_url, KEYS, clock=clock) as api:
        client.apply(CONFIG)
        client.submit_many([solo("a"), solo("b")])
        yield lambda key, path, body: api.post(path, json=body, headers={"Authorization": f"Bearer {key}"})


def words(reply):
    return [one.get("code") or one["status"] for one in reply.json()]


def test_a_bad_item_of_a_batch_is_refused_alone(keyed):
    assert words(keyed("platform", "/v1/heartbeats", ["a", 5, "c"])) == ["proposed", "invalid", "not_found"]
    accepts = [{"ticket_id": name, "player_id": name} for name in "abc"]
    accepted = keyed("platform", "/v1/accepts", [{"ticket_id": "a"}, *accepts])
    assert words(accepted) == ["invalid", "proposed", "ready", "not_found"]
    result = {"match_id": accepted.json()[1]["id"], "ranks": [1, 2]}
    reports = [None, {**result, "odd": 1}, result, {**result, "ranks": [2, 1]}]
    assert words(keyed("game_server", "/v1/reports", reports)) == [
        "invalid",
        "invalid",
        "finished",
        "conflict",
    ]


@pytest.mark.parametrize(
    ("path", "key", "other", "most"),
    [
        ("/v1/heartbeats", "platform", "read_only", 1_000),
        ("/v1/accepts", "platform", "game_server", 100),
        ("/v1/reports", "game_server", "platform", 100),
    ],
)
def test_a_batch_has_a_role_and_a_limit(keyed, path, key, other, most):
    assert keyed(other, path, []).status_code == 403
    assert words(keyed(key, path, [5] * most)) == ["invalid"] * most
    assert [keyed(key, path, body).status_code for body in ([5] * (most + 1), {}, "a")] == [422] * 3
