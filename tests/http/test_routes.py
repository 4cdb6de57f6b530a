import time
from urllib.parse import quote

from matchmaker import AsyncClient
from matchmaker.http.app import create_app
from matchmaker.http.bodies import MAX_BODY_BYTES
from matchmaker.http.keys import Keys
from matchmaker.http.routing import MAX_BATCH
from tests.builders import solo
from tests.http.serving import CONFIG, body, operations

JSON = {"content-type": "application/json"}


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def refused(response):
    return response.status_code, response.json()["code"]


def submit(api, *args, **fields):
    return api.post("/v1/tickets", json=body(solo(*args, **fields)))


def test_every_public_client_operation_has_a_route():
    def methods(kind):
        return {name for name in dir(kind) if not name.startswith("_") and callable(getattr(kind, name))}

    public = methods(AsyncClient) - {"close", "aclose", "ladder"}
    public |= {f"ladder_{name}" for name in methods(type(AsyncClient().ladder("aim")))}
    routed = {name for _, _, name in operations(create_app(AsyncClient(), Keys()))}
    assert {"submit", "ladder_report"} < public
    assert public - routed == set()


def test_a_ticket_searches_its_further_queues(api):
    ok(api.put("/v1/config", json={"queues": {"q": {}, "b": {}}}))
    assert refused(submit(api, "ann", also=["nope"]))[1] == "invalid"
    ok(submit(api, "ann", also=["b"]))
    assert [one["queue"] for one in ok(api.get("/v1/tickets/ann/explain"))["also"]] == ["b"]
    ok(submit(api, "bob", queue="b"))
    assert ok(api.get("/v1/tickets/ann"))["queue"] == "b"


def test_a_match_goes_from_tickets_to_an_invalidated_result(api):
    assert ok(submit(api, "ann"))["status"] == "waiting"
    assert ok(api.post("/v1/tickets/ann/heartbeat"))["status"] == "waiting"
    assert ok(api.get("/v1/tickets/ann/wait?timeout=0"))["status"] == "waiting"
    assert ok(api.get("/v1/tickets/ann/explain"))["limits"]["window"] == 10
    match = "/v1/matches/" + ok(submit(api, "bob"))["match_id"]
    ok(api.post(f"{match}/assign", json={"assignment": {"port": 7}}))
    assert ok(api.get("/v1/tickets/ann"))["assignment"] == {"port": 7}
    assert ok(api.get("/v1/players/ann"))["match"] == ok(api.get(match))
    assert ok(api.post(f"{match}/begin_play"))["started_at"]
    token = ok(api.post(f"{match}/disconnect", json={"player_id": "ann"}))["token"]
    assert refused(api.post("/v1/reconnect", json={"token": token, "player_id": "bob"})) == (422, "invalid")
    ok(api.post("/v1/reconnect", json={"token": token}))
    assert ok(api.get("/v1/matches?flagged=true")) == []
    ok(api.post(f"{match}/flag", json={"player_id": "bob", "kind": "speed", "detail": {"x": 9}}))
    assert len(ok(api.get("/v1/matches?flagged=true&queue=q&kind=human&status=ready"))) == 1
    assert ok(api.post(f"{match}/report", json={"ranks": [1, 2], "key": "k"}))["result"]["key"] == "k"
    assert [row["rating"] for row in ok(api.get("/v1/boards/ranked/leaderboard"))] == [1516, 1484]
    ok(api.post(f"{match}/invalidate", json={"by": "mod", "reason": "cheat"}))
    assert [(row["by"], row["reason"]) for row in ok(api.get("/v1/audit_trail"))] == [("mod", "cheat")]
    assert ok(api.get("/v1/boards/ranked/ratings/ann"))["rating"] == 1500


