"""The console while things go wrong, in a real browser."""

import pytest
import redis
from playwright.sync_api import expect

from matchmaker import Client
from matchmaker.http.keys import Role
from tests.builders import solo
from tests.dashboard.pages import CONFIG, go, shows
from tests.servers import Server

FAULTS = {
    "full": (("CONFIG", "SET", "maxmemory", "1"), "Redis is full"),
    "refusing_writes": (("CONFIG", "SET", "min-replicas-to-write", "1"), "Redis refuses writes"),
    "realm_lost": (("FLUSHALL",), "Realm lost"),
}


@pytest.mark.parametrize("state", FAULTS)
def test_a_fault_of_redis_is_named_and_stays_in_sight(visit, needs_server, state):
    command, title = FAULTS[state]
    with Server() as server, Client(server.url) as client, redis.Redis.from_url(server.url) as connection:
        client.apply(CONFIG)
        page = visit(server.url, viewport={"width": 400, "height": 300})
        shows(page, "#connection", "Live")
        connection.execute_command(*command)
        shows(page, "#connection", title)
        assert client.status().redis == state
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(page.locator("#problem.bad")).to_be_in_viewport()
        assert "Create them" not in (text := page.locator("main").inner_text())
        assert state == "realm_lost" or "matchmaker worker" not in text
        go(page, "player=ann")
        expect(page.locator("#fault")).to_be_in_viewport()


def test_a_server_that_starts_on_an_empty_redis_says_so(visit, redis_url):
    shows(visit(redis_url), "#connection", "Redis is empty")


def test_a_locked_page_stays_locked_when_the_key_cannot_be_checked(visit, client, redis_url):
    client.submit_many([solo("secret-ann"), solo("bob")])
    page = visit(redis_url, {Role.READ_ONLY: "reader"})
    page.get_by_label("API key").fill("reader")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="secret-ann").click()
    shows(page, "#details", "Player secret-ann")
    page.keyboard.press("Escape")
    page.context.set_offline(True)
    page.get_by_role("button", name="Change key").click()
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    shows(page, "#refused", "could not be checked")
    shows(page, "#connection", "Locked")
    assert "secret-ann" not in page.content()


@pytest.mark.parametrize(("how", "told"), [("late", "Loading"), ("failing", "out of order")])
def test_one_slow_or_failing_request_takes_only_its_own_part_down(visit, client, redis_url, how, told):
    client.submit_many([solo("ann", 100), solo("bob", 900)])
    page, unanswered = visit(redis_url), []

    def spoil(route):
        if how == "late":
            unanswered.append(route)
        else:
            route.fulfill(status=503, json={"code": "unavailable", "message": "out of order"})

    shows(page, "#boards", "Nobody has a rating")
    for pattern in ("**/dashboard/holds?*", "**/dashboard/board?*"):
        page.route(pattern, spoil)
    go(page, "queue=q")
    shows(page, "#details", told, "Longest waits", "bob")
    client.submit(solo("cy", 2000))
    shows(page, "#summary", "Tickets waiting3")
    shows(page, "#boards", "This is from" if how == "failing" else "slow to answer")
    shows(page, "#connection", "Live")
    for route in unanswered:
        route.continue_()
    page.unroute_all()
    shows(page, "#details", "holds back the most players")
