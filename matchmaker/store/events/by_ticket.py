"""Reads for following one ticket among everyone's events."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from matchmaker.models.realm import Event
from matchmaker.store.events.stream import parse_event
from matchmaker.store.format.records import StoredTicket
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Call, Op, text


def tickets_in(event_type: str, data: dict[str, Any]) -> list[str]:
    return [data["id"]] if event_type.startswith("ticket.") else data.get("ticket_ids", [])


def skim_events(realm: Realm, after: str, until: str, limit: int) -> Op[list[tuple[str, list[str], int]]]:
    """The id, tickets and size of each event after one id, and up to another. It builds no model."""
    entries = yield Call(lambda redis: redis.xrange(realm.prefix + "events", f"({after}", until, count=limit))
    return [
        (entry_id, tickets_in(fields["type"], from_json(fields["data"])), len(fields["data"]))
        for entry_id, fields in text(entries)
    ]


def events_by_id(realm: Realm, ids: Sequence[str]) -> Op[list[Event]]:
    """Those that are still kept."""
    _, found = yield from realm.read(*[("XRANGE", "events", one, one) for one in ids])
    return [parse_event(*entry) for entries in found for entry in entries]


def ticket_created_ms(realm: Realm, ticket_id: str) -> Op[int | None]:
    """Tells a ticket from another that has had its id, or will."""
    _, (record,) = yield from realm.read(("HGET", "tickets", ticket_id))
    return int(StoredTicket.parse(record).created or 0) if record else None