def test_tickets_are_listed_replaced_answered_and_cancelled(api):
    submit(api, "ann", 100, connection_id="c")
    submit(api, "bob", 900)
    assert [row["rating"] for row in ok(api.get("/v1/queues/q/tickets?offset=1"))] == [900]
    assert len(ok(api.get("/v1/tickets"))["tickets"]) == 2
    assert ok(api.post("/v1/tickets/bob/replace", json=body(solo("bob", 800, id="b2"))))["id"] == "b2"
    assert ok(api.delete("/v1/tickets/b2"))["status"] == "cancelled"
    assert [state["id"] for state in ok(api.post("/v1/connections/c/drop"))] == ["ann"]
    submit(api, "cy", queue="check")
    submit(api, "di", queue="check")
    assert ok(api.post("/v1/tickets/cy/accept", json={"player_id": "cy"}))["accepted"] == ["cy"]
    assert ok(api.post("/v1/tickets/di/decline", json={"player_id": "di"}))["status"] == "cancelled"
    assert ok(api.post("/v1/tickets/cy/cancel"))["status"] == "cancelled"


def test_a_game_server_refuses_backfills_and_voids_private_matches(api):
    queues = {"b": {"backfill": True, "team_size": 2}}
    ok(api.put("/v1/config", json={"queues": queues, "delivery": {}}))
    for name in "abcd":
        submit(api, name, queue="b")
    while ok(api.post("/v1/tick"))["worked"]:
        pass
    match = "/v1/matches/" + ok(api.get("/v1/tickets/a"))["match_id"]
    assert ok(api.post(f"{match}/fail_placement"))["reason"] == "refused"
    challenge = {"queue": "b", "teams": [["w", "x"], ["y", {"id": "z"}]], "match_id": "m"}
    assert ok(api.post("/v1/matches", json=challenge))["player_ids"] == list("wxyz")
    ok(api.post("/v1/matches/m/assign", json={"assignment": {}}))
    assert ok(api.post("/v1/matches/m/set_backfill", json={"open": False}))["backfill_open"] is False
    assert ok(api.post("/v1/matches/m/leave", json={"player_id": "w"}))["timeline"][-1]["player_id"] == "w"
    assert ok(api.post("/v1/matches/m/void", json={"reason": "crash"}))["reason"] == "crash"


def test_an_operator_changes_the_configuration_queues_and_ratings(api):
    wider = {**CONFIG, "queues": {"q": {"window": {"0": 5, "9": "inf"}}}}
    assert ok(api.put("/v1/config?dry_run=true", json=wider))["changes"]
    assert ok(api.get("/v1/config"))["queues"]["q"]["window"] == 10
    ok(api.put("/v1/config", json=wider))
    assert ok(api.put("/v1/config", json=ok(api.get("/v1/config")))) == {"changes": []}
    for action, state in (("pause", "paused"), ("drain", "draining"), ("resume", "open")):
        assert api.post(f"/v1/queues/q/{action}").status_code == 204
        assert ok(api.get("/v1/status"))["queues"][0]["state"] == state
    assert ok(api.post("/v1/boards/ranked/ratings", json=[{"player_id": "a", "rating": 9}])) == {
        "imported": 1
    }
    assert ok(api.delete("/v1/boards/ranked/ratings/a")) == {"erased": True}
    assert ok(api.get("/v1/check"))["violations"] == []


def test_a_group_consumes_and_acknowledges_the_events(api):
    events = ok(api.post("/v1/groups/g/consume", json={"consumer": "c"}))
    assert events == ok(api.get("/v1/events/page")) != []
    handled = {"event_ids": [event["id"] for event in events]}
    assert ok(api.post("/v1/groups/g/acknowledge", json=handled)) == {"acknowledged": len(events)}
    assert ok(api.delete("/v1/groups/g")) == {"dropped": True}


def test_any_id_is_reachable_when_percent_encoded(api):
    ids = [
        "a/b",
        "a%2Fb",
        "100%",
        "%25",
        "a b+c",
        "Zoë/名前🎮",
        "x/explain",
        "/",
        "batch",
        "?#",
        "..",
        "a\u2028b",
    ]
    for number, name in enumerate(ids):
        ok(submit(api, name, 100 * number))
        part = quote(name, safe="").replace(".", "%2E")
        assert ok(api.get(f"/v1/tickets/{part}"))["id"] == name
        assert ok(api.get(f"/v1/players/{part}"))["ticket"]["id"] == name
        assert ok(api.get(f"/v1/boards/ranked/ratings/{part}"))["player_id"] == name
        assert ok(api.post(f"/v1/tickets/{part}/cancel"))["id"] == name
    assert refused(api.get("/v1/tickets/%FF")) == (422, "invalid")
    assert refused(api.get("/v1/tickets/")) == (404, "not_found")


