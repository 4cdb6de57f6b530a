"""Runs each search within its share of the pass's steps, and takes up where the last pass stopped."""

from collections.abc import Hashable
from functools import cached_property

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.intake import Entry
from matchmaker.matching.solver.bitsets import bitset, where
from matchmaker.matching.solver.index import Index
from matchmaker.matching.solver.progress import Paused, Progress, Snapshot
from matchmaker.matching.solver.search import Search

# A search that fails within this many steps is cheaper to repeat than to remember.
_WORTH_REMEMBERING = 200


class Budget:
    def __init__(self, index: Index, progress: Progress) -> None:
        self.index, self.meter, self.progress = index, index.run.meter, progress
        self._ruled_out: dict[Hashable, Snapshot] = {}
        self._paused: dict[Hashable, Paused] = {}
        # Filled at the end, since a ticket that this pass matches may be back in the next.
        self._left: Snapshot = set()
        self._new_since: dict[int, int] = {}
        self._refreshed: set[int] = set()

    def move_to(self, index: Index) -> None:
        """To an index of the same pass's remaining tickets."""
        self.index, self._new_since = index, {}
        for cached in ("_numbers", "_stamps"):
            vars(self).pop(cached, None)

    @property
    def unfinished(self) -> int:
        return len(self._paused)

    def find_any(self, search: Search) -> Steps[None]:
        goal, anchor, meter = search.goal, search.anchor, self.meter
        # Whoever joins or leaves a live match changes its free seats, or those barred from it.
        live = goal.opening and (goal.opening.match_id, len(goal.opening.barred), *goal.free)
        key = (self.index.tickets[anchor].seq, goal.players, goal.bots, live)
        earlier = self.progress.paused.get(key)
        known = earlier.among if earlier else self.progress.ruled_out.get(key)
        new = self.index.everyone if known is None else self._new(known)
        anchor_is_new = new >> anchor & 1
        steps = (
            search.find_any(0 if anchor_is_new else new) if anchor_is_new or new & search.candidates else None
        )
        start = meter.steps
        finished = steps is None or (yield from self._run(search, steps))
        if search.best:
            return
        if earlier and not (finished and anchor_is_new):
            yield from self._resume(key, earlier, search, finished)
        elif steps and not finished:
            self._paused[key] = Paused(search, steps, self._left)
        elif known is not None or meter.steps - start > _WORTH_REMEMBERING:
            self._ruled_out[key] = self._left

    def end_pass(self) -> None:
        if self._ruled_out or self._paused:
            rules = self.index.run.rules
            # Until a ticket is past the last step, each moment may move a mean wait past one.
            settled = len(rules.steps_ms) if rules.steps_by["mean"] else 0
            left = [entry for entry in self.index.entries if not entry.gone and entry.level >= settled]
            self._left.update(map(self._stamp, left))
        self.progress.end_pass(self._ruled_out, self._paused)

    def _run(self, search: Search, steps: Steps[None]) -> Steps[bool]:
        """False if it ran out of steps. A search for one partner is a single scan, and is never cut short."""
        meter, own = self.meter, search.index.run.meter
        meter.begin_search()
        finished, seen = True, own.steps
        for _ in steps:
            if own is not meter:
                meter.steps, seen = meter.steps + own.steps - seen, own.steps
            yield None
            if meter.left <= 0 and search.goal.players > 2:
                finished = False
                break
        if not search.best:
            meter.end_search()
        return finished

    def _resume(self, key: Hashable, earlier: Paused, search: Search, rest_finished: bool) -> Steps[None]:
        """`search` has covered the groups that hold a new ticket, and `earlier` has the others."""
        old = earlier.search
        if id(old.index) not in self._refreshed:
            self._refreshed.add(id(old.index))
            still = [ticket.seq in self._numbers for ticket in old.index.tickets]
            old.index.waiting &= where(still)
            earlier.among.intersection_update(self._stamps)
        if not (yield from self._run(old, earlier.steps)):
            self._paused[key] = earlier
        elif old.best:
            # It was found among the tickets and waits of an earlier pass, so it is looked for again in this.
            seqs = [old.index.tickets[number].seq for number in old.best.numbers]
            everyone = search.candidates
            search.candidates &= bitset([self._numbers[seq] for seq in seqs if seq in self._numbers])
            yield from self._run(search, search.find_any())
            search.candidates = everyone
            if not search.best:
                self._paused[key] = Paused(search, search.find_any(), self._left)
        elif rest_finished:
            self._ruled_out[key] = self._left
        else:
            self._paused[key] = Paused(search, search.find_any(self._new(earlier.among)), self._left)

    def _new(self, known: Snapshot) -> int:
        if id(known) not in self._new_since:
            self._new_since[id(known)] = where(stamp not in known for stamp in self._stamps)
            self.meter.steps += len(self._stamps) // 8
        return self._new_since[id(known)]

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {ticket.seq: number for number, ticket in enumerate(self.index.tickets)}

    @cached_property
    def _stamps(self) -> list[Hashable]:
        return list(map(self._stamp, self.index.entries))

    def _stamp(self, entry: Entry) -> Hashable:
        """It changes whenever a rule may see the ticket differently."""
        run, ticket = self.index.run, entry.ticket
        return ticket.seq, entry.level, *[when(ticket, run.now_ms) for when in run.rules.timers]
