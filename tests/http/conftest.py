import pytest

from matchmaker import Client
from tests.http.serving import CONFIG, serving


@pytest.fixture
def backend(redis_url, clock):
    """A Python client of the realm that `api` serves."""
    with Client(redis_url, clock=clock) as client:
        client.apply(CONFIG)
        yield client
        assert client.check().violations == []


@pytest.fixture
def api(backend, redis_url, clock):
    with serving(redis_url, clock=clock) as http:
        yield http