def test_refusals_keep_their_code_and_are_each_counted_once(api, backend):
    submit(api, "ann")
    submit(api, "cy", queue="slow")
    api.delete("/v1/tickets/cy")
    assert refused(api.get("/v1/tickets/nobody")) == (404, "not_found")
    assert refused(submit(api, "ann", 7)) == (409, "conflict")
    assert submit(api, "ann", id="again").json()["ticket_id"] == "ann"
    assert refused(submit(api, "bob", queue="typo")) == (422, "invalid")
    assert refused(api.post("/v1/tickets/ann/replace", json=body(solo("bob")))) == (422, "invalid")
    assert refused(api.post("/v1/tickets/ann/accept", json={"player_id": "ann"})) == (409, "conflict")
    limited = submit(api, "cy", queue="slow", id="soon")
    assert refused(limited) == (429, "rate_limited")
    assert 0 <= int(limited.headers["retry-after"]) - limited.json()["retry_after"] < 1
    batch = [body(solo("di", 1)), {"queue": "q"}, 7, body(solo("di", id="twice"))]
    outcomes = ok(api.post("/v1/tickets/batch", json=batch))
    assert [one.get("code") for one in outcomes] == [None, "invalid", "invalid", "already_queued"]
    backend.drain("q")
    assert refused(submit(api, "eve")) == (409, "queue_closed")
    assert refused(api.post("/v1/tickets", json={})) == (422, "invalid")

    counts = {"not_found": 1, "conflict": 2, "already_queued": 2, "invalid": 5, "rate_limited": 1}
    give_up = time.monotonic() + 10
    while backend.status().refusals.get("invalid", 0) < counts["invalid"] and time.monotonic() < give_up:
        time.sleep(0.05)
    assert backend.status().refusals == {**counts, "queue_closed": 1}


def test_a_malformed_body_is_told_what_is_wrong(api, backend):
    player = '{"queue": "q", "players": [{"id": "a", %s}]}'
    for content, told in [
        ("", "body"),
        ("{", "not JSON"),
        (b"\xff\xfe\xfd", "UTF-8"),
        ("[" * 50_000, "nested"),
        (player % '"rating": NaN', "players.0.rating"),
        (player % '"rating": "1500"', "players.0.rating"),
        (player % '"ratng": 1', "spelling"),
        (player % f'"rating": {"9" * 5000}', "huge"),
        (player % '"attributes": {"x": Infinity}', "finite"),
        (player % f'"attributes": {{"x": {"[" * 500}{"]" * 500}}}', "nested"),
        (player % '"loadout": "\\ud800"', "loadout"),
        (player % '"\\ud800": 1', "players.0"),
    ]:
        response = api.post("/v1/tickets", content=content, headers=JSON)
        assert refused(response) == (422, "invalid")
        assert told in response.json()["message"]
    assert "Content-Type" in api.post("/v1/tickets", data={"queue": "q"}).json()["message"]
    assert refused(api.get("/v1/matches?limit=0")) == (422, "invalid")
    assert refused(api.patch("/v1/status")) == (405, "method_not_allowed")
    assert backend.scan_tickets() == (None, [])


def test_bodies_and_batches_are_taken_up_to_their_limits(api):
    full = solo("ann").model_dump_json().encode().ljust(MAX_BODY_BYTES)
    for framed in (bytes, lambda content: iter([content[:9], content[9:]])):
        ok(api.post("/v1/tickets", content=framed(full), headers=JSON))
        assert refused(api.post("/v1/tickets", content=framed(full + b" "), headers=JSON)) == (
            413,
            "too_large",
        )
    tickets = [body(solo(f"p{number}")) for number in range(MAX_BATCH + 1)]
    assert refused(api.post("/v1/tickets/batch", json=tickets)) == (422, "invalid")
    assert len(ok(api.post("/v1/tickets/batch", json=tickets[1:]))) == MAX_BATCH
