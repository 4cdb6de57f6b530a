"""A pool between passes, which tells the next pass the few tickets that it must look at.

A finished pass leaves no match among the tickets that still wait. So any later match holds a *fresh* ticket:
one that has come since, or has reached a step or the end of a timer. Its partners lie within its window.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush

from matchmaker.matching.meter import Steps, chunks, sort_in_steps
from matchmaker.matching.planner import changes
from matchmaker.matching.pool.alike import Alike, by_arrival, by_rating
from matchmaker.matching.pool.entries import Plan
from matchmaker.matching.queue_rules import Rules
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.keys.max_rtt import reach
from matchmaker.rules.protocol import TOLERANCE, Clock

# Looking around one fresh ticket in one list takes as long as planning this many tickets.
_LOOK_COST = 10
_ALWAYS_AFFORDABLE = 2_000
_LOOKS_PER_CHECKPOINT = 50


@dataclass(slots=True)
class Vicinity:
    """The fresh tickets and their possible partners."""

    tickets: list[Candidate]
    # Whether tickets within a window were left out.
    thinned: bool
    # Whether the pool can have no match unless these have one.
    conclusive: bool


def sound_plans(rules: Rules, vicinity: Vicinity, plans: Iterator[Plan | None]) -> Iterator[Plan | None]:
    """Stops at a match with empty seats or bots, if tickets that were left out might have filled it."""
    in_doubt = not vicinity.conclusive
    for planned in plans:
        if planned:
            if in_doubt and sum(len(team.seats) for team in planned.teams) < rules.size:
                return
            in_doubt = vicinity.thinned
        yield planned


class Backlog:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._now_ms = 0
        self._fresh: dict[Candidate, None] = {}
        self._lists: dict[Hashable, Alike] = {}
        self._list_of: dict[Candidate, Alike] = {}
        # A heap, whose ties go by `id`. An entry counts only while `_due` has the same time.
        self._timers: list[tuple[int, int, Candidate]] = []
        self._due: dict[Candidate, int] = {}
        self._blocked: Counter[str] = Counter()
        self._quitters: set[Candidate] = set()
        # Whether a ticket can stand in for another of its list that is further away.
        self._interchangeable = not (rules.named_rules or rules.balance_keys)
        # Whether a vicinity that was not conclusive has come to nothing.
        self._guessed = False

    @staticmethod
    def suits(rules: Rules) -> bool:
        """A mean wait can pass a step while no ticket does."""
        return not rules.steps_by["mean"]

    def fill(self, tickets: Sequence[Candidate], now_ms: int) -> Steps[None]:
        """With the tickets that a whole pass at this time has left."""
        self._now_ms = now_ms
        for chunk in chunks((yield from sort_in_steps(tickets, by_arrival))):
            for ticket in chunk:
                self._file(ticket).by_arrival.append(ticket)
            self._set_timers(chunk)
            yield None
        for alike in self._lists.values():
            alike.by_rating = yield from sort_in_steps(alike.by_arrival, by_rating)

    def add(self, ticket: Candidate) -> None:
        self._fresh[ticket] = None

    def remove(self, ticket: Candidate) -> None:
        self._fresh.pop(ticket, None)
        self._due.pop(ticket, None)
        if alike := self._list_of.pop(ticket, None):
            alike.remove(ticket)
            if not alike.by_arrival:
                del self._lists[alike.likeness]
            self._blocked.subtract(ticket.blocked)
            for name in [name for name in ticket.blocked if not self._blocked[name]]:
                del self._blocked[name]
            self._quitters.discard(ticket)

    def vicinity(self, now_ms: int) -> Steps[Vicinity | None]:
        """None where it is better to plan the whole pool."""
        if now_ms < self._now_ms:
            return None
        self._now_ms = now_ms
        most_looks = (len(self._list_of) + _ALWAYS_AFFORDABLE) // _LOOK_COST
        while len(self._fresh) <= most_looks and (due_ms := self.next_change_ms()) and due_ms <= now_ms:
            ticket = heappop(self._timers)[-1]
            self.remove(ticket)
            self.add(ticket)
        if len(self._fresh) * max(len(self._lists), 1) > most_looks:
            return None
        # A preference may be best met by any ticket. Under other rules, the nearest are worth a first try.
        thins = self._interchangeable or not (self._guessed or self._rules.named_rules.preferred)
        stands_in, width = self._stand_in_test(), self._widest_window()
        found, thinned = dict(self._fresh), False
        for number, centre in enumerate(sorted({ticket.rating for ticket in self._fresh}), 1):
            for alike in self._lists.values():
                start, stop = alike.window(centre - width, centre + width)
                near = alike.sample(start, stop, centre, self._rules.size, stands_in) if thins else None
                thinned = thinned or near is not None
                found.update(dict.fromkeys(alike.by_rating[start:stop] if near is None else near))
            if len(found) == len(self._list_of) + len(self._fresh):
                return Vicinity(list(found), thinned=False, conclusive=True)
            if number * len(self._lists) % _LOOKS_PER_CHECKPOINT < len(self._lists):
                yield None
        return Vicinity(list(found), thinned, conclusive=self._interchangeable or not thinned)

    def conclude(self, vicinity: Vicinity, matched: bool) -> bool:
        """Once the vicinity is planned and its matches removed, says whether another pass is needed now."""
        # Matches may have used up the tickets that stood in for others.
        if self._fresh and vicinity.thinned and (matched or not vicinity.conclusive):
            self._guessed = not matched
            return True
        for ticket in self._fresh:
            self._file(ticket).insert(ticket)
        self._set_timers(list(self._fresh))
        self._fresh, self._guessed = {}, False
        if len(self._timers) > 2 * len(self._due) + _ALWAYS_AFFORDABLE:
            self._timers = [entry for entry in self._timers if self._due.get(entry[-1]) == entry[0]]
            heapify(self._timers)
        return False

    def next_change_ms(self) -> int | None:
        timers = self._timers
        while timers and self._due.get(timers[0][-1]) != timers[0][0]:
            heappop(timers)
        return timers[0][0] if timers else None

    def _file(self, ticket: Candidate) -> Alike:
        rules, members = self._rules, ticket.members
        level = bisect_right(rules.steps_ms, self._now_ms - ticket.created_ms)
        regions = reach(ticket, rules.levels[level].max_rtt)
        roles = members[0].roles if len(members) == 1 else tuple([member.roles for member in members])
        places = regions if regions is None else frozenset(regions)
        likeness = (roles, level, places, ticket.sides, ticket.overlap, ticket.allow_bots)
        alike = self._lists.get(likeness) or self._lists.setdefault(likeness, Alike(likeness, level))
        self._list_of[ticket] = alike
        if ticket.blocked:
            self._blocked.update(ticket.blocked)
        if ticket.penalty_until_ms > self._now_ms:
            self._quitters.add(ticket)
        return alike

    def _set_timers(self, tickets: Sequence[Candidate]) -> None:
        for at_ms, ticket in changes(self._rules, tickets, self._now_ms):
            if at_ms < self._due.get(ticket, math.inf):
                self._due[ticket] = at_ms
                heappush(self._timers, (at_ms, id(ticket), ticket))

    def _widest_window(self) -> float:
        levels = [alike.level for alike in self._lists.values()]
        levels += [self._rules.level(self._now_ms - ticket.created_ms) for ticket in self._fresh]
        reached = self._rules.levels[: max(levels, default=0) + 1]
        return max(limits.window for limits in reached) + TOLERANCE

    def _stand_in_test(self) -> Callable[[Candidate], bool]:
        """Whether any match could take the ticket in place of another of its list."""
        rules, now_ms, clock = self._rules, self._now_ms, Clock(0, self._now_ms)
        blocked_lately = {name for ticket in self._fresh for name in ticket.blocked}
        quitters = [t.seq for t in (*self._quitters, *self._fresh) if t.penalty_until_ms > now_ms]
        last_quitter = max(quitters, default=-1)
        return lambda ticket: (
            ticket.seq > last_quitter
            and all(rule.admits(ticket, clock) for rule in rules.ticket_keys)
            and not any(rule.concerns(ticket, now_ms) for rule in rules.pair_keys)
            and not any(m.id in self._blocked or m.id in blocked_lately for m in ticket.members)
        )
