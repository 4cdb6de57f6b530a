"""Operators' actions, in a real browser."""

import pytest
from playwright.sync_api import expect

from matchmaker.config import Config
from matchmaker.http.keys import Role
from tests.builders import match_of, party, settle, solo, statuses
from tests.dashboard.pages import CONFIG, MARKUP, QUEUE, fits_a_phone, go, shows


@pytest.fixture
def played(client):
    """A finished match, a live one that a player has left, a waiting ticket and a second configuration."""
    client.apply({**CONFIG, "queues": {"q": {**QUEUE, "window": 20}}}, by="olga", reason=MARKUP)
    client.submit_many([solo("ann"), solo("bob"), solo(MARKUP), solo("dee"), solo("lone", 9)])
    finished, live = match_of(client, "ann").id, match_of(client, "dee").id
    client.report(finished, [1, 2])
    client.leave(live, MARKUP)
    return finished, live


def act(page, within, label, *effects, delta=None):
    """By keyboard alone."""
    button = page.locator(within).get_by_role("button", name=label, exact=True)
    expect(button).to_be_enabled()
    button.press("Enter")
    expect(page.locator("#proceed")).to_be_enabled()
    if delta:
        page.keyboard.type(delta)
    shows(page, "#effect", *effects)
    page.get_by_label("Your name").fill("mia & co")
    page.keyboard.press("Tab")
    page.keyboard.type("case #7")
    page.keyboard.press("Enter")
    expect(page.locator("#confirm")).to_be_hidden()


def test_every_action_names_its_effect_and_is_audited(history, visit, client, redis_url, played):
    finished, live = played
    page = visit(redis_url)
    for label, effect, state in [
        ("Pause", "keeps its 1 waiting ticket", "paused"),
        ("Drain", "refuses new tickets", "draining"),
        ("Resume", "makes matches", "open"),
    ]:
        act(page, "#queues", label, effect)
        assert client.status().queues[0].state == state
        shows(page, "body > .outcome", f"Queue q is {state}.")
    client.submit_many([solo("x", 300), solo("y", 600)])
    go(page, "ticket=lone")
    act(page, "#details", "Cancel ticket", "takes lone out of queue q")
    go(page, "queue=q")
    act(page, "#details", "Clear", "cancels its 2 waiting tickets")
    assert statuses(client, "lone", "x", "y") == ["cancelled"] * 3
    go(page, f"match={live}")
    page.locator("#details").get_by_role("link", name=MARKUP).first.press("Enter")
    act(page, "#details", "Pardon", "forgets 1 leave", "lifts their lock-out")
    go(page, f"match={live}")
    act(page, "#details", "Void match", "its 2 players")
    go(page, f"match={finished}")
    act(page, "#details", "Invalidate result", "-16 on ranked", "+16 on ranked")
    go(page, "player=ann")
    act(page, "#details", "Adjust rating", "1500 → 1475 (-25)", delta="-25")
    assert client.get_rating("ranked", "ann").rating == 1475
    go(page, "configuration")
    shows(page, "#details", "by olga", MARKUP, "in force")
    act(page, "#details", "Roll back", "window")
    assert client.get_config() == Config.model_validate(CONFIG)

    trail = client.audit_trail()
    assert {(entry.by, entry.reason) for entry in trail} == {("mia & co", "case #7")}
    done = "pause drain resume cancel clear_queue pardon void invalidate adjust_rating rollback"
    assert " ".join(entry.action for entry in trail) == done
    go(page, "audit")
    expect(page.locator("#details .entry b")).to_have_text([e.action.replace("_", " ") for e in trail[::-1]])
    assert page.locator("dialog img").count() == 0
    assert fits_a_phone(page)


def test_nothing_happens_without_a_reason_and_a_refusal_is_shown(visit, client, redis_url, played):
    page = visit(redis_url)
    go(page, f"match={played[1]}")
    void = page.locator("#details").get_by_role("button", name="Void match")
    void.click()
    page.get_by_label("Your name").fill("mia")
    page.get_by_label("Reason").fill("  ")
    page.locator("#proceed").click()
    page.keyboard.press("Escape")
    expect(void).to_be_focused()
    void.click()
    expect(page.locator("#proceed")).to_be_enabled()
    page.route("**/void?*", lambda route: route.fulfill(status=409, json={"message": "it has finished"}))
    page.get_by_label("Your name").fill("mia")
    page.get_by_label("Reason").fill("too late")
    page.locator("#proceed").click()
    shows(page, "#failure", "finished")
    assert client.audit_trail() == []


