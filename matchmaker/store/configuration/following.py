"""A tick's share of following `target_wait`: it looks at the queues that are due, and moves their windows.

An adjustment is a revision of the settings, as a pause is. So only one worker can make it, and the
configuration and its history stay as they were applied.
"""

import json

from matchmaker.config.durations import ms
from matchmaker.config.targets import TargetWait
from matchmaker.matching.steering import Evidence, look_ms
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.configuration.writing import write
from matchmaker.store.monitoring.status import WAIT_BOUNDS
from matchmaker.store.realm import Realm, Settings
from matchmaker.store.redis.requests import Op

_LOOKS_PER_TICK = 10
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


def _follow(realm: Realm, settings: Settings, queue: Queue, target: TargetWait, now_ms: int) -> Op[bool]:
    arrivals = f"arrivals:{queue.name}"
    oldest_ms = now_ms - ms(target.p90) - look_ms(target) // 2
    _, (stored, counts, waiting, passing) = yield from realm.read(
        ("HGET", "notes", _note(queue)),
        ("HMGET", "stats", *[f"{queue.name} {counter}" for counter in _COUNTERS]),
        ("ZCARD", arrivals),
        ("ZCOUNT", arrivals, f"({oldest_ms}", oldest_ms + look_ms(target)),
        version=settings.version,
    )
    total = waiting + sum(int(count or 0) for count in counts)
    terms, *fields = json.loads(stored or "[null]")
    earlier = Evidence(*fields) if terms == _terms(queue) else None
    afresh = Evidence(now_ms, now_ms, total)
    # Evidence from far ahead is that of a clock which has been set back.
    if earlier is None or earlier.looked_ms > now_ms + ms(target.every):
        yield from _keep(realm, settings, queue, afresh)
    elif now_ms - earlier.looked_ms >= look_ms(target):
        seen = earlier.after_look(target, now_ms, total, passing)
        step = seen.step(target)
        scale = target.within_bounds(round(queue.scale * (step or 1), 3))
        if step and scale != queue.scale:
            adjusted = Queue(queue.name, settings.config, queue.state, scale)
            yield from _adjust(realm, settings, adjusted, seen)
            yield from _keep(realm, realm.settings, adjusted, afresh._replace(last_step=step))
            return True
        # What piles up against a bound would only delay the way back.
        yield from _keep(realm, settings, queue, afresh if step else seen)
    return False


def _adjust(realm: Realm, settings: Settings, adjusted: Queue, seen: Evidence) -> Op[None]:
    name = adjusted.name
    data = {
        "queue": name,
        "scale": adjusted.scale,
        "previous_scale": settings.queues[name].scale,
        "window": _window(adjusted),
        "late_share": round(seen.late_share, 3),
    }
    event = ("queue.adjusted", data)
    yield from write(realm, settings, settings.config, event, scales={name: adjusted.scale}, touched=[name])


def _keep(realm: Realm, settings: Settings, queue: Queue, evidence: Evidence) -> Op[None]:
    value = json.dumps([_terms(queue), *evidence])
    yield from realm.run("keep_evidence", _note(queue), value, version=settings.version)


def _note(queue: Queue) -> str:
    return f"target\t{queue.name}"


def _terms(queue: Queue) -> list[object]:
    """What evidence was gathered under. It says nothing about any other terms."""
    return [queue.config.target_wait and queue.config.target_wait.p90, queue.scale, _window(queue)]


def _window(queue: Queue) -> object:
    return queue.config.window and queue.config.window.dump()
