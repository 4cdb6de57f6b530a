import json
import re
from typing import get_type_hints

import pytest
from fastapi import APIRouter, routing
from pydantic import BaseModel

from matchmaker import Client, Match, Player, Ticket
from matchmaker.http import app as app_module
from matchmaker.http.keys import Role
from matchmaker.http.openapi.events import DATA
from matchmaker.http.routes import realm
from matchmaker.http.routing import require
from matchmaker.http.visibility import allowed
from matchmaker.http.visibility.allowed import Audience
from matchmaker.http.visibility.replies import json_for
from matchmaker.http.visibility.showing import fields_of, models_in
from matchmaker.http.visibility.viewers import Viewer, holder_of
from matchmaker.models.realm import Event
from matchmaker.models.tickets import TicketState
from tests.builders import settle
from tests.http.serving import named, serving
from tests.servers import Server

QUEUE = {"team_size": 2, "accept_within": 15, "overlap": ["map"]}
NAMES = ("ann", "bob", "cat", "dan")
RATINGS = (1511, 1522, 1533, 1544)
PLAYER = Viewer(Audience.PLAYER, player_id="ann", ticket_id="ann-t")
NOT_ADMIN = [PLAYER, *(holder_of(frozenset({role})) for role in Role if role != Role.ADMIN)]


@pytest.fixture
def api(backend, redis_url, clock):
    with serving(redis_url, {role: [role.value] for role in Role}, clock) as http:
        yield http


def bearing(key):
    return {"authorization": f"Bearer {key}"}


def propose(backend, **keys):
    """A ready-check of four, and ann's token."""
    backend.apply({"queues": {"duo": QUEUE | keys}})
    for name, rating in zip(NAMES, RATINGS):
        player = Player(id=name, rating=rating)
        backend.submit(Ticket(id=f"{name}-t", queue="duo", players=[player], attributes={"map": ["dust"]}))
    settle(backend)
    return backend.get_ticket("ann-t").match_id, backend.issue_token("ann-t", "ann").token


def accept(api, token):
    return api.post("/v1/tickets/ann-t/accept", json={"player_id": "ann"}, headers=bearing(token))


def keys_in(value):
    if isinstance(value, dict):
        return {*value, *keys_in(list(value.values()))}
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def all_routes(app):
    contexts = getattr(routing, "iter_route_contexts", iter)(app.routes)
    return [route for route in contexts if getattr(route, "dependant", None)]


@pytest.mark.parametrize("reveal", [[], ["ratings"]])
def test_a_ready_check_shows_a_player_only_the_map_and_how_many_have_accepted(api, backend, reveal):
    _, token = propose(backend, reveal=reveal)
    backend.accept("bob-t", "bob")
    seen = accept(api, token).json()
    assert (seen["accepted_count"], seen["player_count"], seen["attributes"]) == (2, 4, {"map": "dust"})
    declined = api.post("/v1/tickets/ann-t/decline", json={"player_id": "ann"}, headers=bearing(token)).json()
    heard = list(named(api.get(f"/v1/tickets/ann-t/events?after=0&token={token}")))
    assert "match.proposed" in [frame["event"] for frame in heard]
    assert not re.search(r'"(bob|cat|dan)', json.dumps([seen, declined, heard]))
    assert not keys_in([seen, declined, heard]) & {"rating", "win_probability", "ordinal", "quality", "role"}


@pytest.mark.parametrize("reveal", [[], ["ratings"]])
def test_a_ready_match_shows_its_teams_and_ratings_only_under_reveal(api, backend, reveal):
    match_id, token = propose(backend, reveal=reveal)
    for name in NAMES:
        backend.accept(f"{name}-t", name)
    backend.assign(match_id, {})
    heard = named(api.get(f"/v1/tickets/ann-t/events?after=0&token={token}"))
    (event,) = [frame["data"]["data"] for frame in heard if frame["event"] == "match.ready"]
    for seen in (event, accept(api, token).json()):
        seats = {seat["id"]: seat.get("rating") for team in seen["teams"] for seat in team["players"]}
        assert seats == dict(zip(NAMES, RATINGS if reveal else [None] * 4))
        assert ("win_probability" in keys_in(seen)) == ("quality" in seen) == bool(reveal)


