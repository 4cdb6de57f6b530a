"""Pausing, draining and resuming queues."""

from matchmaker.models.realm import QueueState
from matchmaker.store.audit.trail import audit_entry
from matchmaker.store.configuration.revisions import write
from matchmaker.store.realm import Realm, configured
from matchmaker.store.redis.requests import Confirm, Op


def pause(realm: Realm, queue: str, *, by: str = "", reason: str = "") -> Op[None]:
    """Take tickets but make no matches. Deadlines keep running."""
    yield from _set_state(realm, queue, "paused", "pause", by, reason)


def drain(realm: Realm, queue: str, *, by: str = "", reason: str = "") -> Op[None]:
    """Refuse new tickets, and go on matching those that wait."""
    yield from _set_state(realm, queue, "draining", "drain", by, reason)


def resume(realm: Realm, queue: str, *, by: str = "", reason: str = "") -> Op[None]:
    """Undo `pause` or `drain`."""
    yield from _set_state(realm, queue, "open", "resume", by, reason)


@configured
def _set_state(realm: Realm, queue: str, state: QueueState, action: str, by: str, reason: str) -> Op[None]:
    settings = yield from realm.refresh()
    if settings.queue(queue).state == state:
        yield Confirm()
        return
    event, audit = (f"queue.{state}", {"queue": queue}), audit_entry(action, queue, by, reason)
    states = settings.states | {queue: state}
    yield from write(realm, settings, settings.config, event, states=states, touched=[queue], audit=audit)
