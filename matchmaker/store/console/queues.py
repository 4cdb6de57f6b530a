"""What operators have done to queues, and what clearing one would do to the others."""

from collections import Counter

from matchmaker.models.console import Mark, Sharing
from matchmaker.store.audit.trail import latest_entries
from matchmaker.store.format.records import StoredTicket, id_in, in_each_queue
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

MOST_TICKETS_READ = 10_000
_TICKETS_AT_ONCE = 500
_MARKED = ("pause", "drain", "resume", "clear_queue")
_MOST_AUDIT_PAGES = 4


def sharing(realm: Realm, queue: str) -> Op[Sharing]:
    """How many of the queue's waiting tickets each other queue has too."""
    (yield from realm.refresh()).queue(queue)
    arrivals = f"arrivals:{queue}"
    _, (waiting, members) = yield from realm.read(
        ("ZCARD", arrivals), ("ZRANGE", arrivals, 0, MOST_TICKETS_READ - 1)
    )
    others: Counter[str] = Counter()
    for start in range(0, len(members), _TICKETS_AT_ONCE):
        ids = [id_in(member) for member in members[start : start + _TICKETS_AT_ONCE]]
        _, (records,) = yield from realm.read(("HMGET", "tickets", *ids))
        for record in filter(None, records):
            others.update(StoredTicket.parse(filing).queue for filing in in_each_queue(record))
    del others[queue]
    return Sharing(others=dict(sorted(others.items())), partial=waiting > len(members))


def marks(realm: Realm, since: float) -> Op[list[Mark]]:
    """Oldest first. Only the latest entries of the audit trail are looked through."""
    found, before = [], None
    for _ in range(_MOST_AUDIT_PAGES):
        entries = yield from latest_entries(realm, before, 1 if before is None else 50)
        recent = [one for one in entries if one.at >= since]
        found += [Mark(at=e.at, queue=e.subject, action=e.action) for e in recent if e.action in _MARKED]
        if not entries or len(recent) < len(entries):
            break
        before = entries[-1].id
    return found[::-1]