@pytest.mark.parametrize(
    ("table", "own"),
    [({"ann": "key-ann", "bob": "key-bob"}, {"ann": "key-ann"}), ({"bob": "key-bob"}, {})],
)
def test_a_token_shows_only_its_own_entry_of_per_player(api, backend, table, own):
    match_id, token = propose(backend)
    for name in NAMES:
        backend.accept(f"{name}-t", name)
    backend.assign(match_id, {"host": "h", "per_player": table})
    replies = [api.get(f"/v1/tickets/ann-t{path}", headers=bearing(token)) for path in ("", "/wait")]
    replies += [
        api.post(f"/v1/tickets/ann-t/{one}", headers=bearing(token)) for one in ("heartbeat", "cancel")
    ]
    for reply in [*replies, accept(api, token)]:
        assert reply.json()["assignment"] == {"host": "h", "per_player": own}
    assert "key-bob" not in api.get(f"/v1/tickets/ann-t/events?after=0&token={token}").text
    assert "key-bob" not in backend.export_player("ann").model_dump_json()
    assert (
        api.get("/v1/tickets/ann-t", headers=bearing("platform")).json()["assignment"]["per_player"] == table
    )


@pytest.mark.parametrize("accepted_first", [False, True])
def test_a_player_gets_a_code_for_a_moderators_reason(api, backend, accepted_first):
    match_id, token = propose(backend)
    if accepted_first:
        accept(api, token)
    backend.void(match_id, "bob is a suspect", by="mod")
    reply = accept(api, token)
    assert "suspect" not in reply.text
    assert reply.json().get("reason", "withheld") == "withheld"


def test_an_outage_tells_a_player_nothing_of_redis(needs_server):
    with Server() as server, Client(server.url) as backend, serving(server.url, {Role.ADMIN: "admin"}) as api:
        _, token = propose(backend)
        server.kill()
        assert str(server.port) in api.get("/v1/tickets/ann-t", headers=bearing("admin")).text
        for headers in ({}, {"accept": "text/event-stream"}):
            reply = api.get(f"/v1/tickets/ann-t/events?token={token}", headers=headers)
            assert "matchmaking is unavailable" in reply.text
            assert str(server.port) not in reply.text


def test_each_key_reads_only_its_own_kinds_of_secret_from_any_route(api, backend):
    queue = {"rating": "b", "split_by": ["code"], "while_playing": "allow"}
    config = {"ratings": {"b": {"model": "elo"}}, "queues": {"q": queue}}
    backend.apply(config, by="secret-moderator", reason="secret-reason")

    def enter(name):
        player = Player(id=name, blocked=["secret-block"], attributes={"note": "secret-attribute"})
        ticket = Ticket(id=name, queue="q", players=[player], attributes={"code": "secret-attribute"})
        backend.submit(ticket)
        settle(backend)
        return backend.get_ticket(name).match_id

    _, finished, _, voided, _ = map(enter, ("ann", "bob", "cat", "dan", "eve"))
    for match_id, player in ((finished, "ann"), (voided, "cat")):
        backend.assign(match_id, {"password": "secret-assignment"})
        backend.flag(match_id, player, "secret-reason", {"by": "secret-moderator"})
    backend.report(finished, [1, 2])
    backend.invalidate(finished, "secret-moderator", "secret-reason")
    backend.void(voided, "secret-reason", by="secret-moderator")
    backend.pause("q")

    def secrets_read_by(role):
        read = ""
        for route in all_routes(api.app):
            if "GET" not in route.methods or route.name in ("follow_realm", "follow_ticket", "wait"):
                continue
            takes = [one.alias for one in route.dependant.query_params]
            for name, match_id in (("ann", finished), ("cat", voided), ("eve", voided)):
                values = {"queue": "q", "board": "b", "match_id": match_id}
                path = re.sub(r"{(\w+).*?}", lambda found: values.get(found[1], name), route.path)  # noqa: B023
                query = {key: values.get(key, name) for key in ("id", "queue", "text") if key in takes}
                read += api.get(path, params=query, headers=bearing(role)).text
        read += api.get("/v1/tickets/ann/events?after=0", headers=bearing(role)).text
        with api.stream("GET", "/v1/events?after=0", headers=bearing(role)) as stream:
            for line in stream.iter_lines():
                read += line
                if "queue.paused" in line:
                    break
        return set(re.findall(r"secret-([a-z]+)", read))

    everything = {"assignment", "attribute", "block", "moderator", "reason"}
    assert {role.value: secrets_read_by(role) for role in Role} == {
        "admin": everything,
        "platform": everything,
        "moderator": everything - {"assignment"},
        "game_server": {"assignment", "attribute"},
        "read_only": set(),
    }


