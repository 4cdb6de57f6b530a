"""Calls that would count twice if they were repeated. A key tells a repeat from a new call."""

import hashlib
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from pydantic_core import to_jsonable_python

from matchmaker.errors import Conflict, Unavailable, shorten
from matchmaker.models.fields import ID, checked
from matchmaker.store.format.records import canonical_json
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

# A call without a key is taken for a repeat if the same call failed in this client so shortly before.
_IN_DOUBT_SECONDS = 120
_MOST_IN_DOUBT = 10_000

_T = TypeVar("_T")


class KeyedCall(NamedTuple):
    """Redis gets only digests, which name no player."""

    key: str
    action: str
    content: str

    @property
    def name(self) -> str:
        return _digest([self.action, self.key])

    def receipt(self, outcome: str = "") -> tuple[str, str]:
        """For `remember_key` (include/once.lua), in the script that makes the change."""
        return self.name, f"{self.content} {outcome}"

    def earlier_outcome(self, realm: Realm) -> Op[str | None]:
        """None unless the call has been carried out."""
        _, (stored,) = yield from realm.read(("HGET", "notes", f"key\t{self.name}"))
        if not stored:
            return None
        content, _, outcome = str(stored).partition(" ")
        if content != self.content:
            raise Conflict(f"key: {shorten(self.key)} was used for another {self.action}; choose a new one")
        return outcome


def once(
    realm: Realm, action: str, key: str | None, content: object, op: Callable[[KeyedCall], Op[_T]]
) -> Op[_T]:
    digest = _digest([action, content])
    if key is not None:
        return (yield from op(KeyedCall(checked(ID, key, "key"), action, digest)))
    key, until = realm.calls_in_doubt.pop(digest, ("", 0))
    key = key if until > time.monotonic() else realm.match_ids()
    try:
        return (yield from op(KeyedCall(key, action, digest)))
    except Unavailable as error:
        if len(realm.calls_in_doubt) >= _MOST_IN_DOUBT:
            realm.calls_in_doubt.pop(next(iter(realm.calls_in_doubt)), None)
        realm.calls_in_doubt[digest] = key, time.monotonic() + _IN_DOUBT_SECONDS
        raise Unavailable(f"{error}. It may have taken effect; repeat it with the key {key}") from error


def _digest(value: object) -> str:
    return hashlib.sha256(canonical_json(to_jsonable_python(value)).encode()).hexdigest()[:32]
