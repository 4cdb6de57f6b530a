"""Runs a step on a lobby, again and again until it has gone through."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from pydantic_core import to_json

from matchmaker.errors import Conflict, Invalid, MatchmakerError, shorten
from matchmaker.lifecycle.lobbies import LobbyWork, no_lobby
from matchmaker.models.fields import ID, checked
from matchmaker.store.lobbies.records import StoredLobby, bring_up_to_date, read_one, read_rows
from matchmaker.store.matches.amending import back_off
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Confirm, Op
from matchmaker.store.sharing.batches import shared

_T = TypeVar("_T")


Step = Callable[[LobbyWork], object]


class _Wish(NamedTuple):
    lobby_id: str
    step: Step
    even_if_closed: bool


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
    if stored is None or stored.work.status == "closed":
        raise no_lobby(lobby_id)
    return stored


def change(realm: Realm, lobby_id: str, step: Step, *, even_if_closed: bool = False) -> Op[LobbyWork]:
    """The step must raise before it changes anything, since other callers' steps share its work."""
    wish = _Wish(checked(ID, lobby_id, "id"), step, even_if_closed)
    work: LobbyWork = yield from until_done(lambda: shared(realm, _change_together, wish))
    return work


def _change_together(realm: Realm, wishes: list[_Wish]) -> Op[list[Any]]:
    """A lobby's steps are written as one change. One by one, a large lobby's would all conflict."""
    places: dict[str, list[int]] = {}
    for place, wish in enumerate(wishes):
        places.setdefault(wish.lobby_id, []).append(place)
    _, rows = yield from read_rows(realm, "ids", "\t".join(places))
    outcomes: list[Any] = [Moved() for _ in wishes]
    decided = {}
    for lobby_id, stored in rows.items():
        if stored is None or (yield from bring_up_to_date(realm, stored.work)):
            for place in places[lobby_id]:
                outcomes[place] = _decide(wishes[place], stored)
            if stored:
                decided[lobby_id] = stored
    for lobby_id, failure in (yield from _write_all(realm, decided)).items():
        # Only on its own does a step show whether the refusal is for it.
        apart = isinstance(failure, MatchmakerError) and len(places[lobby_id]) > 1
        for place in places[lobby_id]:
            outcomes[place] = (yield from _change_together(realm, [wishes[place]]))[0] if apart else failure
    return outcomes


def _decide(wish: _Wish, stored: StoredLobby | None) -> LobbyWork | MatchmakerError:
    if stored is None or (stored.work.status == "closed" and not wish.even_if_closed):
        return no_lobby(wish.lobby_id)
    try:
        wish.step(stored.work)
    except MatchmakerError as refusal:
        return refusal
    return stored.work


def write(realm: Realm, stored: StoredLobby) -> Op[None]:
    """Raises `Moved`, or `Conflict` if a new member is in another lobby."""
    for failure in (yield from _write_all(realm, {"": stored})).values():
        raise failure


def _write_all(realm: Realm, lobbies: Mapping[str, StoredLobby]) -> Op[dict[str, Exception]]:
    """For each that was not written, why."""
    changes, failures = {}, dict[str, Exception]()
    for name, stored in lobbies.items():
        try:
            if decided := stored.change(realm.settings.config.retention):
                changes[name] = decided
        except Invalid as refusal:
            failures[name] = refusal
    if not changes:
        return failures
    _, answers = yield from realm.run("lobby_change", to_json([*changes.values()]))
    for name, (word, *detail) in zip(changes, answers):
        if word != "done":
            failures[name] = (yield from _taken(realm, *detail)) if word == "taken" else Moved()
    return failures


def _taken(realm: Realm, name: str, holder_id: str) -> Op[Exception]:
    kind, _, player_id = name.partition("\t")
    if kind == "player" and (holder := (yield from read_one(realm, "ids", holder_id))[1]):
        if holder.work.find(player_id):
            return Conflict(f"player {shorten(player_id)} is in lobby {holder_id}; leave that first")
        # Their time there has run out, and no worker has written that down yet.
        yield from _write_all(realm, {holder_id: holder})
    return Moved()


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