def test_a_new_field_is_hidden_until_it_is_allowed(backend):
    match = backend.get_match(propose(backend)[0])
    grown_state = type("TicketState", (TicketState,), {"__annotations__": {"novel": str}})
    grown_match = type("Match", (Match,), {"__annotations__": {"novel": str}})
    replies = [
        grown_state(id="t", queue="q", status="waiting", novel="!"),
        [grown_match(**dict(match), novel="!")],
        Event(id="1-0", v=1, type="match.novel", at=1, data={"id": "m", "novel": "!"}),
        Event(id="1-0", v=1, type="match.finished", at=1, data={"changes": [{"xp": 1, "novel": "!"}]}),
        Event(id="1-0", v=1, type="match.ready", at=1, data=match.model_dump() | {"novel": "!"}),
    ]
    for reply in replies:
        assert b'"novel"' in json_for(holder_of(frozenset({Role.ADMIN})), reply)
        for viewer in NOT_ADMIN:
            seen = json_for(viewer, reply)
            assert (b'"id"' in seen, b'"novel"' in seen) == (True, False)


def test_a_new_route_is_screened_without_asking(backend, redis_url, monkeypatch):
    class Novel(BaseModel):
        secret: str = "!"

    router = APIRouter()
    router.get("/v1/novel", dependencies=[require(Role.READ_ONLY)])(lambda: Novel())
    monkeypatch.setattr(realm, "router", router)
    assert "routes.realm" in app_module._ROUTERS
    with serving(redis_url, {role: [role.value] for role in Role}) as api:
        assert api.get("/v1/novel", headers=bearing("admin")).json() == {"secret": "!"}
        assert api.get("/v1/novel", headers=bearing("platform")).json() == {}


def test_the_allow_list_has_decided_on_every_field_that_a_key_or_a_token_can_reach(api):
    def is_the_admins(route):
        return any(getattr(one.dependency, "_roles", None) == (Role.ADMIN,) for one in route.dependencies)

    reached = set()
    unseen = [
        model
        for route in all_routes(api.app)
        if not is_the_admins(route)
        for model in models_in(route.response_model)
    ]
    while unseen:
        if (model := unseen.pop()) not in reached and model.__name__ not in allowed.WHOLE:
            reached.add(model)
            unseen += [inner for kind in fields_of(model).values() for inner in models_in(kind)]
    fields = [f"{model.__name__}.{name}" for model in reached for name in fields_of(model)]
    fields += {f"event.{key}" for data in DATA.values() if data is not Match for key in get_type_hints(data)}
    tables = allowed.FIELDS | {"event": allowed.EVENT_DATA}
    decided = [
        f"{model}.{name}" for model, rows in tables.items() for name in " ".join(rows.values()).split()
    ]
    assert not (undecided := set(fields) - set(decided)), f"decide in allowed.py on {sorted(undecided)}"
    assert not (gone := set(decided) - set(fields)), f"take out of allowed.py {sorted(gone)}"
    assert len(decided) == len(set(decided))
