import re

import pytest

from matchmaker import Invalid
from matchmaker.http.keys import Keys, Role
from tests.builders import solo
from tests.http.serving import body, operations, serving

KEYS = {role: [f"{role}-old", f"{role}-new"] for role in Role}
# A game server reads its own match and its ladder's state, and every other role may read.
FOR_EVERY_ROLE = {("GET", "/v1/ladders/{name}"), ("GET", "/v1/matches/{match_id}")}


@pytest.fixture
def locked(backend, redis_url, clock):
    with serving(redis_url, KEYS, clock) as http:
        yield http


def status(api, method, path, key=None):
    headers = {"authorization": f"Bearer {key}"} if key else {}
    with api.stream(method, re.sub(r"{.*?}", "x", path), headers=headers) as response:
        return response.status_code


def test_every_route_refuses_a_missing_key_and_a_wrong_role(locked):
    paths = locked.get("/openapi.json").json()["paths"]
    routes = operations(locked.app)
    assert len(routes) > 40
    for method, path, _ in routes:
        assert status(locked, method, path) == status(locked, method, path, "unknown") == 401, path
        answers = {role: status(locked, method, path, f"{role}-new") for role in Role}
        let_in = {role for role, answer in answers.items() if answer != 403}
        assert Role.ADMIN in let_in, path
        assert (let_in == set(Role)) == ((method, path) in FOR_EVERY_ROLE), path
        assert method == "GET" or Role.READ_ONLY not in let_in, path
        if path in paths:
            stated = {Role.ADMIN, *paths[path][method.lower()]["security"][0]["key"]}
            readers = {Role.PLATFORM, Role.MODERATOR} if Role.READ_ONLY in stated else set()
            assert let_in == stated | readers, path


def test_no_role_can_do_the_work_of_another(locked):
    for method, path, owner in [
        ("POST", "/v1/tickets", Role.PLATFORM),
        ("POST", "/v1/matches/m/report", Role.GAME_SERVER),
        ("POST", "/v1/matches/m/invalidate", Role.MODERATOR),
        ("PUT", "/v1/config", Role.ADMIN),
    ]:
        let_in = {role for role in Role if status(locked, method, path, f"{role}-old") != 403}
        assert let_in == {owner, Role.ADMIN}


def test_probes_are_open_and_a_key_is_asked_for_before_the_body_is_read(locked):
    assert status(locked, "GET", "/healthz") == status(locked, "GET", "/readyz") == 200
    assert status(locked, "GET", "/%761/status") == 401
    response = locked.post("/v1/tickets", content="{", headers={"authorization": b"Bearer \xff"})
    assert (response.json()["code"], response.headers["www-authenticate"]) == ("unauthorized", "Bearer")


def test_the_environment_gives_several_keys_to_a_role_and_several_roles_to_a_key():
    keys = Keys.from_environment({"MATCHMAKER_GAME_SERVER_KEY": "a, b\n", "MATCHMAKER_READ_ONLY_KEY": "b"})
    assert keys.roles_of(b"a") == {Role.GAME_SERVER}
    assert keys.roles_of(b"b") == {Role.GAME_SERVER, Role.READ_ONLY}
    assert keys.roles_of(b"") == set()
    assert not Keys.from_environment({"MATCHMAKER_API_KEY": ""})


@pytest.mark.parametrize("given", [" ", ",", "a,,b", "top secret", "sécret"])
def test_an_unusable_key_is_refused_without_being_shown(given):
    with pytest.raises(Invalid, match="MATCHMAKER_API_KEY") as refusal:
        Keys.from_environment({"MATCHMAKER_API_KEY": given})
    assert "cret" not in str(refusal.value)


def test_without_a_key_other_sites_pages_and_proxies_cannot_drive_it(api, backend):
    backend.submit(solo("ann"))
    for headers in [
        {"origin": "https://site.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"host": "site.example", "origin": "http://site.example"},
        {"host": "127.0.0.1.site.example"},
        {"host": "["},
        {"x-forwarded-for": "203.0.113.7"},
        {"x-forwarded-for": "127.0.0.1"},
        {"forwarded": "for=203.0.113.7"},
        {"x-forwarded-proto": "https"},
        {"x-real-ip": "203.0.113.7"},
        {"cf-connecting-ip": "203.0.113.7"},
        {"via": "1.1 proxy"},
    ]:
        assert api.post("/v1/tickets/ann/cancel", headers=headers).status_code == 403
        assert api.get("/v1/status", headers=headers).status_code == 403
    assert backend.get_ticket("ann").status == "waiting"
    for host in ("localhost:8000", "[::1]:8000"):
        own = {"host": host, "origin": f"http://{host}", "sec-fetch-site": "same-origin"}
        assert api.post("/v1/tickets", json=body(solo("ann")), headers=own).status_code == 200


def test_a_game_server_reads_the_match_that_it_was_given_but_cannot_browse(locked, backend):
    match_id = backend.submit_many([solo("ann"), solo("bob")])[1].match_id
    key = {"authorization": "Bearer game_server-new"}
    assert locked.get(f"/v1/matches/{match_id}", headers=key).json()["player_ids"] == ["ann", "bob"]
    assert locked.get("/v1/matches", headers=key).status_code == 403
