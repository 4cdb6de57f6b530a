from contextlib import ExitStack

import pytest

from matchmaker import Client
from tests.dashboard.pages import CONFIG
from tests.history.conftest import postgres  # noqa: F401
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
    with Client(redis_url, clock=clock) as client:
        client.apply(CONFIG, by="olga")
        yield client


@pytest.fixture(params=[None, "sqlite", "postgresql"])
def history(request, tmp_path, monkeypatch):
    """Runs a test with no history and with each kind. Ask for it before `client`."""
    if request.param == "sqlite":
        monkeypatch.setenv("MATCHMAKER_HISTORY_URL", f"sqlite:///{tmp_path}/history.db")
    elif request.param:
        monkeypatch.setenv("MATCHMAKER_HISTORY_URL", request.getfixturevalue("postgres").new_database())
    return request.param
