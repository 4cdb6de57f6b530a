"""Runs a step on a lobby, again and again until it has gone through."""

from collections.abc import Callable, Iterable
from typing import Any, Concatenate, ParamSpec, TypeVar

from pydantic_core import to_json

from matchmaker.errors import Conflict, shorten
from matchmaker.lifecycle.lobbies import LobbyScene, no_lobby
from matchmaker.models.fields import ID, checked
from matchmaker.store.lobbies.records import StoredLobby, read_one
from matchmaker.store.matches.amending import back_off
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Confirm, Op

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Moved(Exception):
    """The lobby changed after it was read. Nothing was written, and the step can start again."""


def until_done(attempt: Callable[[], Op[_T]]) -> Op[_T]:
    conflicts = 0
    while True:
        try:
            outcome = yield from attempt()
        except Moved:
            conflicts += 1
            yield from back_off(conflicts)
        else:
            yield Confirm()
            return outcome


def open_lobby(realm: Realm, lobby_id: str) -> Op[StoredLobby]:
    _, stored = yield from read_one(realm, "ids", checked(ID, lobby_id, "id"))
    if stored is None or stored.scene.status == "closed":
        raise no_lobby(lobby_id)
    return stored


def change(
    realm: Realm,
    lobby_id: str,
    step: Callable[Concatenate[LobbyScene, _P], object],
    /,
    *args: _P.args,
    **kwargs: _P.kwargs,
) -> Op[LobbyScene]:
    def attempt() -> Op[LobbyScene]:
        stored = yield from open_lobby(realm, lobby_id)
        step(stored.scene, *args, **kwargs)
        yield from write(realm, stored)
        return stored.scene

    return (yield from until_done(attempt))


def write(realm: Realm, stored: StoredLobby) -> Op[None]:
    """Raises `Moved`, or `Conflict` if a new member is in another lobby."""
    if not (decided := stored.change(realm.settings.config.retention)):
        return
    _, ((word, *detail),) = yield from realm.run("lobby_change", to_json([decided]))
    if word == "taken" and detail[0].startswith("player\t"):
        player_id, (_, other) = detail[0].partition("\t")[2], (yield from read_one(realm, "ids", detail[1]))
        if other and other.scene.find(player_id):
            raise Conflict(f"player {shorten(player_id)} is in lobby {detail[1]}; leave that first")
        if other:
            # Their time there has run out, and no worker has written that down yet.
            yield from write(realm, other)
    if word != "done":
        raise Moved


class WithLobby:
    """Stands in for the realm, so that the script which makes a ticket or a match also changes the lobby."""

    def __init__(self, realm: Realm, stored: StoredLobby, makes: str) -> None:
        self._realm = realm
        decided = stored.change(realm.settings.config.retention, always=True) or {}
        self._change = to_json(decided | {"makes": makes})

    def __getattr__(self, name: str) -> Any:
        return getattr(self._realm, name)

    def run(
        self, name: str, *args: bytes | str, keys: Iterable[str] = (), **options: Any
    ) -> Op[tuple[int, Any]]:
        now_ms, answer = yield from self._realm.run(
            f"lobby_{name}", *args, self._change, keys=keys, **options
        )
        # Also after a lost reply, when the next reading finds the ticket or the match.
        if isinstance(answer, list):
            raise Moved
        return now_ms, answer
