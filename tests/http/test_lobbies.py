import re
import time

import pytest

from matchmaker import Client
from matchmaker.http.keys import Role
from tests.builders import party, settle, solo
from tests.http.serving import CONFIG, named, operations, serving
from tests.lobbies.builders import gather, names, player

KEYS = {role: [role.value] for role in Role}
QUEUES = {"pairs": {"team_size": 2, "accept_within": 30}, "duel": {}}
OPENED = {
    *(("GET", f"/v1/lobbies/{{lobby_id}}{name}") for name in ("", "/events")),
    *(("POST", f"/v1/lobbies/{{lobby_id}}/{name}") for name in ("heartbeat", "ready", "member", "leave")),
    *(("POST", f"/v1/lobbies/{{lobby_id}}/{name}") for name in ("remove", "update", "queue", "start")),
}


@pytest.fixture
def api(backend, redis_url, clock):
    backend.apply({**CONFIG, "queues": QUEUES})
    with serving(redis_url, KEYS, clock) as http:
        http.headers["authorization"] = "Bearer platform"
        yield http


def bearing(key):
    return {"authorization": f"Bearer {key}"}


def token(backend, lobby, name, **options):
    return bearing(backend.issue_lobby_token(lobby.id, name, **options).token)


def until(frames, wanted):
    """The first state that is as wanted."""
    return next(one["data"] for one in frames if one["event"] == "lobby.state" and wanted(one["data"]))


def test_a_backend_takes_a_lobby_from_its_code_to_a_match(api):
    def post(path, **body):
        return api.post(f"/v1/lobbies{path}", json=body).raise_for_status().json()

    wanted = {"player": {"id": "ann", "rating": 1500}, "public": True, "attributes": {"a=b": 1, "map": "x=y"}}
    lobby = post("", **wanted, key="k")
    at = f"/{lobby['id']}"
    assert post("", **wanted, key="k") == lobby
    for value, found in (("x=y", [lobby["code"]]), ("x", [])):
        assert [one["code"] for one in api.get(f"/v1/lobbies?attribute=map={value}").json()] == found
    assert api.get("/v1/lobbies?attribute=map").status_code == 422
    post("/join", code=lobby["code"].lower(), player={"id": "bob", "rating": 1400})
    assert api.post(f"/v1/lobbies{at}/queue", json={"queue": "pairs"}).json()["code"] == "conflict"
    post(f"{at}/ready", player_id="bob")
    ticket = post(f"{at}/queue", queue="pairs", max_gap=50, region="eu")
    assert api.get("/v1/queues/pairs/size").json() == {"queue": "pairs", "players": 2, "tickets": 1}
    assert post(f"{at}/update", attributes={})["ticket"] == api.get(f"/v1/tickets/{ticket['id']}").json()
    post(f"{at}/member", player_id="bob", team="blue")
    assert post(f"{at}/start", queue="duel")["teams"][0]["players"][0]["id"] == "bob"
    assert post(f"{at}/close")["status"] == "closed"
    assert api.get(f"/v1/lobbies{at}").status_code == 404


def test_wrong_codes_are_told_when_to_come_back(api):
    tries = [api.post("/v1/lobbies/join", json={"code": "nope", "player": {"id": "eve"}}) for _ in range(6)]
    assert [one.status_code for one in tries] == [404] * 5 + [429]
    assert tries[-1].headers["retry-after"] == "60"


def test_a_members_token_opens_their_lobby_and_every_other_route_is_closed(api, backend):
    own, other = gather(backend, "ann"), gather(backend, "bob")
    headers = token(backend, own, "ann")
    for method, path, _ in operations(api.app):
        for lobby, opened in ((own, OPENED), (other, ())):
            if lobby is other and "lobby_id" not in path:
                continue
            with api.stream(method, re.sub(r"{.*?}", lobby.id, path), headers=headers) as response:
                assert response.status_code in ((200, 422) if (method, path) in opened else (403,)), path


@pytest.mark.parametrize(
    ("name", "action", "body", "status"),
    [
        ("bob", "ready", {"player_id": "bob", "ready": False}, 200),
        ("bob", "member", {"player_id": "bob", "team": "blue", "roles": ["tank"]}, 200),
        ("bob", "leave", {"player_id": "bob"}, 200),
        *[("ann", action, {"player_id": "bob"}, 403) for action in ("ready", "member", "leave", "heartbeat")],
        ("ann", "remove", {"player_id": "bob", "ban": True}, 200),
        ("bob", "remove", {"player_id": "ann"}, 409),
        ("ann", "update", {"locked": True, "leader": "bob"}, 200),
        ("bob", "update", {"leader": "bob"}, 409),
        ("ann", "update", {"attributes": {"skill": 1}}, 403),
        ("ann", "update", {"public": False}, 403),
        ("ann", "queue", {"queue": "pairs"}, 200),
        ("bob", "queue", {"queue": "pairs"}, 409),
        ("ann", "queue", {"queue": "duel"}, 403),
        ("ann", "queue", {"queue": "pairs", "also": ["duel"]}, 403),
        ("ann", "queue", {"queue": "pairs", "max_gap": 0}, 403),
        ("ann", "start", {"queue": "pairs"}, 200),
        ("ann", "start", {"queue": "pairs", "attributes": {"map": "x"}}, 403),
    ],
)
def test_a_token_does_only_its_players_part(api, backend, name, action, body, status):
    lobby = gather(backend, "ann", "bob")
    headers = token(backend, lobby, name, queues=["pairs"])
    assert api.post(f"/v1/lobbies/{lobby.id}/{action}", json=body, headers=headers).status_code == status
    assert (backend.get_lobby(lobby.id) != lobby) == (status == 200)


