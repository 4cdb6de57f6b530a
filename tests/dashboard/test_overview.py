"""The dashboard's first page, in a real browser."""

import re

from playwright.sync_api import expect

from matchmaker import Client
from matchmaker.http.keys import Role
from tests.builders import match_of, settle, solo
from tests.dashboard.pages import CONFIG, MARKUP, QUEUE, fits_a_phone, go, look_up, shows
from tests.servers import Server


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
    shows(
        page,
        "#summary",
        "Tickets waiting2",
        "Human matches a minute2412 of them on ladders; and 12 with bots",
    )
    shows(page, "#queues", "2000 to 2001: 1 ticket", "Wait, estimated", "12 human, 12 with bots")
    shows(page, "#matches", MARKUP, "1 bot", "createdfinished")
    shows(page, "#boards", "1bob1516", MARKUP)
    shows(page, "#ladders", "<b>pit</b>", "<i>cy</i>", "Waiting: eve")
    shows(page, "#operations", "<u>worker</u>")

    page.locator("#matches").get_by_role("link", name=MARKUP).click()
    shows(page, "#details", MARKUP, "matched", "Rating on ranked", "rating1484")
    page.locator("#details a[href^='#match']").first.click()
    shows(page, "#details", "Timeline", "+16", "-16")
    look_up(page, "w" * 128)
    told = client.explain("w" * 128)
    shows(page, "#details", told.summary, told.ruled_out[0].message, "In 55 s", "window1050")

    assert page.locator("main, dialog").locator("img, i, u").count() == 0
    assert fits_a_phone(page)


def test_empty_states_say_what_is_missing_and_the_page_follows_the_realm(visit, redis_url, clock):
    page = visit(redis_url)
    shows(page, "main", "This realm has no queues", "No worker is running", "No recent matches", "minute–")  # noqa: RUF001
    Client(redis_url, clock=clock).apply(CONFIG)
    shows(page, "main", "Nobody is waiting", "No history yet", "Nobody has a rating", "Nobody is in an arena")
    for subject, answer in [("player=nobody", "no recent ticket"), ("match=gone", "no such match")]:
        go(page, subject)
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
        Client(server.url).apply(CONFIG)
        page = visit(server.url)
        shows(page, "#connection", "Live")
        go(page, "player=ann")
        shows(page, "#details", "no recent ticket")
        server.kill()
        shows(page, "#stale", "Redis", "What is shown is from")
        shows(page, "#problem", "Redis", re.compile(r"What is shown is from \d\d:\d\d:\d\d"))
        shows(page, "#connection", "Disconnected")
        server.start()
        shows(page, "#connection", "Realm lost")
        Client(server.url).apply(CONFIG)
        expect(page.locator("#problem")).to_be_hidden()
        expect(page.locator("#stale")).to_be_hidden()
        page.context.set_offline(True)
        shows(page, "#problem", "The server does not answer")


def test_averages_name_their_span_and_charts_mark_a_change(visit, client, redis_url, clock):
    client.internal.sample()
    client.submit_many([solo("ann", 100), solo("bob", 108), solo("cy", 900)])
    client.cancel("cy")
    clock.advance(4)
    client.apply({**CONFIG, "queues": {"q": {**QUEUE, "window": 99}}}, by="olga")
    clock.advance(6)
    client.internal.sample()
    page = visit(redis_url)
    shows(page, "#summary", "average over the last 10 s")
    shows(
        page, "#queues", "Matched over the last 10 s", "tickets cancelled1", "6 tickets cancelled", "8 points"
    )
    quality = page.locator("figure", has_text="Match quality")
    quality.get_by_role("slider").hover()
    expect(quality.locator(".readout")).to_contain_text(re.compile(r"8 points.*by olga.*window", re.DOTALL))
    assert quality.locator(".flag line").first.get_attribute("x1") == "90%"
    clock.advance(60)
    shows(page, "#summary", re.compile(r"average from \d\d:\d\d:\d\d to"))


def test_a_young_queues_matches_count_over_the_realms_span(visit, client, redis_url, clock):
    for _ in range(59):
        client.internal.sample()
        clock.advance(5)
    client.apply({**CONFIG, "queues": {"q": QUEUE, "young": {}}})
    client.submit_many([solo(f"p{number}", queue="young") for number in range(12)])
    client.internal.sample()
    clock.advance(5)
    client.internal.sample()
    shows(visit(redis_url), "#summary", "Human matches a minute1.2average over the last 5 min")


def test_a_ladder_under_the_pointer_is_held_whole(visit, client, redis_url):
    ladder = client.ladder("aim")
    for name in ("ann", "bob"):
        ladder.join(name)
    number = ladder.advance().round
    page = visit(redis_url)
    page.locator("#ladders").get_by_role("link", name="ann").hover()
    ladder.leave("bob")
    ladder.join("cy")
    ladder.advance()
    shows(page, "#ladders .held", f"round{number}", "bob")
    page.mouse.move(0, 0)
    shows(page, "#ladders", f"round{number + 1}", "cy")


def test_a_failed_match_does_not_wait_for_a_server(visit, client, redis_url):
    client.apply({**CONFIG, "delivery": {}})
    client.submit_many([solo("a", 1), solo("b", 1), solo("c", 100), solo("d", 100)])
    client.internal.begin_attempts(client.internal.lease_placements(10, 30))
    client.fail_placement(match_of(client, "a").id)
    shows(visit(redis_url), "#summary", "Live matches11 waiting for a server")


def test_links_stand_still_under_the_pointer_and_the_focus(visit, client, redis_url, clock):
    client.submit_many([solo("a"), solo("b")])
    page = visit(redis_url)
    first = page.locator("#matches a").first
    for use, leave in [(first.hover, lambda: page.mouse.move(0, 0)), (first.focus, first.blur)]:
        use()
        target, player = first.get_attribute("href"), f"c{clock.now}"
        clock.advance(1)
        client.submit_many([solo(player), solo(f"d{clock.now}")])
        expect(page.locator("#matches .held")).to_be_visible()
        assert first.get_attribute("href") == target
        leave()
        expect(first).to_have_attribute("href", f"#match={match_of(client, player).id}")
