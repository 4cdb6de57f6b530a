from contextlib import ExitStack

import pytest

from matchmaker import Client
from tests.dashboard.pages import CONFIG
from tests.http.serving import serving


@pytest.fixture
def visit(browser, clock):
    """Opens the dashboard of a Redis. A script error, a breach of the policy or an outside request fails."""
    faults = []

    def open_page(url, keys=None, **device):
        address = str(stack.enter_context(serving(url, keys, clock)).base_url)
        page = stack.enter_context(browser.new_context(**device)).new_page()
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
    client.apply(CONFIG, by="olga")
    return client
