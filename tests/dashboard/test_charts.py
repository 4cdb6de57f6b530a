"""A chart's values without a mouse, and the moves of a window that follows a target."""

from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.builders import settle, solo
from tests.dashboard.pages import CONFIG, QUEUE, fits_a_phone, go, shows
from tests.store.test_target_wait import DEAR_PING, far_apart, scales


@pytest.fixture
def play(client, clock):
    """Adds a period with this many matches."""

    def period(matches):
        client.submit_many([solo(f"p{clock.now}-{number}") for number in range(2 * matches)])
        clock.advance(5)
        settle(client)
        client.internal.sample()

    for matches in (0, 1, 2, 3):
        period(matches)
    return period


@pytest.mark.parametrize(("address", "within"), [("", "#queues"), ("queue=q", "#details")])
def test_the_arrow_keys_read_a_chart_and_a_refresh_keeps_their_place(visit, redis_url, play, address, within):
    page = visit(redis_url)
    go(page, address)
    chart = page.locator(within).get_by_role("slider", name="Matches a minute")
    page.locator(within).get_by_role("slider", name="Match quality").focus()
    readout = chart.locator(".readout")
    for key, rate in [("Tab", 36), ("Home", 12), ("ArrowLeft", 12), ("End", 36), ("ArrowLeft", 24)]:
        page.keyboard.press(key)
        expect(readout).to_contain_text(f"{rate} human")
    play(4)
    expect(chart).to_have_attribute("aria-valuemax", "3")
    expect(readout).to_be_visible()
    assert "24 human" in readout.inner_text() == chart.get_attribute("aria-valuetext")
    page.keyboard.press("Shift+Tab")
    expect(readout).to_be_hidden()


def test_a_touch_reads_a_chart_until_the_next_touch_elsewhere(visit, redis_url, play):
    page = visit(redis_url, has_touch=True)
    chart = page.get_by_role("slider", name="Matches a minute")
    expect(chart).to_be_visible()
    assert fits_a_phone(page)
    for x, rate in [(60, 12), (chart.bounding_box()["width"] - 2, 36)]:
        chart.tap(position={"x": x, "y": 40})
        expect(chart.locator(".readout")).to_contain_text(f"{rate} human")
    page.locator("h1").tap()
    expect(chart.locator(".readout")).to_be_hidden()


def test_a_queue_with_a_target_shows_its_scale_and_marks_each_move(visit, client, redis_url, clock):
    client.apply({**CONFIG, "queues": {"q": DEAR_PING}})
    for part in range(5):
        client.internal.sample()
        far_apart(clock, client, seconds=5, name=f"s{part}-")
    # So that the move is not on the chart's very edge.
    for _ in range(2):
        client.internal.sample()
        clock.advance(5)
    page = visit(redis_url)
    shows(page, "#queues", f"patience, for a p90 of 5 s\N{MULTIPLICATION SIGN}{scales(client)[-1]}")
    rates = page.get_by_role("slider", name="Matches a minute")
    expect(rates.locator(".flag", has_text="▲")).to_have_count(1)
    mark = rates.locator(".flag", has_text="▲").bounding_box()
    page.mouse.move(mark["x"] + mark["width"] / 2, mark["y"] + 40)
    expect(rates.locator(".readout")).to_contain_text("Patience rose from \N{MULTIPLICATION SIGN}1 to")
    go(page, "queue=q")
    expect(page.get_by_role("slider", name="as target_wait scales it")).to_be_visible()


def test_a_cleared_queue_leaves_the_matches_line_readable_and_marks_do_not_overprint(
    visit, client, redis_url, play
):
    client.pause("q")
    client.submit_many([solo(f"w{number}", 20 * number) for number in range(533)])
    play(0)
    client.clear_queue("q")
    client.resume("q")
    client.apply({**CONFIG, "queues": {"q": {**QUEUE, "window": 9}}})
    play(1)
    page = visit(redis_url)
    for title, top in [("Matches a minute", "40"), ("Tickets waiting", "600"), ("Left unmatched", "8K")]:
        expect(page.get_by_role("slider", name=title).locator(".y span").first).to_have_text(top)
    chart = page.get_by_role("slider", name="Matches a minute")
    for action in ("paused", "cleared", "resumed"):
        expect(chart).to_contain_text(f"The queue was {action}")
    boxes = sorted(
        (label.bounding_box() for label in chart.locator(".flag text").all()), key=lambda box: box["x"]
    )
    assert chart.locator(".flag").count() > len(boxes) > 0
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))
