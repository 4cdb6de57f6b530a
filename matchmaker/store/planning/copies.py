"""A worker's copy of a pool: read once, and kept up to date from the events.

It is only a cache. The commit checks every ticket, and a copy that seems wrong is read again.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import repeat

from matchmaker.matching.pool.backlog import Backlog
from matchmaker.rules.candidates import Candidate
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import FILING, StoredTicket, in_queue
from matchmaker.store.planning.candidates import candidate
from matchmaker.store.realm import Realm, Settings
from matchmaker.store.redis.requests import Op

# A smaller pool is read anew in one short script.
FEWEST_KEPT = 200
# For all the copies of one client together.
MOST_BYTES_KEPT = 400_000_000

_TICKETS_PER_SCAN = 500
# Beside its text, which is held twice over, a ticket takes about this much memory.
_BYTES_PER_TICKET = 1_000
# Reading an event costs Redis about as much as reading this many tickets.
_TICKETS_PER_EVENT = 2
_EVENTS_ALWAYS_WORTH_READING = 100
_KEPT_UNUSED_MS = 900_000


class PoolCopy:
    def __init__(self, settings: Settings, queue: Queue, pool: str) -> None:
        self._settings, self._queue, self._pool = settings, queue, pool
        self.now_ms = 0
        self.has_openings = False
        # Whether the last pass lost a commit.
        self.doubted = False
        self._clear()

    def _clear(self) -> None:
        # As text, which the cycle collector need not walk.
        self.records: dict[str, str] = {}
        # Those that were not overdue when they were read.
        self.candidates: dict[str, Candidate] = {}
        # Set while a pass has left no match among the tickets, but for those that it knows to be fresh.
        self.backlog: Backlog | None = None
        self._characters = 0
        self._cursor: str | None = ""
        self._place = ""
        self._unread: Iterator[tuple[str, str]] = iter(())

    @classmethod
    def take(cls, settings: Settings, queue: Queue, pool: str) -> "PoolCopy":
        """The kept one or an empty one. It is the caller's alone, and is lost unless they `keep` it."""
        return settings.pool_copies.pop(pool, None) or cls(settings, queue, pool)

    def worth_keeping(self) -> bool:
        return bool(self._place) and len(self.records) >= FEWEST_KEPT and self._bytes() <= MOST_BYTES_KEPT

    def keep(self) -> None:
        """Those that were used longest ago make room."""
        kept, room = self._settings.pool_copies, MOST_BYTES_KEPT
        kept[self._pool] = self
        for pool, copy in reversed(list(kept.items())):
            room -= copy._bytes()
            if room < 0 or self.now_ms - copy.now_ms > _KEPT_UNUSED_MS:
                # Another thread may have taken it.
                with suppress(KeyError):
                    del kept[pool]

    def _bytes(self) -> int:
        return 2 * self._characters + _BYTES_PER_TICKET * len(self.records)

    def read_on(self, realm: Realm) -> Op[bool]:
        """Run one script, and say whether the copy is then up to date."""
        return (yield from (self._follow(realm) if self._cursor is None else self._scan(realm)))

    def enter(self, rows: Iterable[tuple[str, str]], now_ms: int) -> None:
        """Tickets' ids and records, as they were read at that time."""
        self._unread, self.now_ms = iter(rows), now_ms
        self._read_page()

    def add(self, records: Mapping[str, str], tickets: Mapping[str, Candidate]) -> None:
        """Both by id. An overdue ticket has only a record."""
        self.records.update(records)
        self._characters += sum(map(len, records.values()))
        self.candidates.update(tickets)
        if self.backlog:
            for ticket in tickets.values():
                self.backlog.add(ticket)

    def remove(self, ticket_ids: Sequence[str]) -> list[str]:
        """Returns their records."""
        records = list(map(self.records.pop, ticket_ids, repeat("")))
        self._characters -= sum(map(len, records))
        tickets = list(map(self.candidates.pop, ticket_ids, repeat(None)))
        if self.backlog:
            for ticket in filter(None, tickets):
                self.backlog.remove(ticket)
        return records

    def _scan(self, realm: Realm) -> Op[bool]:
        self.now_ms, (cursor, ids, records, openings, place) = yield from realm.run(
            "scan",
            self._pool,
            self._cursor or "",
            str(_TICKETS_PER_SCAN),
            str(FEWEST_KEPT),
            keys=[f"pool:{self._pool}"],
            version=self._settings.version,
            meanwhile=self._read_page,
        )
        self._read_page()
        self._unread = zip(ids.split("\n"), records.split("\n"))
        self._cursor, self._place, self.has_openings = cursor or None, self._place or place, bool(openings)
        if self._cursor is None:
            self._read_page()
        return self._cursor is None

    def _follow(self, realm: Realm) -> Op[bool]:
        most = len(self.records) // _TICKETS_PER_EVENT + _EVENTS_ALWAYS_WORTH_READING
        self.now_ms, answer = yield from realm.run(
            "follow",
            self._pool,
            self._place,
            str(most),
            keys=[f"pool:{self._pool}"],
            version=self._settings.version,
        )
        if not answer:
            self._clear()
            return False
        self._place, size, ids, records, openings = answer
        self.has_openings = bool(openings)
        self.remove(ids.split("\n"))
        self.enter(zip(ids.split("\n"), records.split("\n")), self.now_ms)
        if size >= 0 and size != len(self.records):
            self._clear()
            return False
        return bool(size >= 0)

    def _read_page(self) -> None:
        config, now_ms, parse = self._queue.config, self.now_ms, StoredTicket.parse
        records, tickets = {}, {}
        for ticket_id, record in self._unread:
            if FILING in record:
                record = in_queue(record, self._queue.name)
            if record and (stored := parse(record)).pool == self._pool:
                records[ticket_id] = record
                # Only here is the deadline current: a heartbeat moves it without an event.
                if not stored.deadline or int(stored.deadline) > now_ms:
                    tickets[ticket_id] = candidate(config, ticket_id, stored)
        self.add(records, tickets)
