"""What all of a ladder's operations share: its rules, its keys and the stored form of a duel."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from pydantic_core import from_json, to_json

from matchmaker.config.durations import ms
from matchmaker.config.ladders import LadderConfig
from matchmaker.errors import Invalid, NotFound, shorten
from matchmaker.models.ladders import Arena
from matchmaker.store.history.access import refuse_if_lost
from matchmaker.store.ratings.rows import rating_keys
from matchmaker.store.realm import Realm, Settings, configured, unknown
from matchmaker.store.redis.requests import Op

_KEYS = ("ladder", "ladder_members", "ladder_line", "ladder_duels", "ladder_seats")

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Calls:
    """Runs one ladder's scripts under one version of the configuration, or raises `Stale`."""

    def __init__(self, realm: Realm, settings: Settings, name: str) -> None:
        self.realm, self.settings, self.name = realm, settings, name
        self.rules: LadderConfig = settings.config.ladders[name]

    def once(self, script: str, *args: bytes | str, **options: object) -> Op[tuple[int, list[Any]]]:
        """The time and the answer, which is `again` if the script dropped silent players instead."""
        board, ttl = self.rules.rating, self.rules.heartbeat_ttl
        options |= {"name": self.name, "board": board, "heartbeat_ms": ttl and ms(ttl)}
        keys = [*[f"{key}:{self.name}" for key in _KEYS], *rating_keys(board)]
        # Null is truthy in Lua.
        packed = to_json({name: value for name, value in options.items() if value is not None})
        return (yield from self.realm.run(script, packed, *args, keys=keys, version=self.settings.version))

    def run(self, script: str, *args: bytes | str, **options: object) -> Op[tuple[int, list[Any]]]:
        while True:
            now_ms, answer = yield from self.once(script, *args, **options)
            if answer[0] != "again":
                return now_ms, answer


def not_on_ladder(name: str, player_id: str) -> NotFound:
    return NotFound(
        f"player {shorten(player_id)} is not on ladder {name!r}; they never joined, have left or fell silent"
    )


class LadderRef(NamedTuple):
    realm: Realm
    name: str


def on_ladder(op: Callable[Concatenate[Calls, _P], Op[_T]]) -> Callable[Concatenate[LadderRef, _P], Op[_T]]:
    """Give an operation the ladder as it is configured now, and start it again if that changes."""

    @configured
    def attempt(realm: Realm, name: str, /, *args: _P.args, **kwargs: _P.kwargs) -> Op[_T]:
        settings = realm.settings
        if name not in settings.config.ladders:
            settings = yield from realm.refresh()
        if name not in settings.config.ladders:
            yield from refuse_if_lost(realm)
            raise Invalid(unknown("ladder", name, settings.config.ladders))
        return (yield from op(Calls(realm, settings, name), *args, **kwargs))

    @wraps(op)
    def run(ladder: LadderRef, /, *args: _P.args, **kwargs: _P.kwargs) -> Op[_T]:
        return attempt(ladder.realm, ladder.name, *args, **kwargs)

    return run


class StoredDuel(NamedTuple):
    """`include/ladders.lua` has the same layout. The last three fields are JSON."""

    ct: str
    t: str
    present: str
    winner: str
    match: str
    arena: str
    ct_spawn: str
    t_spawn: str

    @classmethod
    def parse(cls, record: str) -> "StoredDuel":
        return cls(*record.split("\t"))

    def shown(self, rank: int) -> Arena:
        both = {"c": (self.ct, "ct", self.ct_spawn), "t": (self.t, "t", self.t_spawn)}
        present = [both[side] for side in self.present]
        return Arena(
            rank=rank,
            name=from_json(self.arena),
            player_ids=[player_id for player_id, _, _ in present],
            sides=[side for _, side, _ in present],
            spawns=[from_json(spawn) for _, _, spawn in present],
            winner_id=present[0][0] if len(present) == 1 else self.winner or None,
            match_id=self.match or None,
        )
