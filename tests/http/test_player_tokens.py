import json
import logging
import re

import pytest

from matchmaker import Client, Invalid, NotFound, Player, RateLimited, Ticket
from matchmaker.http.keys import Role
from matchmaker.http.players.allowance import BURST, MOST_OPEN, PER_SECOND, Allowances
from matchmaker.http.players.origins import allowed_origins
from matchmaker.store import signing
from tests.builders import settle, solo
from tests.http.serving import named, operations, serving

GAME = "https://play.example.com"
ADMIN = {"authorization": "Bearer admin"}
OPENED = {
    ("GET", "/v1/tickets/{ticket_id}"),
    *(("GET", f"/v1/tickets/{{ticket_id}}/{name}") for name in ("events", "wait", "match", "queue")),
    *(("POST", f"/v1/tickets/{{ticket_id}}/{name}") for name in ("heartbeat", "cancel", "accept", "decline")),
}


@pytest.fixture
def api(backend, redis_url, clock, monkeypatch):
    monkeypatch.delenv("MATCHMAKER_SECRET", raising=False)
    monkeypatch.setenv("MATCHMAKER_ALLOWED_ORIGINS", GAME)
    with serving(redis_url, {Role.ADMIN: ["admin"]}, clock) as http:
        yield http


def bearing(token, **headers):
    return {"authorization": f"Bearer {token}", **headers}


def token_of(backend, name, queue="q"):
    backend.submit(solo(name, queue=queue))
    return backend.issue_token(name, name).token


def status(api, method, path, headers):
    with api.stream(method, path, headers=headers) as response:
        return response.status_code


def test_a_token_opens_its_own_ticket_and_every_other_route_is_closed(api, backend):
    headers = bearing(token_of(backend, "ann"))
    backend.submit(solo("bob", 2000))
    backend.cancel("ann")
    outside = [("GET", path) for path in ("/metrics", "/dashboard/overview", "/v1/tickets/ann/")]
    for method, path, *_ in [*operations(api.app), *outside]:
        own = status(api, method, re.sub(r"{.*?}", "ann", path), headers)
        assert own in ((200, 409, 422) if (method, path) in OPENED else (403,)), (method, path)
        assert status(api, method, re.sub(r"{.*?}", "bob", path), headers) == 403, (method, path)
    assert backend.get_ticket("bob").status == "waiting"


@pytest.mark.parametrize("ticket_id", ["eu/ann 1", "a/events", "50%25", "Zoë"])
def test_an_id_is_one_segment_of_the_path(api, backend, ticket_id):
    backend.submit(Ticket(id=ticket_id, queue="q", players=[Player(id="ann")]))
    path = "/v1/tickets/" + "".join(f"%{byte:02X}" for byte in ticket_id.encode())
    issued = api.post(f"{path}/token", json={"player_id": "ann"}, headers=ADMIN).json()
    assert api.get(path, headers=bearing(issued["token"])).json()["id"] == ticket_id
    assert api.get("/v1/tickets/a/events", headers=bearing(issued["token"])).status_code == 403


def test_a_player_answers_only_for_themselves_and_sees_nothing_private_of_others(api, backend):
    backend.apply({"queues": {"duo": {"team_size": 2, "accept_within": 15, "overlap": ["map"]}}})

    def player(name):
        private = {"rtt": {f"{name}-secret": 9}, "blocked": [f"{name}-secret"]}
        return Player(id=name, rating=1500, attributes={"note": f"{name}-secret"}, **private)

    for ticket_id, names in (("own", ["ann", "bob"]), ("their-secret", ["cat", "dan"])):
        backend.submit(
            Ticket(id=ticket_id, queue="duo", players=[*map(player, names)], attributes={"map": "x"})
        )
    settle(backend)
    token = backend.issue_token("own", "ann").token
    for answer in ("accept", "decline"):
        refused = api.post(f"/v1/tickets/own/{answer}", json={"player_id": "bob"}, headers=bearing(token))
        assert refused.status_code == 403
    accepted = api.post("/v1/tickets/own/accept", json={"player_id": "ann"}, headers=bearing(token)).json()
    assert accepted["accepted"] == ["ann"]
    for ticket_id, name in (("own", "bob"), ("their-secret", "cat"), ("their-secret", "dan")):
        backend.accept(ticket_id, name)
    backend.assign(accepted["id"], {"host": "10.0.0.1"})
    with api.stream("GET", "/v1/tickets/own/events", params={"token": token, "after": "0"}) as stream:
        events = list(named(stream))
    assert {"match.proposed", "match.ready", "match.assigned"} <= {event["event"] for event in events}
    assert events[0]["data"]["assignment"] == {"host": "10.0.0.1"}
    assert set(re.findall(r"\w+-secret", json.dumps([accepted, events]))) == {"ann-secret"}


def test_a_token_expires_and_does_not_pass_to_the_next_ticket_with_its_id(api, backend, clock):
    backend.apply({"queues": {"q": {}}, "retention": 1}, force=True)
    token = token_of(backend, "ann")
    brief = backend.issue_token("ann", "ann", ttl=5)
    assert brief.expires_at == pytest.approx(clock.now + 5)
    clock.advance(5)
    assert api.get("/v1/tickets/ann", headers=bearing(brief.token)).status_code == 401
    assert api.post("/v1/tickets/ann/cancel", headers=bearing(token)).json()["status"] == "cancelled"
    clock.advance(60)
    settle(backend)
    backend.submit(solo("ann"))
    assert api.get("/v1/tickets/ann", headers=bearing(token)).status_code == 404


