"""A tick's share of following `target_wait`: it looks at the queues that are due, and learns from them.

An adjustment is a revision of the settings, as a pause is. So only one worker can make it, and the
configuration and its history stay as they were applied.
"""

from pydantic import TypeAdapter
from pydantic_core import to_json

from matchmaker.config.targets import TargetWait
from matchmaker.matching.choosing.sharing import arrival_of
from matchmaker.matching.choosing.steering import SAMPLED_PER_LOOK, Counts, Evidence, Step, look_ms
from matchmaker.matching.choosing.traffic import Arrival
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.configuration.revisions import write
from matchmaker.store.format.records import StoredTicket, id_in, in_queue
from matchmaker.store.monitoring.lateness import wait_counters
from matchmaker.store.monitoring.status import WAIT_BOUNDS
from matchmaker.store.planning.candidates import candidate
from matchmaker.store.realm import Realm, Settings
from matchmaker.store.redis.requests import Op

_LOOKS_PER_TICK = 10
_EVIDENCE = TypeAdapter(Evidence, config={"defer_build": True})
# Each ticket that no longer waits is in one of these counters.
_COUNTERS = (
    *("held", "cancelled", "expired"),
    *[f"{kind} {bucket}" for kind in ("wait", "bot_wait") for bucket in range(1, len(WAIT_BOUNDS) + 2)],
)


def follow_targets(realm: Realm, now_ms: int) -> Op[bool]:
    """Says whether it left work: pools to plan again, or more queues to look at."""
    settings, looks = realm.settings, 0
    for name, looked_ms in settings.following.items():
        queue = settings.queues[name]
        target = queue.config.target_wait
        if target and abs(now_ms - looked_ms) >= look_ms(target):
            settings.following[name] = now_ms
            looks += 1
            if (yield from _follow(realm, settings, queue, target, now_ms)) or looks == _LOOKS_PER_TICK:
                return True
    return False


def recall_traffic(realm: Realm, queue: Queue) -> Op[None]:
    """For a process that does not tick."""
    _, (stored,) = yield from realm.read(("HGET", "notes", _note(queue)))
    if evidence := _parsed(stored):
        queue.rules.learned = evidence.learned(queue.scale)


def _follow(realm: Realm, settings: Settings, queue: Queue, target: TargetWait, now_ms: int) -> Op[bool]:
    arrivals = f"arrivals:{queue.name}"
    _, (stored, gone, timed, waiting, newest) = yield from realm.read(
        ("HGET", "notes", _note(queue)),
        ("HMGET", "stats", *[f"{queue.name} {counter}" for counter in _COUNTERS]),
        ("HMGET", "stats", *wait_counters(queue.name)),
        ("ZCARD", arrivals),
        ("ZREVRANGEBYSCORE", arrivals, now_ms, f"({now_ms - look_ms(target)}", "LIMIT", 0, SAMPLED_PER_LOOK),
        version=settings.version,
    )
    counts = Counts(waiting + sum(int(count or 0) for count in gone), *[int(count or 0) for count in timed])
    earlier = seen = _parsed(stored)
    step = None
    # Evidence from far ahead is that of a clock which has been set back.
    if earlier is None or earlier.looked_ms > now_ms + look_ms(target):
        seen = Evidence.first(now_ms, counts)
    elif now_ms - earlier.looked_ms >= look_ms(target):
        sample = yield from _arrivals(realm, queue, [id_in(member) for member in reversed(newest)])
        seen, step = earlier.after_look(queue.rules, queue.scale, now_ms, counts, sample)
    assert seen
    if step:
        yield from _adjust(realm, settings, queue, step)
        settings = realm.settings
        queue = settings.queues.get(queue.name, queue)
    if seen is not earlier:
        yield from realm.run("keep_evidence", _note(queue), to_json(seen), version=settings.version)
    queue.rules.learned = seen.learned(queue.scale)
    # In step with whichever worker looked, so that all go by the same evidence.
    if queue.name in settings.following:
        settings.following[queue.name] = min(seen.looked_ms, now_ms)
    return step is not None


def _arrivals(realm: Realm, queue: Queue, ticket_ids: list[str]) -> Op[list[Arrival]]:
    if not ticket_ids:
        return []
    _, (records,) = yield from realm.read(("HMGET", "tickets", *ticket_ids))
    filings = [StoredTicket.parse(in_queue(record, queue.name)) for record in records if record]
    return [
        arrival_of(queue.rules, one.pool, candidate(queue.config, "", one))
        for one in filings
        if one.queue == queue.name
    ]


def _adjust(realm: Realm, settings: Settings, queue: Queue, step: Step) -> Op[None]:
    data = {
        "queue": queue.name,
        "scale": step.scale,
        "previous_scale": queue.scale,
        "window": queue.config.window and queue.config.window.dump(),
        "late_share": step.late_share,
    }
    event, scales = ("queue.adjusted", data), {queue.name: step.scale}
    yield from write(realm, settings, settings.config, event, scales=scales, touched=[queue.name])


def _note(queue: Queue) -> str:
    return f"traffic\t{queue.name}"


def _parsed(stored: str | None) -> Evidence | None:
    return _EVIDENCE.validate_json(stored) if stored else None
