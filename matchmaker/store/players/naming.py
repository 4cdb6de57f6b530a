"""Erases a player from where others name them: in attributes, such as an `avoid` list, and in events."""

import re
from collections.abc import Iterator

from pydantic_core import from_json, to_json

from matchmaker.config import Config
from matchmaker.models.matches import Match
from matchmaker.rules.kinds.avoid import Avoid
from matchmaker.store.format.packing import unpack
from matchmaker.store.history.access import ask
from matchmaker.store.matches.snapshots import parse_match
from matchmaker.store.players.finding import mentions
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op, pairs

_ROWS_PER_SCRIPT = 200


def avoid_lists(config: Config) -> set[str]:
    """The attributes in which a rule looks for players' ids."""
    rules = [rule for queue in config.queues.values() for rule in queue.rules.values()]
    return {rule.attribute for rule in rules if isinstance(rule, Avoid) and not rule.names}


def matches_naming(realm: Realm, player_id: str) -> Op[list[Match]]:
    """Those that have the id as a whole text, wherever. Scripts cannot see into a final match."""
    quoted, cursor = to_json(player_id).decode(), ""
    found: list[Match] = []
    while cursor != "0":
        _, ((cursor, flat),) = yield from realm.read(
            ("HSCAN", "matches", cursor or 0, "COUNT", _ROWS_PER_SCRIPT)
        )
        for stored in pairs(flat).values():
            _, assignment, match, *_ = stored.split("\n")
            if quoted in assignment or quoted in unpack(match):
                found.append(parse_match(stored).match)
    after: int | None = 0
    while realm.history and after is not None:
        after, archived = yield from ask(realm, realm.history.reader.containing, quoted, after)
        found += archived
    return found


def doom_events(realm: Realm, player_id: str) -> Op[None]:
    """Have the events that name the player go at `event_retention`, even if a group has yet to read them."""
    # A caller may have made a ticket's id from the player's, as in `ann-7`.
    named = re.compile(rf"(?<![^\W_]){re.escape(player_id)}(?![^\W_])")
    found = yield from mentions(realm, "events", player_id)
    ids = [name for name, data in found.items() if any(map(named.search, _texts(from_json(data))))]
    for start in range(0, len(ids), _ROWS_PER_SCRIPT):
        yield from realm.run("doom_events", *ids[start : start + _ROWS_PER_SCRIPT])


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _texts(item)
