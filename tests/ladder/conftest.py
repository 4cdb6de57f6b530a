import pytest

from tests.ladder.builders import config


@pytest.fixture
def make(realm):
    """`make(arenas=2)` is a client whose realm has ladder `aim` with those rules, and queue `q`."""
    return lambda **rules: realm(config(**rules))
