"""A worker's copy of a pool, with its planner: read once, and kept up to date from the events.

It is only a cache. The commit checks every ticket, and a copy that seems wrong is read again.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import repeat

from matchmaker.matching.planner import Planner
from matchmaker.rules.candidates import Candidate
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import FILING, StoredTicket, in_queue
from matchmaker.store.planning.candidates import candidate
from matchmaker.store.planning.surroundings import KnownOpenings, Work, recall_recent
from matchmaker.store.realm import Realm, Settings
from matchmaker.store.redis.requests import Op

# A smaller pool is read whole each time, which costs less than reading every queue's events.
FEWEST_FOLLOWED = 24
# For all the copies of one client together.
MOST_BYTES_KEPT = 400_000_000

_TICKETS_PER_SCAN = 500
# Beside its text, which is held twice over, a ticket takes about this much memory.
_BYTES_PER_TICKET = 2_000
_BYTES_PER_POOL = 20_000
# Reading an event costs Redis about as much as reading this many tickets.
_TICKETS_PER_EVENT = 2
_EVENTS_ALWAYS_WORTH_READING = 100
_KEPT_UNUSED_MS, _CHECK_EVERY_MS = 900_000, 10_000


class PoolCopy:
    def __init__(self, settings: Settings, queue: Queue, pool: str) -> None:
        self._settings, self._queue, self._pool = settings, queue, pool
        self.now_ms = 0
        self.has_openings = False
        self.openings: KnownOpenings = {}
        # As text, which the cycle collector need not walk.
        self.records: dict[str, str] = {}
        # Those that were not overdue when they were read.
        self.candidates: dict[str, Candidate] = {}
        self.planner = Planner(queue.rules, name=pool)
        self._characters = self._checked_characters = self._checked_ms = 0
        # How many passes in a row have lost a commit.
        self._losses = 0
        # The place in the event stream that the copy has reached; empty if it must be read whole.
        self._place = ""
        # While it is read whole: how far that has come, and the tickets that it has not met yet.
        self._cursor: str | None = None
        self._unmet: set[str] = set()
        self._unread: Iterator[tuple[str, str]] = iter(())
        # In a queue that remembers matches: each player's ticket, and the tickets to look them up for.
        self._ticket_of: dict[str, str] = {}
        self._to_recall: set[str] = set()
        self._goes_by_endings = any(rule.remembers_ms() for rule in queue.config.rules.values())

    @classmethod
    def take(cls, settings: Settings, queue: Queue, pool: str) -> "PoolCopy":
        """The kept one or an empty one. It is the caller's alone, and is lost unless they `keep` it."""
        return settings.pool_copies.pop(pool, None) or cls(settings, queue, pool)

    def keep(self) -> None:
        """Those that were used longest ago make room."""
        # One lost commit is a race. Two in a row may be the copy's fault.
        if self._losses > 1 or self.size_in_bytes() > MOST_BYTES_KEPT:
            return
        kept = self._settings.pool_copies
        kept[self._pool] = self
        # Adding up every copy after each pass would cost more than a small pass does.
        if (
            self._characters > self._checked_characters * 1.25
            or self.now_ms > self._checked_ms + _CHECK_EVERY_MS
        ):
            self._checked_characters, self._checked_ms, room = self._characters, self.now_ms, MOST_BYTES_KEPT
            for pool, copy in reversed(list(kept.items())):
                room -= copy.size_in_bytes()
                if room < 0 or self.now_ms - copy.now_ms > _KEPT_UNUSED_MS:
                    # Another thread may have taken it.
                    with suppress(KeyError):
                        del kept[pool]

    def size_in_bytes(self) -> int:
        return _BYTES_PER_POOL + 2 * self._characters + _BYTES_PER_TICKET * len(self.records)

    def read_on(self, realm: Realm) -> Op[bool]:
        """Run one script, and say whether the copy is then up to date."""
        following = self._cursor is None and self._place and len(self.records) >= FEWEST_FOLLOWED // 2
        return (yield from (self._follow(realm) if following else self._scan(realm)))

    def recall_recent(self, realm: Realm) -> Work[None]:
        """Looks up the recent matches of the players who are new here, or whose last match has ended."""
        tickets = [self.candidates[name] for name in self._to_recall if name in self.candidates]
        self._to_recall = set()
        before = [[member.recent for member in ticket.members] for ticket in tickets]
        yield from recall_recent(realm, self._queue, tickets)
        for ticket, earlier in zip(tickets, before):
            if earlier != [member.recent for member in ticket.members]:
                self.planner.add(ticket)

    def enter(self, rows: Iterable[tuple[str, str]], now_ms: int) -> None:
        """Tickets' ids and records, as they were read at that time."""
        self._unread, self.now_ms = iter(rows), now_ms
        self._read_page()

    def restore(self, records: Mapping[str, str]) -> None:
        """After a pass, the tickets of its lost commits. The next reading tells which have really gone."""
        self._losses = self._losses + 1 if records else 0
        # A heartbeat may have moved their deadlines since they were read, so none counts as overdue.
        self._unread = iter(records.items())
        self._read_page(overdue_ms=0)

    def remove(self, ticket_ids: Sequence[str]) -> list[str]:
        """Returns their records."""
        records = list(map(self.records.pop, ticket_ids, repeat("")))
        self._characters -= sum(map(len, records))
        for ticket in filter(None, map(self.candidates.pop, ticket_ids, repeat(None))):
            self.planner.remove(ticket)
            for member in ticket.members if self._goes_by_endings else ():
                if self._ticket_of.get(member.id) == ticket.id:
                    del self._ticket_of[member.id]
        return records

    def _scan(self, realm: Realm) -> Op[bool]:
        if self._cursor is None:
            self._place, self._unmet = "", set(self.records)
            self._to_recall.update(self.candidates if self._goes_by_endings else ())
        self.now_ms, (cursor, ids, records, openings, place) = yield from realm.run(
            "scan",
            self._pool,
            self._cursor or "",
            str(_TICKETS_PER_SCAN),
            str(FEWEST_FOLLOWED),
            keys=[f"pool:{self._pool}"],
            version=self._settings.version,
            meanwhile=self._read_page,
        )
        self._read_page()
        ticket_ids = ids.split("\n")
        self._unread = zip(ticket_ids, records.split("\n"))
        self._unmet.difference_update(ticket_ids)
        self._cursor, self._place, self.has_openings = cursor or None, self._place or place, bool(openings)
        if self._cursor is None:
            self._read_page()
            self.remove(list(self._unmet))
        return self._cursor is None

    def _follow(self, realm: Realm) -> Op[bool]:
        most = len(self.records) // _TICKETS_PER_EVENT + _EVENTS_ALWAYS_WORTH_READING
        self.now_ms, answer = yield from realm.run(
            "follow",
            self._pool,
            self._place,
            str(most),
            "1" if self._goes_by_endings else "",
            keys=[f"pool:{self._pool}"],
            version=self._settings.version,
        )
        if not answer:
            self._place = ""
            return False
        self._place, size, ids, records, openings, finishers = answer
        self.has_openings = bool(openings)
        self.enter(zip(ids.split("\n"), records.split("\n")), self.now_ms)
        self._to_recall.update(filter(None, map(self._ticket_of.get, finishers.split("\n"))))
        if size >= 0 and size != len(self.records):
            self._place = ""
            return False
        return bool(size >= 0)

    def _read_page(self, overdue_ms: int | None = None) -> None:
        """A ticket whose record is as the copy has it stays as it is, with all that was ruled out for it."""
        queue, records, add = self._queue, self.records, self.planner.add
        now_ms = self.now_ms if overdue_ms is None else overdue_ms
        for ticket_id, record in self._unread:
            if FILING in record:
                record = in_queue(record, queue.name)
            if ticket_id in records:
                if records[ticket_id] == record:
                    continue
                self.remove([ticket_id])
            if record and (stored := StoredTicket.parse(record)).pool == self._pool:
                records[ticket_id] = record
                self._characters += len(record)
                # Only here is the deadline current: a heartbeat moves it without an event.
                if not stored.deadline or int(stored.deadline) > now_ms:
                    ticket = self.candidates[ticket_id] = candidate(queue.config, ticket_id, stored)
                    add(ticket)
                    if queue.remembers_ms:
                        self._to_recall.add(ticket_id)
                        for member in ticket.members if self._goes_by_endings else ():
                            self._ticket_of[member.id] = ticket_id
