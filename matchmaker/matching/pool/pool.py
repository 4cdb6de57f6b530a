"""The tickets that wait in one pool, and which of them the next pass must search for.

A ticket is *fresh* from when it arrives, or a limit relaxes for it, until a pass has searched for it.
So every match that could be made holds a fresh ticket, and a pass need search for no other.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush
from itertools import count

from matchmaker.matching.meter import Meter, Steps, chunks
from matchmaker.matching.pool.entries import Entry
from matchmaker.matching.pool.index import Index, rating_order
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.seats import Kind
from matchmaker.rules.candidates import Candidate

# An index is built anew once it has this many more numbers than twice the tickets that wait.
_SPARE_NUMBERS = 256
# A burst is at least this many matches' worth of players, and one in this many of the pool's tickets.
_BURST_MATCHES, _BURST_SHARE = 4, 5
_MAX_SHAPES = 10_000


class Pool:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.meter = rules, Meter()
        self.index = Index(rules, self.meter)
        self.fresh: dict[Candidate, None] = {}
        # Whether many of its tickets have come since the last pass.
        self.burst = False
        self._arrived: dict[Candidate, None] = {}
        self._entries: dict[Candidate, Sequence[Entry]] = {}
        # When a rule next sees a ticket differently, so that it must be indexed again.
        self._outdated_ms: dict[Candidate, int] = {}
        # A heap of times and tickets. One counts only while `_due_ms` has the same time.
        self._timers: list[tuple[int, int, Candidate]] = []
        self._due_ms: dict[Candidate, int] = {}
        self._serials = count()
        self._late_holds = 0
        self._steps_ms = sorted({*rules.steps_by["oldest"], *rules.steps_by["newest"]})
        self._kinds: dict[object, Kind | None] = {}

    def __len__(self) -> int:
        return len(self._entries) + len(self._arrived)

    def add(self, ticket: Candidate) -> None:
        """If it is there already, it is read again."""
        if ticket in self._entries:
            self.remove(ticket)
        self._arrived[ticket] = None

    def remove(self, ticket: Candidate) -> None:
        if entries := self._entries.pop(ticket, None):
            if not entries[0].gone:
                self.index.take([entries[0].number])
            self.fresh.pop(ticket, None)
            if self._due_ms.pop(ticket, None):
                self._outdated_ms.pop(ticket, None)
        else:
            self._arrived.pop(ticket, None)

    def entries_of(self, ticket: Candidate) -> Sequence[Entry]:
        """None if it has left, is not indexed yet, or can be in no match of this queue."""
        return self._entries.get(ticket, ())

    def wake(self, ticket: Candidate, at_ms: int) -> None:
        """Makes a ticket fresh at that time, if nothing does sooner."""
        if ticket in self._entries and at_ms < self._due_ms.get(ticket, at_ms + 1):
            self._due_ms[ticket] = at_ms
            heappush(self._timers, (at_ms, next(self._serials), ticket))

    def next_change_ms(self) -> int | None:
        if self.fresh or self._arrived:
            return self.index.now_ms
        return self._next_timer_ms()

    def advance(self, now_ms: int) -> Steps[None]:
        """Indexes the tickets that have come or changed, and adds those whose time has come to `fresh`."""
        clock_went_back = now_ms < self.index.now_ms
        self.index.now_ms = now_ms
        for ticket in list(self._entries) if clock_went_back else ():
            self.add(ticket)
        self._reread_held()
        while (due_ms := self._next_timer_ms()) is not None and due_ms <= now_ms:
            ticket = heappop(self._timers)[-1]
            if self._outdated_ms.get(ticket, now_ms + 1) <= now_ms:
                self.add(ticket)
            else:
                del self._due_ms[ticket]
                self._outdated_ms.pop(ticket, None)
                self.fresh[ticket] = None
            if self.meter.spend(2):
                yield None
        arrived, self._arrived = list(self._arrived), {}
        entries: list[Entry] = []
        for chunk in chunks(arrived):
            entries += self._enter(chunk)
            if self.meter.spend(2 * len(chunk)):
                yield None
        self.burst = len(arrived) * _BURST_SHARE >= len(self._entries) and (
            sum([entry.kind.size for entry in entries]) >= _BURST_MATCHES * self.rules.size
        )
        # A new index is in order of rating, which is what makes a crowd quick to match.
        if self.burst or len(self.index.entries) > 2 * self.index.waiting.bit_count() + _SPARE_NUMBERS:
            self._start_new_index()
            entries = [entry for own in self._entries.values() for entry in own]
        if entries:
            self.index.extend(sorted(entries, key=rating_order(self.rules)))

    def settle(self, searched: Iterable[Candidate]) -> None:
        """These have no match now. Each is fresh again at its next step, or when a rule sees it anew."""
        now_ms, steps_ms, timers = self.index.now_ms, self._steps_ms, self.rules.timers
        for ticket in self.fresh:
            if times := [at_ms for changes_at in timers if (at_ms := changes_at(ticket, now_ms))]:
                self._outdated_ms[ticket] = min(times)
                self.wake(ticket, min(times))
            if (level := bisect_right(steps_ms, now_ms - ticket.created_ms)) < len(steps_ms):
                self.wake(ticket, ticket.created_ms + steps_ms[level])
        for ticket in searched:
            self.fresh.pop(ticket, None)
        if not self.fresh:
            # A dictionary that has been large stays slow to walk.
            self.fresh = {}

    def _reread_held(self) -> None:
        """A plug-in may have turned out to raise for a ticket that is indexed as fit to play."""
        guards = self.rules.named_rules.guards.values()
        if (holds := sum([guard.late_holds for guard in guards])) != self._late_holds:
            self._late_holds = holds
            for ticket in [t for t in self._entries if any((t.id, t.seq) in guard.held for guard in guards)]:
                self.add(ticket)

    def _next_timer_ms(self) -> int | None:
        timers = self._timers
        while timers and self._due_ms.get(timers[0][-1]) != timers[0][0]:
            heappop(timers)
        return timers[0][0] if timers else None

    def _start_new_index(self) -> None:
        now_ms, self.index = self.index.now_ms, Index(self.rules, self.meter)
        self.index.now_ms = now_ms
        self._timers = [timer for timer in self._timers if self._due_ms.get(timer[-1]) == timer[0]]
        heapify(self._timers)

    def _enter(self, tickets: Sequence[Candidate]) -> list[Entry]:
        entered: list[Entry] = []
        # A ticket that was submitted before a rule was added may lack what the rule reads.
        for ticket in self.rules.named_rules.readable(tickets) if self.rules.named_rules.reads else tickets:
            if ticket.casts:
                kinds = zip(ticket.casts, map(self._kind, ticket.casts), count())
                entries = [Entry(ticket, cast, kind, number) for cast, kind, number in kinds if kind]
                for entry in entries:
                    entry.casts = entries
            else:
                entries = [Entry(ticket, ticket, kind)] if (kind := self._kind(ticket)) else []
            if entries:
                self._entries[ticket], self.fresh[ticket] = entries, None
                entered += entries
        return entered

    def _kind(self, ticket: Candidate) -> Kind | None:
        members = ticket.seats if ticket.vacancies else ticket.members
        wishes = (members[0].roles,) if len(members) == 1 else tuple([member.roles for member in members])
        shape = wishes, ticket.sides
        if shape not in self._kinds:
            if len(self._kinds) > _MAX_SHAPES:
                self._kinds.clear()
            self._kinds[shape] = self.rules.seats.kind(wishes, ticket.sides)
        return self._kinds[shape]
