"""A realm for the browser to look at, and short ways to use the page."""

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>/?#%&"
SPAWNS = {"ct": [[0, 0, 0]], "t": [[0, 900, 0]]}
QUEUE = {"window": {"0": 10, "60": 50}, "rating": "ranked", "bots_after": 4, "reconnect_grace": 30}
CONFIG = {
    "ratings": {"ranked": {"tiers": {"silver": 0, "gold": 1510}}},
    "queues": {"q": QUEUE},
    "ladders": {"aim": {"arenas": [{"name": "<b>pit</b>", **SPAWNS}]}},
    "penalties": {"leave": [300]},
}

expect.set_options(timeout=30_000)


def shows(page, selector, *texts):
    for text in texts:
        expect(page.locator(selector)).to_contain_text(text)


def go(page, subject):
    page.evaluate("subject => location.hash = subject", subject)


def look_up(page, text):
    page.keyboard.press("Escape")
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    return page.locator("html, dialog").evaluate_all("boxes => boxes.every(box => box.scrollWidth <= 360)")
