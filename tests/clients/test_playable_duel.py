"""The example game, started by its own command and played in two tabs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.monitoring.programs import ROOT

expect.set_options(timeout=30_000)


@pytest.fixture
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


def test_two_tabs_queue_accept_play_reconnect_and_see_their_ratings_move(game, browser):
    faults = []
    with browser.new_context() as window:
        window.on("weberror", lambda error: faults.append(error.error))
        tabs = ann, bob = window.new_page(), window.new_page()
        for tab, name in zip(tabs, ("ann", "<b>bob</b>")):
            tab.goto(game)
            tab.get_by_label("Your name").fill(name)
            tab.get_by_role("button", name="Sign in").click()
            tab.get_by_role("button", name="Find a duel").click()
        for tab in tabs:
            tab.get_by_role("button", name="Accept").click()
        expect(ann.get_by_role("status")).to_have_text("Get five pulls ahead of <b>bob</b>!")
        ann.get_by_role("button", name="Pull").click()
        expect(bob.get_by_label("Your lead")).to_have_js_property("value", -1)

        bob.goto("about:blank")
        expect(ann.get_by_role("status")).to_contain_text("Waiting for <b>bob</b>")
        bob.goto(game)
        expect(bob.get_by_label("Your lead")).to_have_js_property("value", -1)
        for _ in range(4):
            ann.get_by_role("button", name="Pull").click()
        expect(ann.get_by_role("status")).to_have_text("You won. Your rating went from 1500 to 1516.")
        expect(bob.get_by_role("status")).to_have_text("You lost. Your rating went from 1500 to 1484.")
        expect(bob.locator("#me")).to_have_text("<b>bob</b>, rated 1484")
    assert faults == []
