"""How long a search may run, and when one that was cut short goes on.

Choosing a group under blocks, balance limits or named rules is a hard problem in general. So each search
gets a first try of bounded length, and the few that need more take turns in what time is left.
"""

import math
from collections import deque
from collections.abc import Collection, Hashable, Iterator
from typing import NamedTuple

from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.pool import Pool
from matchmaker.matching.search.search import Search
from matchmaker.rules.candidates import Candidate

# A first try may take this many steps for each seat, and half of what is left of the pass's reserve.
STEPS_PER_SEAT = 300
RESERVE_STEPS = 300_000
EXACT_STEPS = 4_000_000
# Nor may it try to split more than this many large groups.
_MOST_LARGE_GROUPS = 8
# A pass starts no more searches once first tries that were cut short have taken this long.
_MOST_WASTED_STEPS = 400_000
# What a pass gives to going on with such searches. They may never end, so after so many passes in a row
# they get one only now and then.
RESUMED_STEPS = 20_000
_EAGER_PASSES = 60
_REST_MS = 250
_STEPS_PER_TURN = 10_000
# Beyond this many, a search loses what it had done, and starts again when there is room.
_MOST_PAUSED = 256
# A mean wait that is nearly there is not looked at more often than this.
_SOONEST_RETRY_MS = 200


class _Unfinished(NamedTuple):
    search: Search
    steps: Steps[None]


class Budget:
    """One for a pool, from pass to pass."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._meter = pool, pool.meter
        self._paused: deque[_Unfinished] = deque()
        self._waiting: deque[Search] = deque()
        self._reserve = self._wasted = self._eager_passes = self._resume_ms = 0
        # How many first tries of the last pass were cut short.
        self.cut_short = 0

    @property
    def exhausted(self) -> bool:
        return self._wasted > _MOST_WASTED_STEPS

    def anchors(self) -> set[Candidate]:
        """The tickets for which a search has not ended."""
        searches = [*[each.search for each in self._paused], *self._waiting]
        return {search.index.entries[search.anchor].owner for search in searches}

    def next_turn_ms(self) -> int | None:
        return self._resume_ms if self._paused or self._waiting else None

    def begin_pass(self) -> None:
        pool = self._pool
        self._wasted = self.cut_short = 0
        if self._paused or self._waiting:
            self._drop_outdated()
        if not (self._paused or self._waiting):
            self._eager_passes = self._resume_ms = 0
        small = len(pool) <= EXACT_TICKETS
        self._reserve = EXACT_STEPS if small else 0 if self._paused else RESERVE_STEPS

    def first_try(self, search: Search) -> Steps[None]:
        """Sets the search's `best`, or shows that it has none, or keeps it for later."""
        floor, start, steps = STEPS_PER_SEAT * search.goal.players, self._meter.steps, search.find_any()
        # A search for one partner is a single scan, and is never cut short.
        most = floor + self._reserve // 2 if search.goal.players > 2 else math.inf
        if (yield from self._run(search, steps, most, _MOST_LARGE_GROUPS)):
            if search.best:
                return
        else:
            search.decided_by_filters = False
            self.cut_short += 1
            self._wasted += self._meter.steps - start
            if len(self._paused) < _MOST_PAUSED:
                self._paused.append(_Unfinished(search, steps))
            else:
                self._waiting.append(search)
        self._reserve = max(self._reserve - max(self._meter.steps - start - floor, 0), 0)

    def resume(self, openings: Collection[Hashable]) -> Iterator[Search | None]:
        """Goes on with unfinished searches, and yields those that succeed. `openings` are the live states."""
        now_ms, stop = self._pool.index.now_ms, self._meter.steps + RESUMED_STEPS
        if now_ms < self._resume_ms or not (self._paused or self._waiting):
            return
        while (self._paused or self._waiting) and self._meter.steps < stop:
            if self._waiting and len(self._paused) < _MOST_PAUSED:
                self._paused.appendleft(_Unfinished(self._waiting[0], self._waiting.popleft().find_any()))
            search, steps = unfinished = self._paused.popleft()
            opening = search.goal.opening
            if search.index.entries[search.anchor].gone or (opening and opening.state not in openings):
                continue
            if not (yield from self._run(search, steps, _STEPS_PER_TURN)):
                self._paused.append(unfinished)
            elif search.best:
                yield search
        self._eager_passes += 1
        self._resume_ms = now_ms if self._eager_passes < _EAGER_PASSES else now_ms + _REST_MS

    def _run(
        self, search: Search, steps: Steps[None], most: float, most_groups: float = math.inf
    ) -> Steps[bool]:
        """False if it ran out of steps."""
        stop = self._meter.steps + most
        for _ in steps:
            yield None
            if not search.best and (self._meter.steps > stop or search.large_groups_refused > most_groups):
                return False
        if not search.best and search.retry_ms < math.inf:
            at_ms = max(math.ceil(search.retry_ms), search.index.now_ms + _SOONEST_RETRY_MS)
            for number in search.keepers():
                self._pool.wake(search.index.entries[number].owner, at_ms)
        return True

    def _drop_outdated(self) -> None:
        """A search starts anew if its anchor is fresh again, or the tickets have new numbers."""
        pool = self._pool
        renumbered: list[Candidate] = []

        def current(search: Search) -> bool:
            entry = search.index.entries[search.anchor]
            if search.index is not pool.index and not entry.gone:
                renumbered.append(entry.owner)
            return search.index is pool.index and not entry.gone and entry.owner not in pool.fresh

        self._paused = deque([each for each in self._paused if current(each.search)])
        self._waiting = deque(filter(current, self._waiting))
        pool.fresh.update(dict.fromkeys(renumbered))
