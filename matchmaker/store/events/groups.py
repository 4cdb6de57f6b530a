"""Reading the event stream in a consumer group."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from matchmaker.errors import Invalid, Unavailable
from matchmaker.models.fields import ID, checked, checked_seconds
from matchmaker.models.realm import Event
from matchmaker.store.events.stream import block_ms, event_id, events_in, parse_event
from matchmaker.store.paging import page
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Call, Confirm, Op, Sleep
from matchmaker.store.sharing.bursts import FEWEST_IN_A_BURST

_CONSUMERS_REMEMBERED = 1_000
# A consumer that keeps up with a busy realm would otherwise read, and acknowledge, after every script.
_BUSY_PAGE_SECONDS = 0.01


@dataclass(slots=True)
class _Consumer:
    """Times are monotonic."""

    nothing_abandoned_until: float = 0
    next_page_at: float = 0


def consume(
    realm: Realm, group: str, consumer: str, *, limit: int = 100, block: float = 0, reclaim_after: float = 30
) -> Op[list[Event]]:
    """Events for one consumer of a group, which is created at the oldest event on first use.

    Each comes again, to any consumer, once it has gone `reclaim_after` s without `acknowledge`.
    """
    page(limit)
    stream, wait_ms = realm.prefix + "events", block_ms(block)
    names = checked(ID, group, "group"), checked(ID, consumer, "consumer")
    idle_ms = round(checked_seconds(reclaim_after, "reclaim_after") * 1000)
    # Taken out, so that after any failure the next call starts afresh.
    own: _Consumer = realm.consumers.pop((*names, idle_ms), None) or _Consumer()
    now = time.monotonic()
    if looked := now >= own.nothing_abandoned_until:
        _, (abandoned, calm_ms) = yield from realm.run("consume", *names, str(limit), str(idle_ms))
        if abandoned:
            yield Confirm()
            return [parse_event(*entry) for entry in abandoned]
        own.nothing_abandoned_until = now + calm_ms / 1000
    if wait_ms and (pause := own.next_page_at - now) > 0:
        yield Sleep(min(pause, block))
    try:
        reply = yield Call(lambda redis: redis.xreadgroup(*names, {stream: ">"}, count=limit, block=wait_ms))
    except Unavailable as error:
        if "NOGROUP" not in str(error):
            raise
        # The group was dropped: while this call waited, or else since the last, and is then made again.
        again = consume(realm, *names, limit=limit, block=block, reclaim_after=reclaim_after)
        return [] if looked else (yield from again)
    now, events = time.monotonic(), events_in(reply)
    if FEWEST_IN_A_BURST <= len(events) < limit:
        own.next_page_at = now + _BUSY_PAGE_SECONDS
    if len(realm.consumers) >= _CONSUMERS_REMEMBERED:
        realm.consumers.clear()
    realm.consumers[*names, idle_ms] = own
    if events:
        # A consumer acts on `match.ready`, so it must not get one that a failover could take back.
        yield Confirm()
    return events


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
