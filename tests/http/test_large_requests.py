"""No request costs the server much more than ten times the largest body."""

import json
import re
import resource
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from pydantic import TypeAdapter

from matchmaker import Config
from matchmaker.http.bodies import MAX_MARKS
from matchmaker.models.fields import Input
from matchmaker.rules.registry import known_kinds, rule_class

MANY = MAX_MARKS - 2_000
TOO_MANY = "65,536 of the marks"
JSON = {"content-type": "application/json"}


def packed(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()


def ticket(name="a", **player):
    return {"queue": "q", "players": [{"id": name, **player}]}


def keys(count, value=0):
    return {f"{number:x}": value for number in range(count)}


def costly_requests():
    """The route, the body, and the status."""
    yield "POST /v1/matches", {"queue": "q", "teams": [[{}] * 340_000]}, 422
    yield "POST /v1/matches", {"queue": "q", "teams": [[{}] * 170] * 170}, 422
    yield "POST /v1/matches", {"queue": "q", "teams": [["a"] * 200] * 200}, 422
    yield "POST /v1/matches", {"queue": "q", "teams": [["a"]], "attributes": keys(MANY)}, 422
    yield "POST /v1/tickets", {"queue": "q", "players": [{"id": "a", "blocked": [0] * 300}] * 200}, 422
    yield "POST /v1/tickets", {**ticket(), **keys(MANY)}, 422
    yield "POST /v1/tickets", ticket(rtt=keys(MANY, "")), 422
    yield "POST /v1/tickets", ticket(attributes={"a": [[]] * 340_000}), 422
    yield "POST /v1/tickets/batch", [{}] * 340_000, 422
    yield "POST /v1/tickets/batch", {"a": [{}] * 340_000}, 422
    yield "POST /v1/tickets/batch", [ticket(attributes={"a": [{}] * 340_000})], 422
    yield "POST /v1/tickets/batch", [{"queue": "q", "players": [{}] * 60}] * 1_000, 200
    yield "POST /v1/tickets/batch", [ticket(**keys(MANY))], 200
    yield "POST /v1/tickets/batch", [ticket(**keys(110_000))], 200
    yield "POST /v1/tickets/batch", [ticket(blocked=["ab"] * 200_000)], 200
    yield "POST /v1/tickets/batch", [keys(120)] * 1_000, 200
    for rating in (1500, "high"):
        bulky = [ticket(f"r{n}", rating=rating, attributes={"a": [{"b": 0}] * 58}) for n in range(1_000)]
        yield "POST /v1/tickets/batch", bulky, 200
    yield "POST /v1/accepts", [keys(MANY)], 200
    yield "POST /v1/reports", [{"match_id": "m", "ranks": [""] * MANY}], 200
    yield "POST /v1/reports", [keys(250)] * 100, 200
    yield "POST /v1/boards/ranked/ratings", [keys(60)] * 1_000, 422
    yield "POST /v1/matches/m/report", {"ranks": [""] * MANY}, 422
    yield "POST /v1/matches/m/assign", {"assignment": keys(MANY)}, 422
    yield "PUT /v1/config", {"ratings": keys(MANY // 2, {})}, 422
    for count in (MANY, 8_000):
        yield "PUT /v1/config", {"queues": {"q": {"rules": {"r": {"kind": "share", **keys(count)}}}}}, 422
    yield "PUT /v1/config", {"queues": keys(1_000, keys(60))}, 422


@pytest.fixture
def process(backend, redis_url):
    """A server whose memory can be read, and a client of it."""
    if sys.platform != "linux":
        pytest.skip("reads /proc")
    command = [sys.executable, "-m", "matchmaker", "serve", "--port", "0", "--json", "--redis", redis_url]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as http:
                http.post("/v1/tickets", json=ticket("warm")).raise_for_status()
                http.get("/no/route")
                yield server.pid, http
        finally:
            server.terminate()


def megabytes(pid, field):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def test_the_costliest_bodies_are_answered_under_a_memory_cap(process):
    pid, http = process
    cap = round(megabytes(pid, "VmData") + 64) * 2**20
    resource.prlimit(pid, resource.RLIMIT_DATA, (cap, cap))
    for route, value, status in costly_requests():
        before = megabytes(pid, "VmHWM")
        response = http.request(*route.split(), content=packed(value), headers=JSON)
        assert response.status_code == status, response.text[:200]
        assert status == 200 or len(response.text) < 600
        assert megabytes(pid, "VmHWM") - before < 15, (route, response.text[:200])


def test_every_route_with_a_body_lists_only_a_few_faults(api):
    checked = 0
    for path, methods in api.get("/openapi.json").json()["paths"].items():
        for method in [method for method, route in methods.items() if "requestBody" in route]:
            url = re.sub(r"{.*?}", "x", path)
            response = api.request(method, url, json=keys(2_000))
            assert response.status_code == 422, path
            assert not re.search(r"and \d{2,} more", response.text), (path, response.text)
            assert TOO_MANY in api.request(method, url, json=[[]] * MAX_MARKS).text
            checked += 1
    assert checked > 20


def test_large_bodies_that_are_right_are_taken(api, backend):
    wary = ticket(blocked=[f"p{n}" for n in range(1_000)], attributes={"text": '\\"{[,' * 5_000})
    assert api.post("/v1/tickets", json=wary).json()["status"] == "waiting"
    rows = [{"player_id": f"p{n}", "rating": n} for n in range(1_000)]
    assert api.post("/v1/boards/ranked/ratings", json=rows).json() == {"imported": 1_000}
    config = api.get("/v1/config").json()
    config["queues"] |= {f"q{n}": config["queues"]["q"] for n in range(997)}
    config["queues"]["q0"] = {"rules": {"levels": {"kind": "spread", "attribute": "level", "max": {"0": 5}}}}
    assert len(api.put("/v1/config", content=packed(config), headers=JSON).json()["changes"]) == 997
    for path in Path(__file__).parents[2].glob("examples/*.toml"):
        example = Config.load(path).model_dump(mode="json")
        example["queues"] |= {f"more{n}": {} for n in range(300)}
        assert api.put("/v1/config?dry_run=true", json=example).status_code in (200, 409), path


def test_a_batch_may_have_more_commas_and_a_bad_ticket_in_it_fails_alone(api, backend):
    batch = [
        ticket(f"p{n}", rating=100 * n, attributes={"a": [0] * 20_000}) | {"id": f"p{n}"} for n in range(4)
    ]
    batch[1:1] = [7, ticket(blocked=[0] * 500)]
    outcomes = api.post("/v1/tickets/batch", json=batch).json()
    assert " ".join(one.get("id") or one["code"] for one in outcomes) == "p0 invalid invalid p1 p2 p3"
    assert outcomes[2]["message"].startswith("ticket: players.0.blocked.0:")


def test_every_list_and_table_that_users_write_fails_fast(api):
    def slow(node):
        if isinstance(node, dict) and node.get("type") != "model":
            items = node.get("items_schema") or node.get("values_schema") or {"type": "any"}
            if node.get("type") in ("list", "dict") and items["type"] != "any" and not node.get("fail_fast"):
                return True
            return any(slow(value) for key, value in node.items() if key not in ("metadata", "serialization"))
        return isinstance(node, list | tuple) and any(map(slow, node))

    def below(model):
        return {model}.union(*map(below, model.__subclasses__()))

    for kind in known_kinds():
        rule_class(kind)
    sent = tuple(f"matchmaker.{package}" for package in ("config", "http", "models", "rules"))
    models = [model for model in below(Input) if model.__module__.startswith(sent)]
    # These are built by the package itself.
    models = [model for model in models if not model.model_config.get("arbitrary_types_allowed")]
    assert len(models) > 40
    assert [
        f"{model.__name__}.{name}"
        for model in models
        for name, field in model.model_fields.items()
        if slow(TypeAdapter(field.rebuild_annotation()).core_schema)
    ] == [], "declare these with Items or Table"


def test_endless_headers_are_refused_and_long_ones_are_not(api):
    for _ in range(3):
        assert api.get("/healthz", headers={"cookie": "a" * 60_000}).status_code == 200
    with socket.create_connection((api.base_url.host, api.base_url.port), timeout=30) as caller:
        caller.sendall(b"GET /healthz HTTP/1.1\r\n" + b"a: b\r\n" * 11_000)
        assert caller.recv(100).startswith(b"HTTP/1.1 400")
