"""Whether anything is running that makes matches, and that asks game servers to start them."""

from typing import NamedTuple

from matchmaker.store.monitoring.status import WORKER_SILENCE_MS
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op


class Presence(NamedTuple):
    worker: bool
    game_server: bool


def presence(realm: Realm) -> Op[Presence]:
    now_ms, (times,) = yield from realm.read(("HMGET", "meta", "ticked", "placer"))
    return Presence(*(bool(at) and abs(now_ms - int(at)) <= WORKER_SILENCE_MS for at in times))
