"""Reading the event stream."""

import re
from typing import Any

from pydantic_core import from_json

from matchmaker.errors import Invalid, shorten
from matchmaker.models.fields import checked_seconds
from matchmaker.models.matches import Match
from matchmaker.models.realm import Event
from matchmaker.store.paging import page
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Call, Op, pairs, text

# Under redis-py's socket time-out of 5 s.
LONGEST_BLOCK_SECONDS = 2.0

_WHOLE_MATCH = frozenset({"match.proposed", "match.placing", "match.ready"})
_EVENT_ID = re.compile(r"[0-9]{1,19}(-[0-9]{1,19})?")


def event_id(value: str, name: str = "after") -> str:
    if not (isinstance(value, str) and _EVENT_ID.fullmatch(value)):
        raise Invalid(f"{name}: {shorten(value)} is not an event's id, such as 1700000000000-0")
    return value if "-" in value else f"{value}-0"


def parse_event(entry_id: str, fields: dict[str, str] | list[str]) -> Event:
    entry = pairs(fields) if isinstance(fields, list) else fields
    if entry["type"] in _WHOLE_MATCH:
        # The stream leaves out fields that have their default.
        data = from_json(entry["data"])
        data |= Match.model_validate(data).model_dump()
    else:
        data = from_json(entry["data"])
    return Event(id=entry_id, v=int(entry["v"]), type=entry["type"], at=float(entry["at"]), data=data)


def events_in(reply: Any) -> list[Event]:
    """The events of the one stream in an XREAD reply, whose shape depends on the protocol."""
    if not reply:
        return []
    reply = text(reply)
    entries = next(iter(reply.values())) if isinstance(reply, dict) else reply[0][1]
    nested = entries and (not entries[0] or isinstance(entries[0][0], list))
    return [parse_event(*entry) for entry in (entries[0] if nested else entries)]


def block_ms(block: float) -> int | None:
    return round(min(checked_seconds(block, "block"), LONGEST_BLOCK_SECONDS) * 1000) or None


def read_events(realm: Realm, after: str = "0", *, limit: int = 1_000, block: float = 0) -> Op[list[Event]]:
    """The events after the one with this id, oldest first. With none, wait up to `block` s (2 at most)."""
    page(limit)
    streams, wait_ms = {realm.prefix + "events": event_id(after)}, block_ms(block)
    return events_in((yield Call(lambda redis: redis.xread(streams, count=limit, block=wait_ms))))


def event_range(realm: Realm) -> Op[tuple[str, str] | None]:
    """The ids of the oldest and newest events that are kept."""
    _, (oldest, newest) = yield from realm.read(
        ("XRANGE", "events", "-", "+", "COUNT", 1), ("XREVRANGE", "events", "+", "-", "COUNT", 1)
    )
    return (oldest[0][0], newest[0][0]) if oldest else None
