"""Answering a player, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from matchmaker import Client, Player, Ticket
from tests.builders import match_of, settle, solo
from tests.dashboard.pages import CONFIG, MARKUP, fits_a_phone, go, look_up, shows


def test_one_box_finds_a_player_a_ticket_and_a_match_as_the_page_shows_it(visit, client, redis_url):
    client.submit_many([solo("ann", id="t-100"), solo("bob", id="t-101")])
    client.submit(solo("cy", 9, id=MARKUP, attributes={"mode": MARKUP}))
    match = match_of(client, "t-100")
    page = visit(redis_url)
    short = page.locator("#matches a").first.inner_text()
    assert short == match.id[:8]
    for text, answer in [
        (" ann\u00a0", "Player ann"),
        (f"  {short} ", f"Match {match.id}"),
        ("t-10", "tickett-100tickett-101"),
        ("nobody", "No player, ticket, match or lobby"),
        (MARKUP, f"Ticket {MARKUP}"),
    ]:
        look_up(page, text)
        shows(page, "#details", answer)
    shows(page, "#details", client.explain(MARKUP).summary, f'mode: "{MARKUP}"')
    assert page.locator("dialog img").count() == 0
    assert fits_a_phone(page)
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_match_has_the_boards_ratings_words_for_its_result_and_no_epoch_time(visit, client, redis_url):
    client.submit_many([solo("ann", 1520), solo("bob", 1520)])
    match = match_of(client, "ann")
    client.disconnect(match.id, "bob")
    client.report(match.id, [1, 2])
    page = visit(redis_url)
    go(page, f"match={match.id}")
    shows(page, "#details", "won", "lost", "15201500 → 1516 (+16)", "1500 → 1484 (-16)", "reconnect by: 1")
    assert not re.search(r"\b1700000\d{3}\b", page.locator("#details").inner_text())
    client.invalidate(match.id, "mia", "boosting")
    expect(page.locator("#details s")).to_have_count(2)
    shows(page, "#details", "(+16)invalidated")
    assert fits_a_phone(page)


def test_a_players_page_has_their_past(history, visit, redis_url, clock):
    with Client(redis_url, clock=clock) as client:
        client.apply(CONFIG)
        for number, ranks in enumerate([[1, 1], [1, 2]]):
            client.submit_many([solo("ann", id=f"a{number}"), solo("bob", id=f"b{number}")])
            client.report(match_of(client, f"a{number}").id, ranks)
            clock.advance(1)
        winner = client.leaderboard("ranked")[0].player_id
        client.adjust_rating("ranked", winner, 10, by="mia", reason="outage")
        client.submit_many([solo(winner, id="last"), solo("cy")])
        client.leave(match_of(client, "last").id, winner)
        settle(client)
    page = visit(redis_url)
    go(page, f"player={winner}")
    shows(page, "#details", "tiergold", "drawn", "won", "1500 → 1516 (+16)", "1516 → 1526 (+10)")
    shows(page, "#details", "Locked out", "5 min from now", "1 leave")
    expect(page.locator("#details .dot")).to_have_count(3)
    assert ("MATCHMAKER_HISTORY_URL" in page.locator("#details").inner_text()) != bool(history)
    assert fits_a_phone(page)


@pytest.mark.parametrize("history", ["sqlite", "postgresql"], indirect=True)
def test_last_nights_tickets_are_found_by_the_player_and_have_pages(history, visit, client, redis_url, clock):
    settle(client)
    for number in range(22):
        client.submit(Ticket(id=f"t{number}", queue="q", players=[Player(id="ann", rtt={"eu": 140})]))
        clock.advance(599)
        client.cancel(f"t{number}")
    settle(client)
    clock.advance(8 * 3_600)
    settle(client)
    assert client.get_player("ann").recent == []
    page = visit(redis_url)
    shows(page, "#operations", "Historyhas yet to getmatches0")
    look_up(page, "ann")
    shows(page, "#details", "Latest tickets", "t21 q", "eu 140 ms", "cancelledrequested10 min")
    page.get_by_role("link", name="Older tickets").click()
    expect(page.locator("#details tbody code")).to_have_text(["t1", "t0"])
    assert fits_a_phone(page)


def test_an_id_that_only_begins_so_is_listed_and_not_opened(visit, client, redis_url):
    client.submit(solo("anna77", id="anna77-t1"))
    page = visit(redis_url)
    look_up(page, "anna")
    shows(page, "#details", "partial matches", "anna77-t1")
    assert page.locator("#details [data-action]").count() == 0


def test_an_explanation_can_be_copied_and_keeps_its_selection(visit, client, redis_url, clock):
    client.submit_many([solo("ann"), solo("bob", 1530)])
    page = visit(redis_url, permissions=["clipboard-read", "clipboard-write"])
    go(page, "ticket=ann")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    told = client.explain("ann")
    assert page.evaluate("navigator.clipboard.readText()") == told.summary
    page.locator("#details .told").select_text()
    clock.advance(7)
    expect(page.locator("#details .told.held")).to_be_visible()
    assert told.sentences[-1].text in page.evaluate("getSelection().toString()")


def test_a_board_has_pages_and_tells_of_those_without_a_rank(visit, client, redis_url):
    client.apply({**CONFIG, "ratings": {"ranked": {"placement_games": 5}}})
    client.import_ratings("ranked", [{"player_id": "new", "rating": 1500, "games": 1}])
    page = visit(redis_url)
    shows(page, "#boards", "1 player has a rating but no rank, with fewer than 5 games")
    client.import_ratings(
        "ranked", [{"player_id": f"p{n}", "rating": 2000 - n, "games": 9} for n in range(60)]
    )
    page.get_by_role("link", name="All 60 ranked players").click()
    page.get_by_role("link", name="Lower").click()
    shows(page, "#details", "51 to 60 of 60", "60p591941", "Higher")
    assert fits_a_phone(page)


def test_a_queues_page_names_the_rule_that_holds_most_players_back(visit, client, redis_url):
    client.submit_many([solo(f"p{n}", 100 * n) for n in range(4)])
    page = visit(redis_url)
    page.get_by_role("link", name="q", exact=True).click()
    shows(page, "#details", "The rule window holds back the most players: 4 of the 4", "Longest waits")
    assert fits_a_phone(page)


def test_a_rating_by_role_shows_on_the_players_page_and_the_boards(history, visit, client, redis_url):
    queue = {"team_size": 2, "roles": {"tank": 1, "healer": 1}, "rating": "roles"}
    client.apply({"ratings": {"roles": {"by_role": True}}, "queues": {"duo": queue}})
    for name, role in zip(("ann", "bob", "cy", "dee"), ("tank", "healer") * 2):
        client.submit(Ticket(id=name, queue="duo", players=[Player(id=name, roles=[role])]))
    settle(client)
    client.report(match_of(client, "ann").id, [1, 2])
    settle(client)
    page = visit(redis_url)
    go(page, "board=roles")
    page.get_by_role("link", name="tank").click()
    shows(page, "#details", "Leaderboard roles as tank", "1 to 2 of 2")
    page.locator("#details").get_by_role("link", name="ann").click()
    as_tank = page.locator("#details .titled", has_text="Rating on roles as tank")
    expect(as_tank.locator("~ figure .dot").first).to_be_attached()
    before = client.get_rating("roles", "ann", role="tank").rating
    as_tank.get_by_role("button").click()
    shows(page, "#question", "on roles as tank?")
    for label, text in (("Points to add", "40"), ("Your name", "mia"), ("Reason", "outage")):
        page.get_by_label(label).fill(text)
    page.locator("#proceed").click()
    expect(page.locator("#confirm")).to_be_hidden()
    assert client.get_rating("roles", "ann", role="tank").rating == pytest.approx(before + 40)


def test_a_ticket_shows_the_match_on_offer_and_a_match_its_cost(visit, client, redis_url, clock):
    client.apply({"queues": {"q": {"target_wait": {"p90": 60}}}})
    client.submit_many([solo("ann", 1200), solo("bob", 1900)])
    settle(client)
    page = visit(redis_url)
    go(page, "ticket=ann")
    told = client.explain("ann")
    assert told.offer
    shows(page, "#details", told.summary)
    for _ in range(50):
        clock.advance(10)
        settle(client)
    match = match_of(client, "ann")
    go(page, f"match={match.id}")
    shows(page, "#details", f"cost: spread{match.cost.spread:,.0f}")
