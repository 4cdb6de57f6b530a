"""How many wait in a queue, cheaply enough for every waiting player to ask."""

from weakref import WeakKeyDictionary

from matchmaker.models.tickets import QueueSize
from matchmaker.store.realm import Realm, configured
from matchmaker.store.redis.requests import Op

# Redis keeps no count of players, so the sizes of this many tickets are added up, and stand for the rest.
_TICKETS_READ = 2_000
# A queue that is longer than this is counted at most once in a while by each process.
_SHORT_QUEUE = 100
_REMEMBERED_MS = 1_000

# By queue, when the mean size of its waiting tickets was last counted, and that size.
_counted: WeakKeyDictionary[Realm, dict[str, tuple[int, float]]] = WeakKeyDictionary()


@configured
def queue_size(realm: Realm, queue: str) -> Op[QueueSize]:
    """The players and tickets that wait. Past 2,000 tickets, `players` is an estimate from that many."""
    settings, arrivals = realm.settings, f"arrivals:{queue}"
    if not (isinstance(queue, str) and queue in settings.queues):
        settings = yield from realm.refresh()
    settings.queue(queue)
    counted = _counted.setdefault(realm, {})
    now_ms, (tickets,) = yield from realm.read(("ZCARD", arrivals), version=settings.version)
    counted_ms, party_size = counted.get(queue, (0, 1.0))
    if tickets and (tickets <= _SHORT_QUEUE or abs(now_ms - counted_ms) >= _REMEMBERED_MS):
        _, (tickets, members) = yield from realm.read(
            ("ZCARD", arrivals), ("ZRANDMEMBER", arrivals, _TICKETS_READ)
        )
        party_size = sum([int(member.split(" ", 2)[1]) for member in members]) / max(len(members), 1)
        counted[queue] = (now_ms if tickets > _SHORT_QUEUE else 0), party_size
    return QueueSize(queue=queue, players=round(tickets * party_size), tickets=tickets)