def test_a_key_is_offered_only_what_it_may_do(visit, redis_url, played):
    page = visit(redis_url, {role: role.value for role in Role})
    pages = {"ticket=lone": "Ticket lone", "player=ann": "Player ann", f"match={played[1]}": "Timeline"}
    for key, offered in {
        "read_only": set(),
        "platform": {"Cancel ticket"},
        "moderator": {"Adjust rating", "Invalidate all results", "Void match"},
    }.items():
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        shows(page, "#connection", "Live")
        assert page.get_by_role("link", name="Audit trail").is_visible() == (key == "moderator")
        seen = set()
        for subject, title in {**pages, "configuration": "in force"}.items():
            go(page, subject)
            shows(page, "#details", title)
            seen |= set(page.locator("[data-action]").all_inner_texts())
        assert seen == offered
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Change key").click()


def test_the_history_names_a_rules_change_and_shows_a_rollback_at_once(visit, client, redis_url):
    for until in (40, 10):
        rules = {"crossplay": {"kind": "share", "attribute": "platform", "until": until}}
        client.apply({**CONFIG, "queues": {"q": {**QUEUE, "rules": rules}}})
    page = visit(redis_url)
    go(page, "configuration")
    shows(page, "#details", "queues.q.rules.crossplay: added", "rules.crossplay.until: 40.0 -> 10.0")
    act(page, "#details .entry:nth-child(2)", "Roll back", "until: 10.0 -> 40.0")
    shows(page, "#details .entry:first-child", "Version 4", "in force")


def confirm(page):
    page.get_by_label("Your name").fill("mia")
    page.get_by_label("Reason").fill("case #7")
    page.locator("#proceed").click()


def test_a_rollback_that_would_undo_a_colleagues_change_is_asked_again(visit, client, redis_url, played):
    page = visit(redis_url)
    go(page, "configuration")
    page.get_by_role("button", name="Roll back").click()
    shows(page, "#effect", "window")
    client.apply({**CONFIG, "queues": {"q": {**QUEUE, "window": 20, "ticket_ttl": 77}}}, by="olga")
    confirm(page)
    shows(page, "#confirm", "Nothing was done", "ticket_ttl: 77")
    assert client.get_config().queues["q"].ticket_ttl == 77
    confirm(page)
    expect(page.locator("#confirm")).to_be_hidden()
    assert client.get_config() == Config.model_validate(CONFIG)


def test_what_a_colleague_has_just_done_is_not_reported_as_mine(visit, client, redis_url, played):
    page = visit(redis_url)
    for subject, label, colleague, told in [
        (
            f"match={played[0]}",
            "Invalidate result",
            lambda: client.invalidate(played[0], "olga", "x"),
            "by olga",
        ),
        (f"match={played[1]}", "Void match", lambda: client.void(played[1]), "already ended"),
        ("ticket=lone", "Cancel ticket", lambda: client.cancel("lone"), "already cancelled"),
        ("queue=q", "Pause", lambda: client.pause("q"), "already paused"),
    ]:
        go(page, subject)
        page.locator("#details").get_by_role("button", name=label).click()
        expect(page.locator("#proceed")).to_be_enabled()
        colleague()
        confirm(page)
        shows(page, "#confirm", "Nothing was done", told)
        expect(page.locator("#proceed")).to_be_disabled()
        page.get_by_role("button", name="Go back").click()
    assert "mia" not in {entry.by for entry in client.audit_trail()}


def test_clearing_a_queue_names_its_players_and_the_other_queues_that_lose_them(visit, client, redis_url):
    client.apply({"queues": {name: {"team_size": 5} for name in ("q", "casual", "mixed")}})
    client.submit_many(
        [
            party("four", dict.fromkeys("abcd", 1500), also=["casual"]),
            party("three", dict.fromkeys("xyz", 1500), "mixed", also=["q"]),
        ]
    )
    page = visit(redis_url)
    shows(page, "#summary", "Tickets waiting27 players")
    go(page, "queue=q")
    act(page, "#details", "Clear", "2 waiting tickets (7 players)", "casual loses 1, mixed loses 1")