def test_a_token_ends_with_its_time_or_its_players_stay(api, backend, clock):
    lobby = gather(backend, "ann", "bob")
    brief, bobs = token(backend, lobby, "ann", ttl=5), token(backend, lobby, "bob")
    backend.remove_member(lobby.id, "bob")
    clock.advance(5)
    backend.join_lobby(lobby.code, "bob")
    assert [api.get(f"/v1/lobbies/{lobby.id}", headers=one).status_code for one in (brief, bobs)] == [
        401,
        404,
    ]


def test_a_members_stream_leads_through_a_game_and_shows_nothing_private(api, backend):
    secret = {"rating": 1234, "attributes": {"email": "ann@example.com"}, "blocked": ["mallory"]}
    lobby = gather(backend, player("ann", **secret), "bob", ready=False)
    headers, seen = token(backend, lobby, "bob"), []
    with api.stream("GET", f"/v1/lobbies/{lobby.id}/events", headers=headers) as stream:
        frames = (seen.append(one) or one for one in named(stream))
        assert until(frames, bool)["code"] == lobby.code
        backend.set_ready(lobby.id, "bob")
        assert next(frames)["data"]["data"] == {"id": lobby.id, "player_id": "bob", "fields": ["ready"]}
        backend.queue_lobby(lobby.id, "pairs")
        ticket = f"/v1/tickets/{until(frames, lambda now: now['ticket_id'])['ticket_id']}"
        assert api.get(f"{ticket}/queue", headers=headers).json()["players"] == 2

        backend.submit(party("rivals", {"cy": 1500, "dee": 1500}, queue="pairs"))
        settle(backend)
        proposed = until(frames, lambda now: now["match"])["match"]
        assert (proposed["status"], proposed["teams"]) == ("proposed", [])
        api.post(f"{ticket}/accept", json={"player_id": "bob"}, headers=headers).raise_for_status()
        until(frames, lambda now: now["match"]["accepted_count"] == 1)
        backend.accept(backend.get_lobby(lobby.id).ticket_id, "ann")
        backend.accept_many([("rivals", "cy"), ("rivals", "dee")])
        backend.assign(proposed["id"], {"host": "h", "per_player": {"ann": "ann-pass", "bob": "bob-pass"}})
        assignment = until(frames, lambda now: now["match"]["assignment"])["match"]["assignment"]
        assert assignment == {"host": "h", "per_player": {"bob": "bob-pass"}}

        backend.report(proposed["id"], [0, 1])
        until(frames, lambda now: now["status"] == "open")
        backend.remove_member(lobby.id, "bob")
        assert [one["event"] for one in frames][-2:] == ["lobby.left", "stream.end"]
    assert not re.search(r"\b1234\b|example.com|mallory|ann-pass|rivals", str(seen))


def test_who_joins_later_gets_neither_the_ticket_nor_the_server(api, backend):
    lobby = gather(backend, "ann")
    backend.submit(solo("rival", queue="duel"))
    ticket = backend.queue_lobby(lobby.id, "duel")
    backend.assign(ticket.match_id, {"password": "hunter2"})
    backend.join_lobby(lobby.code, "eve")
    headers = token(backend, lobby, "eve")
    assert api.get(f"/v1/tickets/{ticket.id}", headers=headers).status_code == 403
    for _ in range(2):
        assert "hunter2" not in api.get(f"/v1/lobbies/{lobby.id}", headers=headers).text
        assert "hunter2" in api.get(f"/v1/lobbies/{lobby.id}").text
        backend.report(ticket.match_id, [0, 1])


def test_the_read_only_key_gets_no_code(api, backend):
    lobby = gather(backend, "ann", public=True)
    for path in ("/v1/lobbies", f"/v1/lobbies/{lobby.id}", "/v1/events/page", "/v1/players/ann"):
        text = api.get(path, headers=bearing("read_only")).text
        assert (lobby.id in text, lobby.code in text) == (True, False)


def test_an_open_stream_keeps_its_player_queued_and_in_their_lobby(redis_url):
    """On the real clock, which is the only one that a server's timers follow."""
    with Client(redis_url) as backend, serving(redis_url, KEYS) as api:
        backend.apply(
            {"queues": {"q": {"team_size": 5, "heartbeat_ttl": 1.5}}, "lobbies": {"member_ttl": 1.5}}
        )
        backend.submit_many([solo("open"), solo("watched")])
        own = bearing(backend.issue_token("open", "open").token)
        lobby = gather(backend, "ann")
        with (
            api.stream("GET", "/v1/tickets/open/events", headers=own),
            api.stream("GET", "/v1/tickets/watched/events", headers=bearing("platform")),
            api.stream("GET", f"/v1/lobbies/{lobby.id}/events", headers=token(backend, lobby, "ann")),
        ):
            ids = ["open", backend.queue_lobby(lobby.id, "q").id, "watched"]
            time.sleep(2.5)
            assert [backend.get_ticket(one).status for one in ids] == ["waiting", "waiting", "expired"]
            assert names(backend.get_lobby(lobby.id)) == ["ann"]
        assert (backend.wait("open", 10).reason, backend.wait(ids[1], 10).final) == ("heartbeat_ttl", True)


def test_the_header_makes_creating_a_lobby_safe_to_repeat(api):
    call = {"json": {"player": {"id": "ann"}}, "headers": {"Idempotency-Key": "k"}}
    first, again = (api.post("/v1/lobbies", **call).raise_for_status().json() for _ in range(2))
    assert again["id"] == first["id"]