def test_only_this_realms_current_secrets_sign(api, backend, redis_url, monkeypatch):
    monkeypatch.setenv("MATCHMAKER_SECRET", "old")
    token = token_of(backend, "ann")
    with Client(redis_url, "other") as other:
        other.apply({"queues": {"q": {}}})
        foreign = token_of(other, "ann")
    for wrong in (foreign, token[:-1], token + "A", "mmp_", "mmp_.."):
        assert api.get("/v1/tickets/ann", headers=bearing(wrong)).status_code == 401
    for secrets, expected in (("new,old", 200), ("new", 401)):
        monkeypatch.setenv("MATCHMAKER_SECRET", secrets)
        assert api.get("/v1/tickets/ann", headers=bearing(token)).status_code == expected


def test_a_realm_without_a_key_trusts_no_signature(redis_url, monkeypatch):
    monkeypatch.delenv("MATCHMAKER_SECRET", raising=False)
    with Client(redis_url) as client:
        realm = client.internal._subject
        assert signing.signed_claim(realm, "player", signing.sign(realm, "player", ["t"])) is None


def test_a_token_is_only_for_a_player_on_a_ticket(backend):
    backend.submit(solo("ann"))
    with pytest.raises(NotFound):
        backend.issue_token("gone", "ann")
    with pytest.raises(Invalid, match="'bob' is not on ticket"):
        backend.issue_token("ann", "bob")
    with pytest.raises(Invalid, match="ttl"):
        backend.issue_token("ann", "ann", ttl=86_400)


def test_a_burst_passes_and_a_flood_is_refused_for_that_player_alone(api, backend):
    ann, bob = token_of(backend, "ann"), token_of(backend, "bob")
    replies = [api.get("/v1/tickets/ann", headers=bearing(ann)) for _ in range(150)]
    assert {reply.status_code for reply in replies[:BURST]} == {200}
    assert any(reply.status_code == 429 and reply.headers["retry-after"] for reply in replies)
    assert api.get("/v1/tickets/bob", headers=bearing(bob)).status_code == 200


def test_an_allowance_refills_and_bounds_open_requests(clock):
    allowances = Allowances(clock)
    held = [allowances.call("ann") for _ in range(MOST_OPEN)]
    for call in held:
        call.__enter__()
    clock.advance(BURST / PER_SECOND)
    with pytest.raises(RateLimited, match="requests open"), allowances.call("ann"):
        pass
    for call in held:
        call.__exit__(None, None, None)
    for _ in range(BURST):
        with allowances.call("ann"):
            pass
    with pytest.raises(RateLimited) as refusal, allowances.call("ann"):
        pass
    assert refusal.value.retry_after == pytest.approx(1 / PER_SECOND)


def test_only_allowed_origins_call_and_only_with_a_token(api, backend):
    token = token_of(backend, "ann")
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization"}
    for origin, allowed in ((GAME, True), ("https://elsewhere.example", False)):
        preflight = api.options("/v1/tickets/ann/heartbeat", headers={"origin": origin, **asking})
        reply = api.post("/v1/tickets/ann/heartbeat", headers=bearing(token, origin=origin))
        for response in (preflight, reply):
            assert response.is_success == allowed
            assert (response.headers.get("access-control-allow-origin") == origin) == allowed
    assert (
        "access-control-allow-origin"
        not in api.options("/v1/config", headers={"origin": GAME, **asking}).headers
    )
    assert (
        "access-control-allow-origin"
        not in api.get("/v1/tickets/ann", headers={"origin": GAME, **ADMIN}).headers
    )


def test_origins_are_read_as_people_type_them(monkeypatch):
    monkeypatch.delenv("MATCHMAKER_ALLOWED_ORIGINS", raising=False)
    assert allowed_origins() == set()
    typed = [" HTTPS://Play.Example.com:443/ ", "http://localhost:5173"]
    assert allowed_origins(typed) == {GAME, "http://localhost:5173"}
    for wrong in ("play.example.com", f"{GAME}/lobby", "null"):
        with pytest.raises(Invalid, match="is no origin"):
            allowed_origins([wrong])


def test_a_token_in_the_query_opens_only_events_and_reaches_no_log(api, backend, caplog):
    token = token_of(backend, "ann")
    backend.cancel("ann")
    access = logging.getLogger("uvicorn.access")
    access.addHandler(caplog.handler)
    try:
        with caplog.at_level(logging.INFO, "uvicorn.access"):
            closing = {"connection": "close"}
            api.get("/healthz", headers=closing)
            assert api.get(f"/v1/tickets/ann/events?%74oken={token}&after=0", headers=closing).is_success
            assert api.get(f"/v1/tickets/ann?token={token}", headers=closing).status_code == 401
            assert api.get("/v1/tickets/ann/events?token=admin", headers=closing).status_code == 401
    finally:
        access.removeHandler(caplog.handler)
    assert "/v1/tickets/ann/events?after=0" in caplog.text
    assert token not in caplog.text


def test_a_player_whose_ticket_made_the_proposal_can_read_its_deadline(api, backend, clock):
    headers = bearing(token_of(backend, "ann", "check"))
    assert api.get("/v1/tickets/ann/match", headers=headers).json()["code"] == "conflict"
    match = api.get("/v1/tickets/bob/match", headers=bearing(token_of(backend, "bob", "check"))).json()
    assert (match["accept_by"], match["teams"], match["player_ids"]) == (clock.now + 15, [], ["bob"])
