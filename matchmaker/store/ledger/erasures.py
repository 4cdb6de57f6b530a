"""Repeats in Redis the erasures that it has lost. The ledger has no erased id, so each in Redis is tried."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import copy
from functools import partial

from pydantic_core import from_json

from matchmaker.history.entries import digest_of
from matchmaker.lifecycle.erasing import Alias
from matchmaker.store.format.packing import unpack
from matchmaker.store.ledger.matches import call_off
from matchmaker.store.players.erasing import erase_everywhere
from matchmaker.store.players.state import get_player
from matchmaker.store.ratings.rows import ERASED, read_ratings
from matchmaker.store.ratings.updates import Write, write_ratings
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op, pairs

_ROWS_PER_SCRIPT = 200
_FIELD = re.compile(r"[^\x00-\x1f]+")
_JSON_STRING = re.compile(r'"(?:[^"\\\x00-\x1f]|\\.)*"')


def repeat_erasures(realm: Realm, identity: str, erased: Mapping[str, str]) -> Op[None]:
    """`erased` has placeholders by digest."""
    if not erased:
        return
    # The history has had these erasures, and what it holds under such an id has come since.
    redis_only = copy(realm)
    redis_only.history = None
    for player_id, placeholder in (yield from _find(realm, identity, erased)).items():
        ticket = (yield from get_player(realm, player_id)).ticket
        if ticket and ticket.match_id:
            yield from call_off(realm, [ticket.match_id])
        yield from erase_everywhere(
            redis_only, Alias(player_id, placeholder), partial(_leave, realm, player_id)
        )


def _leave(realm: Realm, player_id: str, board: str) -> Op[None]:
    """Without an audit entry, since the first one comes back."""
    _, found = yield from read_ratings(realm, board, [player_id])
    writes = [Write(player_id, record, ERASED) for record, _ in found.values()]
    yield from write_ratings(realm, realm.settings.version, board, writes)


def _find(realm: Realm, identity: str, erased: Mapping[str, str]) -> Op[dict[str, str]]:
    found = {}

    def consider(texts: set[str]) -> None:
        found.update(
            {text: erased[digest] for text in texts if (digest := digest_of(identity, text)) in erased}
        )

    boards = [f"board:{name}" for name in realm.settings.for_matches.ratings]
    for key in ("players", "notes", "tickets", "matches", *boards):
        cursor = ""
        while cursor != "0":
            _, ((cursor, flat),) = yield from realm.read(
                ("HSCAN", key, cursor or 0, "COUNT", _ROWS_PER_SCRIPT)
            )
            rows = pairs(flat)
            if key == "matches":
                flat = [unpack(record.split("\n")[2]) for record in rows.values()]
            consider(set(rows) if key in boards else {text for stored in flat for text in _texts(stored)})
    after = "0"
    while entries := (yield from realm.read(("XRANGE", "audit", f"({after}", "+", "COUNT", 50)))[1][0]:
        consider({text for _, (_, stored) in entries for text in _texts(stored)})
        after = entries[-1][0]
    return found


def _texts(stored: str) -> Iterator[str]:
    """All that could be an id: each field, and each JSON string."""
    yield from _FIELD.findall(stored)
    for quoted in _JSON_STRING.findall(stored):
        with suppress(ValueError):
            yield from_json(quoted)
