"""Reading the event stream, alone or in a consumer group."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from matchmaker.errors import Invalid, Unavailable, shorten
from matchmaker.models.fields import ID, checked, checked_seconds
from matchmaker.models.matches import Match
from matchmaker.models.realm import Event
from matchmaker.store.paging import page
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Call, Confirm, Op, pairs, text

# Under redis-py's socket time-out of 5 s.
LONGEST_BLOCK_SECONDS = 2.0

_WHOLE_MATCH = frozenset({"match.proposed", "match.placing", "match.ready"})
_EVENT_ID = re.compile(r"[0-9]{1,19}(-[0-9]{1,19})?")


def event_id(value: str, name: str = "after") -> str:
    if not (isinstance(value, str) and _EVENT_ID.fullmatch(value)):
        raise Invalid(f"{name}: {shorten(value)} is not an event's id, such as 1700000000000-0")
    return value if "-" in value else f"{value}-0"


def _event(entry_id: str, fields: dict[str, str] | list[str]) -> Event:
    entry = pairs(fields) if isinstance(fields, list) else fields
    if entry["type"] in _WHOLE_MATCH:
        # The stream leaves out fields that have their default.
        data = from_json(entry["data"])
        data |= Match.model_validate(data).model_dump()
    else:
        data = from_json(entry["data"])
    return Event(id=entry_id, v=int(entry["v"]), type=entry["type"], at=float(entry["at"]), data=data)


def _entries(reply: Any) -> list[Any]:
    """The entries of the one stream in an XREAD reply, whose shape depends on the protocol."""
    if not reply:
        return []
    reply = text(reply)
    entries = next(iter(reply.values())) if isinstance(reply, dict) else reply[0][1]
    nested = entries and (not entries[0] or isinstance(entries[0][0], list))
    return list(entries[0] if nested else entries)


def _block_ms(block: float) -> int | None:
    return round(min(checked_seconds(block, "block"), LONGEST_BLOCK_SECONDS) * 1000) or None


def read_events(realm: Realm, after: str = "0", *, limit: int = 1_000, block: float = 0) -> Op[list[Event]]:
    """The events after the one with this id, oldest first. With none, wait up to `block` s (2 at most)."""
    page(limit)
    streams, block_ms = {realm.prefix + "events": event_id(after)}, _block_ms(block)
    reply = yield Call(lambda redis: redis.xread(streams, count=limit, block=block_ms))
    return [_event(*entry) for entry in _entries(reply)]


def event_range(realm: Realm) -> Op[tuple[str, str] | None]:
    """The ids of the oldest and newest events that are kept."""
    _, (oldest, newest) = yield from realm.read(
        ("XRANGE", "events", "-", "+", "COUNT", 1), ("XREVRANGE", "events", "+", "-", "COUNT", 1)
    )
    return (oldest[0][0], newest[0][0]) if oldest else None


def consume(
    realm: Realm, group: str, consumer: str, *, limit: int = 100, block: float = 0, reclaim_after: float = 30
) -> Op[list[Event]]:
    """Events for one consumer of a group, which is created at the oldest event on first use.

    Each comes again, to any consumer, once it has gone `reclaim_after` s without `acknowledge`.
    """
    page(limit)
    stream, block_ms = realm.prefix + "events", _block_ms(block)
    names = checked(ID, group, "group"), checked(ID, consumer, "consumer")
    idle_ms = round(checked_seconds(reclaim_after, "reclaim_after") * 1000)
    _, abandoned = yield from realm.run("consume", *names, str(limit), str(idle_ms))
    if abandoned:
        yield Confirm()
        return [_event(*entry) for entry in abandoned]
    try:
        reply = yield Call(lambda redis: redis.xreadgroup(*names, {stream: ">"}, count=limit, block=block_ms))
    except Unavailable as error:
        # The group was dropped while this call waited.
        if "NOGROUP" not in str(error):
            raise
        return []
    if reply:
        # A consumer acts on `match.ready`, so it must not get one that a failover could take back.
        yield Confirm()
    return [_event(*entry) for entry in _entries(reply)]


def acknowledge(realm: Realm, group: str, event_ids: Sequence[str]) -> Op[int]:
    """Mark events as handled by the group, and return how many had not been."""
    checked(ID, group, "group")
    if isinstance(event_ids, str):
        raise Invalid("event_ids: must be a list of ids, not one id")
    ids = [event_id(one, "event_ids") for one in event_ids]
    return int((yield Call(lambda redis: redis.xack(realm.prefix + "events", group, *ids)))) if ids else 0


def drop_group(realm: Realm, group: str) -> Op[bool]:
    """Remove a consumer group, so that events no longer wait for it. Says whether there was one."""
    checked(ID, group, "group")
    _, (exists,) = yield from realm.read(("EXISTS", "events"))
    return bool(exists and (yield Call(lambda redis: redis.xgroup_destroy(realm.prefix + "events", group))))
