"""One ladder of a client's realm."""

from typing import Any

from matchmaker.client.binding import Asynchronous, Blocking, operation
from matchmaker.models.fields import NAME, checked
from matchmaker.store import ladder_players, ladder_results, ladder_rounds
from matchmaker.store.async_driver import AsyncDriver
from matchmaker.store.driver import Driver
from matchmaker.store.ladder_calls import LadderRef
from matchmaker.store.realm import Realm


class _Operations:
    join = operation(ladder_players.join)
    heartbeat = operation(ladder_players.heartbeat)
    leave = operation(ladder_players.leave)
    report = operation(ladder_results.report)
    advance = operation(ladder_rounds.advance)
    state = operation(ladder_players.state)

    def __init__(self, driver: Driver | AsyncDriver, realm: Realm, name: str) -> None:
        self.name = checked(NAME, name, "ladder")
        self._subject: Any = LadderRef(realm, name)
        self._driver: Any = driver


class Ladder(Blocking, _Operations):
    """From `Client.ladder`. It keeps no state, so any number may drive one ladder."""


class AsyncLadder(Asynchronous, _Operations):
    """From `AsyncClient.ladder`."""