def test_results_behind_many_cancelled_matches_can_be_seen_and_taken_back(
    history, visit, client, redis_url, clock
):
    client.apply({"ratings": CONFIG["ratings"], "queues": {"q": {"rating": "ranked", "accept_within": 9}}})
    for number in range(35):
        clock.advance(1)
        client.submit_many([solo("zed", id=f"z{number}"), solo(f"p{number}")])
        if number < 14:
            client.accept(f"p{number}", f"p{number}")
            match = client.accept(f"z{number}", "zed")
            client.report(match.id, [1 + (team.players[0].id != "zed") for team in match.teams])
        else:
            client.decline(f"z{number}", "zed")
            client.cancel(f"p{number}")
    settle(client)
    page = visit(redis_url)
    go(page, "player=zed")
    page.get_by_role("button", name="Invalidate all results").click()
    shows(page, "#effect li:first-child", "zed: -")
    page.get_by_role("button", name="Go back").click()
    page.get_by_role("link", name="Older matches").click()
    expect(page.locator("#details .badge", has_text="won")).to_have_count(14)
    act(page, "#details", "Invalidate all results", "14 results")
    expect(page.locator("#details s")).to_have_count(14)


def test_a_take_back_across_a_season_is_under_each_board_and_rounded_one_way(
    history, visit, client, redis_url
):
    client.apply({**CONFIG, "ratings": {"ranked": {}, "next": {}}})
    client.import_ratings(
        "ranked", [{"player_id": "ann", "rating": 1500.4}, {"player_id": "bob", "rating": 1510}]
    )
    client.submit_many([solo("ann"), solo("bob")])
    match = match_of(client, "ann")
    client.report(match.id, [1 + (team.players[0].id != "ann") for team in match.teams])
    client.start_season("ranked", "next")
    settle(client)
    page = visit(redis_url)
    go(page, f"match={match.id}")
    shows(page, "#details", "(+16.4)")
    act(page, "#details", "Invalidate result", "ann: -16.4 on ranked", "ann: -8.2 on next")
    settle(client)
    page.reload()
    go(page, "player=ann")
    for board, refund in (("ranked", "(-16.4)"), ("next", "(-8.2)")):
        under = page.locator("#details .titled", has_text=f"Rating on {board}").locator("~ .steady").first
        expect(under.get_by_text("result taken back")).to_have_count(1)
        expect(under).to_contain_text(refund)


def test_my_own_action_shows_at_once_in_the_list_that_i_came_from(visit, client, redis_url, played):
    page = visit(redis_url)
    last = client.leaderboard("ranked")[-1].player_id
    page.locator("#boards").get_by_role("link", name=last).press("Enter")
    act(page, "#details", "Adjust rating", "+500", delta="500")
    page.keyboard.press("Escape")
    shows(page, "#boards tbody tr:first-child", last, "1984")


def test_a_match_shows_its_scores_and_its_result_can_be_corrected(history, visit, client, redis_url):
    client.submit_many([solo("ann"), solo("bob")])
    match = match_of(client, "ann")
    first, second = (team.players[0].id for team in match.teams)
    client.report(match.id, [1, 2], scores={"ann": 13, "bob": 0}, stats={"ann": {"gun": MARKUP}})
    settle(client)
    page = visit(redis_url)
    go(page, f"match={match.id}")
    shows(page, "#details", f'score 13; {{"gun":"{MARKUP}"}}', "score 0")
    page.get_by_role("button", name="Correct result").click()
    expect(page.get_by_label(f"({first})")).to_have_value("1")
    confirm(page)
    shows(page, "#failure", "already has")
    for player, place in ((first, "2"), (second, "1")):
        page.get_by_label(f"({player})").fill(place)
    assert fits_a_phone(page)
    confirm(page)
    shows(page, "#details", "corrected", "by: mia")
    assert [client.get_rating("ranked", player).rating for player in (first, second)] == [1484, 1516]
    settle(client)
    go(page, f"player={second}")
    shows(page, "#details", "result corrected", "1484 → 1516 (+32)")
