"""One ladder of a client's realm."""

from typing import Any

from matchmaker.client.binding import Asynchronous, Blocking, operation
from matchmaker.models.fields import NAME, checked
from matchmaker.store.ladders import players, results, rounds
from matchmaker.store.ladders.calls import LadderRef
from matchmaker.store.realm import Realm
from matchmaker.store.redis.async_driver import AsyncDriver
from matchmaker.store.redis.driver import Driver


class _Operations:
    join = operation(players.join)
    heartbeat = operation(players.heartbeat)
    leave = operation(players.leave)
    report = operation(results.report)
    advance = operation(rounds.advance)
    state = operation(players.state)

    def __init__(self, driver: Driver | AsyncDriver, realm: Realm, name: str) -> None:
        self.name = checked(NAME, name, "ladder")
        self._subject: Any = LadderRef(realm, name)
        self._driver: Any = driver


class Ladder(Blocking, _Operations):
    """From `Client.ladder`. It keeps no state, so any number may drive one ladder."""


class AsyncLadder(Asynchronous, _Operations):
    """From `AsyncClient.ladder`."""
