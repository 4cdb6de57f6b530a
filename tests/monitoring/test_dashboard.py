"""The dashboard in a real browser."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from matchmaker import Client
from matchmaker.http.keys import Role
from tests.builders import match_of, settle, solo
from tests.http.serving import serving
from tests.servers import Server

MARKUP = "<img src=x onerror=alert(1)>/?#%&"
SPAWNS = {"ct": [[0, 0, 0]], "t": [[0, 900, 0]]}
CONFIG = {
    "ratings": {"ranked": {}},
    "queues": {"q": {"window": {"0": 10, "60": 50}, "rating": "ranked", "bots_after": 4}},
    "ladders": {"aim": {"arenas": [{"name": "<b>pit</b>", **SPAWNS}]}},
}

expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser, clock):
    """Opens the dashboard of a Redis. A script error, a breach of the policy or an outside request fails."""
    faults = []

    def open_page(url, keys=None):
        address = str(stack.enter_context(serving(url, keys, clock)).base_url)
        page = stack.enter_context(browser.new_context()).new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Failed to load" in line.text or faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address)
        return page

    with ExitStack() as stack:
        yield open_page
    assert faults == []


@pytest.fixture
def client(redis_url, clock):
    client = Client(redis_url, clock=clock)
    client.apply(CONFIG)
    return client


def shows(page, selector, *texts):
    for text in texts:
        expect(page.locator(selector)).to_contain_text(text)


def test_a_realm_in_use_is_shown_in_full_with_names_as_text(visit, client, redis_url, clock):
    client.internal.sample()
    client.submit_many([solo(MARKUP, 100), solo("bob", 105), solo("lone", 700, allow_bots=True)])
    client.submit_many([solo("w" * 128, 2000), solo("near", 2030)])
    client.report(match_of(client, "bob").id, [1, 2])
    for name in ("<i>cy</i>", "dee", "eve"):
        client.ladder("aim").join(name)
    clock.advance(5)
    settle(client)
    client.internal.sample()
    client.internal.check_in("<u>worker</u>")

    page = visit(redis_url)
    shows(page, "#summary", "Tickets waiting2", "Human matches a minute12and 12 with bots")
    shows(page, "#queues", "2000 to 2001: 1 ticket", "Wait, estimated", "12 human, 12 with bots")
    shows(page, "#matches", MARKUP, "1 bot", "createdfinished")
    shows(page, "#boards", "1bob1516", MARKUP)
    shows(page, "#ladders", "<b>pit</b>", "<i>cy</i>", "Waiting: eve")
    shows(page, "#operations", "<u>worker</u>")

    page.locator("#matches").get_by_role("link", name=MARKUP).click()
    shows(page, "#details", MARKUP, "Matched after", "ranked1484")
    page.locator("#details a").click()
    shows(page, "#details", "Timeline", "+16", "-16")
    page.keyboard.press("Escape")
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_label("Player id").fill("w" * 128)
    page.keyboard.press("Enter")
    shows(page, "#details", "too far away in rating", "In 55 s", "window1050")

    assert page.locator("main, dialog").locator("img, i, u").count() == 0
    for box in ("html", "dialog"):
        assert page.locator(box).evaluate("box => box.scrollWidth") <= 360


def test_empty_states_say_what_is_missing_and_the_page_follows_the_realm(visit, redis_url, clock):
    page = visit(redis_url)
    shows(page, "main", "This realm has no queues", "No worker is running", "No recent matches", "minute–")  # noqa: RUF001
    Client(redis_url, clock=clock).apply(CONFIG)
    shows(page, "main", "Nobody is waiting", "No history yet", "Nobody has a rating", "Nobody is in an arena")
    for subject, answer in [("player=nobody", "no recent ticket"), ("match=gone", "no such match")]:
        page.evaluate("subject => location.hash = subject", subject)
        shows(page, "#details", answer)


def test_it_asks_for_a_key_until_it_has_one_that_may_read(visit, client, redis_url):
    page = visit(redis_url, {Role.READ_ONLY: "reader", Role.GAME_SERVER: "game"})
    for key in ("wrong", "game", "ключ"):
        page.locator("#refused").evaluate("line => line.textContent = ''")
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        shows(page, "#refused", "refused")
        expect(page.locator("main")).to_be_hidden()
    page.get_by_label("API key").fill("reader")
    page.keyboard.press("Enter")
    shows(page, "#connection", "Live")
    page.reload()
    shows(page, "#connection", "Live")


def test_an_outage_marks_the_figures_as_old_until_it_ends(visit, needs_server):
    with Server() as server:
        page = visit(server.url)
        shows(page, "#connection", "Live")
        server.kill()
        shows(page, "#problem", "Redis", re.compile(r"What is shown is from \d\d:\d\d:\d\d"))
        shows(page, "#connection", "Disconnected")
        server.start()
        expect(page.locator("#problem")).to_be_hidden()
        page.context.set_offline(True)
        shows(page, "#problem", "The server does not answer")
