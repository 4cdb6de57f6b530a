"""The OpenAPI document as a generator needs it, and the page that tries it."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import fakeredis
import jsonschema_rs
import pytest
from playwright.sync_api import expect

from matchmaker import AsyncClient
from matchmaker.http.app import create_app
from matchmaker.http.keys import Role
from matchmaker.http.openapi.events import DATA
from matchmaker.http.openapi.generators import EXACT
from matchmaker.http.webhooks import WebhookGameServer
from matchmaker.schemas.plain import nested
from tests.builders import events
from tests.http.serving import serving
from tests.monitoring.programs import ROOT
from tests.upgrades.history import play


@pytest.fixture(scope="module")
def document():
    return create_app(AsyncClient(fakeredis.FakeAsyncRedis())).openapi()


def routes(document):
    return [route for methods in document["paths"].values() for route in methods.values()]


def validate(value, schema, document):
    jsonschema_rs.Draft202012Validator({**schema, "components": document["components"]}).validate(value)


def test_every_route_has_a_clean_id_a_description_and_described_parameters(document):
    ids = [route["operationId"] for route in routes(document)]
    assert len(set(ids)) == len(ids)
    assert [one for one in ids if not re.fullmatch(r"[a-z]+(_[a-z]+)*", one)] == []
    assert [route["operationId"] for route in routes(document) if not route.get("description")] == []
    parameters = [one for route in routes(document) for one in route.get("parameters", ())]
    assert {one["name"] for one in parameters if not one.get("description")} == set()


def test_every_body_has_an_example_that_fits_it(document):
    bodies = {
        route["operationId"]: route["requestBody"]["content"]["application/json"]
        for route in routes(document)
        if "requestBody" in route
    }
    assert [name for name, body in bodies.items() if "example" not in body] == []
    for body in bodies.values():
        validate(body["example"], body["schema"], document)


def test_every_field_has_a_description(document):
    models = document["components"]["schemas"]
    fields = {
        (name, key): f for name, model in models.items() for key, f in model.get("properties", {}).items()
    }
    assert [place for place, field in fields.items() if not field.get("description")] == []


def test_real_events_fit_the_union_and_the_manual_lists_no_other(document):
    client, _, _ = play(fakeredis.FakeRedis(server=fakeredis.FakeServer()))
    models = document["components"]["schemas"]
    for event in events(client):
        member = models["Event"][EXACT]["discriminator"]["mapping"][event.type].rpartition("/")[2]
        validate(event.model_dump(mode="json"), models[member], document)
        data = models[models[member]["properties"]["data"]["$ref"].rpartition("/")[2]]
        assert event.data.keys() <= data["properties"].keys(), event.type
    manual = (ROOT / "docs/events.md").read_text(encoding="utf-8")
    first_cells = "".join(re.findall(r"^\| (.*?) \|", manual, re.MULTILINE))
    assert set(re.findall(r"`([a-z]+\.[a-z_]+)`", first_cells)) == DATA.keys()


def test_a_reader_enters_a_key_makes_a_ticket_and_reads_it_back(backend, redis_url, clock, browser):
    backend.apply({"queues": {"duel": {}}})
    faults = []
    with serving(redis_url, {Role.ADMIN: ["open-sesame"]}, clock) as api, browser.new_context() as window:
        page, address = window.new_page(), str(api.base_url)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address)
        page.get_by_role("link", name="API").click()
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".auth-container input").first.fill("open-sesame")
        page.get_by_role("button", name="Apply credentials").first.click()
        page.get_by_role("button", name="Close", exact=True).first.click()

        def execute(operation, **parameters):
            block = page.locator(f"#operations-tickets-{operation}")
            block.locator(".opblock-summary-control").click()
            for name, value in parameters.items():
                block.get_by_placeholder(name).fill(value)
            block.get_by_role("button", name="Execute").click()
            expect(block.locator(".live-responses-table")).to_contain_text(
                '"status": "waiting"', timeout=30_000
            )

        execute("submit")
        execute("get_ticket", ticket_id=backend.get_player("ann").ticket.id)
    assert faults == []


def test_every_number_keeps_its_precision_in_a_generated_client(document):
    numbers = [schema for schema in nested(document) if schema.get("type") in ("number", ["number", "null"])]
    assert {schema.get("format") for schema in numbers} == {"double"}


def test_a_real_webhook_fits_the_document(document, backend):
    backend.apply({"queues": {"duel": {}}})
    sent = []

    async def exchange(request):
        sent.append(request)
        return 200, b"{}"

    game_server = WebhookGameServer("http://127.0.0.1/webhook", secret="whsec_" + "a" * 32)
    game_server._exchange = exchange
    with ThreadPoolExecutor() as threads:
        threads.submit(game_server.start_match, backend.create_match("duel", [["ann"], ["bob"]])).result()
    call = document["webhooks"]["match"]["post"]
    schema = call["requestBody"]["content"]["application/json"]["schema"]
    validate(json.loads(sent[0].content), schema, document)
    assert {header["name"] for header in call["parameters"]} <= set(sent[0].headers)
