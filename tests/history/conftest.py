import os

import pytest

from matchmaker import Client
from tests.history.playing import CONFIG
from tests.history.postgres import Postgres, programs


@pytest.fixture(scope="session")
def postgres():
    if programs() is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("PostgreSQL is not installed")
    with Postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def history(request, tmp_path):
    """The URL of an empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/history.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def client(least_url, clock, history):
    """With a history, and the configuration of playing.py. The realm must pass `check` in the end."""
    with Client(least_url, clock=clock, history=history) as made:
        made.apply(CONFIG)
        yield made
        assert made.check().violations == []
