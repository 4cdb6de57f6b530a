import os

import fakeredis
import pytest
import redis as redis_py
from hypothesis import HealthCheck, settings

from matchmaker import Client
from tests.builders import Clock
from tests.faults.manual import acl_rules
from tests.servers import Server, server_program

LEAST_RULES = acl_rules("matchmaker")[0].split()
# With these a test looks behind the product's back.
_ONLY_FOR_TESTS = (
    "scan_iter keys type dump restore delete copy rename pttl ttl flushall dbsize memory_usage config_set"
    " config_get config_resetstat script_flush client_list client_kill_filter pubsub_numsub"
)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def needs_server():
    if server_program() is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "no redis-server or valkey-server on PATH"
        )


@pytest.fixture(scope="session")
def server(needs_server):
    with Server() as running:
        yield running


@pytest.fixture
def redis_url(server):
    """An empty real server."""
    with redis_py.Redis.from_url(server.url) as connection:
        connection.flushall()
    return server.url


@pytest.fixture
def least_url(redis_url):
    """The same server, for a user who may do only what the manual's ACL allows."""
    with redis_py.Redis.from_url(redis_url) as connection:
        connection.execute_command("ACL SETUSER", "least", "reset", "on", ">least", *LEAST_RULES)
    return redis_url.replace("//", "//least:least@")


@pytest.fixture(params=["fake", "real"])
def redis(request):
    """An empty store of each kind. The real one holds the product to the manual's ACL."""
    if request.param == "fake":
        yield fakeredis.FakeRedis(server=fakeredis.FakeServer())
    else:
        urls = [request.getfixturevalue(name) for name in ("least_url", "redis_url")]
        with redis_py.Redis.from_url(urls[0]) as connection, redis_py.Redis.from_url(urls[1]) as admin:
            for name in _ONLY_FOR_TESTS.split():
                setattr(connection, name, getattr(admin, name))
            yield connection


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    from tests.monitoring.programs import program

    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def realm(redis, clock):
    """`realm(window=10)` is a client on the test's clock, with those rules for queue `q`.

    `top` has the rest of the configuration. The realm must pass `check` when the test ends.
    """
    made = []

    def make(top=None, **queue):
        client = Client(redis, clock=clock)
        top = top or {}
        client.apply({**top, "queues": {"q": queue, **top.get("queues", {})}})
        made.append(client)
        return client

    yield make
    for client in made[-1:]:
        assert client.check().violations == []
