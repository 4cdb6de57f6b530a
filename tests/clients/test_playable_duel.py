"""The example game, started by its own command and played as real players would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.monitoring.programs import ROOT

expect.set_options(timeout=40_000)


@pytest.fixture(scope="module")
def game(npm, needs_server):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["node", ROOT / "examples/playable-duel/start.js", "0"]
    with subprocess.Popen(
        command, env={**os.environ, "PATH": path}, stdout=subprocess.PIPE, text=True
    ) as node:
        try:
            yield re.search(r"http://\S+", node.stdout.readline())[0]
        finally:
            node.terminate()
    assert node.returncode == 0


@pytest.fixture
def tab_of(game, browser):
    """Opens a tab and signs in. A script error fails the test."""
    faults = []

    def open_tab(name):
        tab = window.new_page()
        tab.goto(game)
        tab.get_by_label("Your name").fill(name)
        click(tab, "Sign in")
        return tab

    with browser.new_context() as window:
        window.on("weberror", lambda error: faults.append(error.error))
        yield open_tab
    assert faults == []


def click(tab, label, times=1):
    for _ in range(times):
        tab.get_by_role("button", name=label, exact=True).click()


def says(tab, text):
    expect(tab.get_by_role("status")).to_contain_text(text)


def meet(*tabs):
    for tab in tabs:
        click(tab, "Find a duel")
    for tab in tabs:
        says(tab, "An opponent is found.")


def test_two_players_queue_accept_play_reconnect_and_see_their_ratings_move(game, tab_of):
    tabs = ann, bob = tab_of("ann"), tab_of("<b>bob</b>")
    ann.get_by_role("button", name="Find a duel").evaluate("button => { button.click(); button.click(); }")
    says(ann, "Looking for an opponent")
    click(bob, "Find a duel")
    for tab in tabs:
        click(tab, "Accept")
    says(ann, "Get five pulls ahead of <b>bob</b>!")
    click(ann, "Pull")
    expect(bob.get_by_label("Your lead")).to_have_js_property("value", -1)

    bob.goto("about:blank")
    says(ann, "Waiting for <b>bob</b>")
    bob.goto(game)
    second = tab_of("ann")
    click(second, "Pull")
    expect(ann.get_by_label("Your lead")).to_have_js_property("value", 2)
    second.close()

    late = bob.get_by_role("button", name="Pull").element_handle()
    click(ann, "Pull", 3)
    says(ann, "You won. Your rating went from 1500 to 1516.")
    says(bob, "You lost.")
    with bob.expect_response("**/pull*"):
        late.evaluate("button => button.click()")
    expect(bob.locator("#me")).to_have_text("<b>bob</b>, rated 1484")
    expect(bob.get_by_role("status")).to_have_text("You lost. Your rating went from 1500 to 1484.")


def test_a_player_is_told_of_a_decline_a_silence_and_an_opponent_who_never_comes(tab_of):
    cy, dee = tab_of("cy"), tab_of("dee")
    meet(cy, dee)
    click(dee, "Decline")
    says(dee, "You declined.")
    says(cy, "Your opponent declined.")

    meet(dee)
    click(cy, "Accept")
    says(dee, "Time ran out before you accepted.")
    says(cy, "Your opponent did not accept in time.")

    meet(dee)
    with dee.expect_response("**/accept"):
        click(dee, "Accept")
    dee.close()
    click(cy, "Accept")
    says(cy, "dee did not come, so the match is off.")
    click(cy, "Find a duel")
    click(cy, "Cancel")
    says(cy, "You have left the queue.")


@pytest.mark.parametrize("away", ["**/api/**", "**/v1/**"])
def test_a_player_is_told_while_the_server_is_away(tab_of, away):
    ed = tab_of("ed")
    click(ed, "Find a duel")
    says(ed, "Looking for an opponent")
    ed.route(away, lambda route: route.abort())
    ed.reload()
    expect(ed.get_by_role("alert")).to_contain_text("The server is away.")
    ed.unroute(away)
    expect(ed.get_by_role("alert", include_hidden=True)).to_be_empty()
    click(ed, "Cancel")
    says(ed, "You have left the queue.")


def test_friends_meet_by_a_code_and_play_twice(tab_of):
    flo, gil, hal = tab_of("flo"), tab_of("gil"), tab_of("hal")
    click(flo, "Play a friend")
    says(flo, "Tell your friend the code")
    code = flo.get_by_role("status").inner_text().split()[-1].rstrip(".")
    for tab, typed, answer in [
        (gil, "nonsense", "No lobby has that code."),
        (gil, f"{code[:4]} {code[4:]}".lower(), "You are with flo."),
        (hal, code, "That lobby is full."),
    ]:
        tab.get_by_label("Your friend's code").fill(typed)
        click(tab, "Join")
        says(tab, answer)

    for winner, loser in ((flo, gil), (gil, flo)):
        click(gil, "Ready")
        click(flo, "Start")
        click(winner, "Pull", 5)
        says(winner, "You won.")
        says(loser, "You lost.")
    expect(flo.locator("#me")).to_have_text("flo, rated 1500")
    click(flo, "Leave")
    says(flo, "You have left the lobby.")
    says(gil, f"flo has left. Tell your friend the code {code}.")
