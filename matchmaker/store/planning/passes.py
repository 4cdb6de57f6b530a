"""A pass of the planner over one pool, in steps short enough for a tick."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from matchmaker.matching.planner import next_change_ms, plan
from matchmaker.matching.pool.backlog import Backlog, Vicinity, sound_plans
from matchmaker.matching.pool.entries import Opening, Plan
from matchmaker.matching.solver.progress import Progress
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.delivery.pressure import Pressure, pressure_on
from matchmaker.store.format.records import queue_of
from matchmaker.store.matches.snapshots import Snapshot
from matchmaker.store.planning.batches import Batches
from matchmaker.store.planning.copies import PoolCopy
from matchmaker.store.planning.proposals import proposal
from matchmaker.store.planning.surroundings import Work, read_openings, recall_recent
from matchmaker.store.realm import Realm, Stale
from matchmaker.store.redis.requests import Op

LEASE_MS = 3_000

_CHECKPOINTS_PER_STEP = 5
_OFFER_AGAIN_MS = 250
_POOLS_WITH_PROGRESS = 16


class Pass:
    """Reads the pool, plans, and commits as it goes. Losing it loses no more than the work."""

    def __init__(self, realm: Realm, pool: str, token: str, now_ms: int, any_gate: bool) -> None:
        self._realm, self._pool, self._token = realm, pool, token
        self._settings = realm.settings
        self._leased_ms = self._now_ms = now_ms
        self._parents = Snapshot()
        self._progress = Progress()
        self._checkpoints_left = 0
        self._work = self._run(any_gate)

    def step(self, now_ms: int) -> Op[bool]:
        """Do some of the pass, and say whether any is left."""
        self._now_ms, self._checkpoints_left = now_ms, _CHECKPOINTS_PER_STEP
        try:
            if self._settings is not self._realm.settings:
                raise Stale
            if abs(now_ms - self._leased_ms) > LEASE_MS // 3 and not (yield from self._renew()):
                self._work.close()
                return False
            reply = None
            while self._checkpoints_left > 0:
                request = self._work.send(reply)
                self._checkpoints_left -= request is None
                reply = request and (yield request)
            return True
        except StopIteration as done:
            due_ms = done.value
        except Stale:
            # The work refers back to this pass, which would keep its pool in memory until the collector came.
            self._work.close()
            due_ms = self._now_ms
        yield from self._release("end", due_ms)
        return False

    def _renew(self) -> Op[bool]:
        self._leased_ms = self._now_ms
        return (yield from self._release("renew", self._now_ms + LEASE_MS))

    def _release(self, action: str, due_ms: int | None) -> Op[bool]:
        due = "" if due_ms is None else str(due_ms)
        unfinished = str(self._progress.unfinished)
        _, held = yield from self._realm.run("release", self._pool, self._token, action, due, unfinished)
        return bool(held)

    def _run(self, any_gate: bool) -> Work[int | None]:
        """Returns when the pool is next due."""
        queue = self._settings.queues.get(queue_of(self._pool))
        if queue is None or queue.state == "paused":
            return None
        if queue.lacks:
            queue.warn_of_lack()
            # Another worker may have the kind.
            return self._now_ms + _OFFER_AGAIN_MS
        pressure = (yield from pressure_on(self._realm, queue)) if any_gate else None
        # While the workers take only a few matches, the oldest tickets are tried before a whole backlog.
        if pressure and (oldest := (yield from pressure.oldest(self._realm, self._pool))):
            sample = PoolCopy(self._settings, queue, self._pool)
            sample.enter(oldest, self._now_ms)
            due_ms = yield from self._plan_whole(queue, sample, (yield from self._openings(queue)), pressure)
            if not pressure.fell_short:
                return due_ms

        copy = PoolCopy.take(self._settings, queue, self._pool)
        while not (yield from copy.read_on(self._realm)):
            yield None
        self._now_ms = copy.now_ms
        if not copy.candidates:
            return None
        openings = (yield from self._openings(queue)) if copy.has_openings else []
        if pressure:
            # The room has changed while the pool was read.
            pressure = yield from pressure_on(self._realm, queue)
        planned_ms, backlog = self._now_ms, None if openings or pressure else copy.backlog
        if backlog and (vicinity := (yield from backlog.vicinity(planned_ms))):
            return (yield from self._plan_vicinity(queue, copy, backlog, vicinity, planned_ms))
        return (yield from self._plan_whole(queue, copy, openings, pressure))

    def _plan_whole(
        self, queue: Queue, copy: PoolCopy, openings: list[Opening], pressure: Pressure | None
    ) -> Work[int | None]:
        copy.backlog, tickets = None, list(copy.candidates.values())
        present = [ticket for one in openings for ticket in one.present]
        yield from recall_recent(self._realm, queue, [*tickets, *present])
        planned_ms = self._now_ms
        progress = self._progress = queue.progress.pop(self._pool, self._progress)
        planner = partial(plan, queue.rules, now_ms=planned_ms, progress=progress)
        plans = pressure.plan(planner, tickets, openings) if pressure else planner(tickets, openings)
        # Matched tickets are freed as the pass goes.
        del tickets
        lost = yield from self._commit(queue, copy, plans)

        left, keeping = list(copy.candidates.values()), not lost and copy.worth_keeping()
        if keeping and not (openings or pressure or progress.unfinished) and Backlog.suits(queue.rules):
            copy.backlog = Backlog(queue.rules)
            yield from copy.backlog.fill(left, planned_ms)
            due_ms = copy.backlog.next_change_ms()
        else:
            due_ms = next_change_ms(queue.rules, left, planned_ms)
        if keeping:
            copy.keep()
        due_ms = self._keep_progress(queue, due_ms)
        if pressure:
            due_ms = yield from pressure.settle(self._realm, due_ms)
        # The other tickets of a lost match still wait, and were left out of every later plan.
        return self._now_ms if lost else due_ms

    def _plan_vicinity(
        self, queue: Queue, copy: PoolCopy, backlog: Backlog, vicinity: Vicinity, planned_ms: int
    ) -> Work[int | None]:
        yield from recall_recent(self._realm, queue, vicinity.tickets)
        records, progress = {ticket: copy.records[ticket.id] for ticket in vicinity.tickets}, Progress()
        plans = plan(queue.rules, vicinity.tickets, (), planned_ms, progress)
        lost = yield from self._commit(queue, copy, sound_plans(queue.rules, vicinity, plans))
        taken = [ticket for ticket in vicinity.tickets if ticket.id not in copy.candidates]
        again = backlog.conclude(vicinity, matched=bool(taken))
        if lost:
            # The events will tell which of them have really gone.
            copy.add({t.id: records[t] for t in taken}, {t.id: t for t in taken})
        if progress.unfinished and not again:
            copy.backlog, again = None, True
        # One lost commit is a race. Two in a row may be the copy's fault.
        if copy.worth_keeping() and not (lost and copy.doubted):
            copy.doubted = lost
            copy.keep()
        return self._now_ms if again or lost else backlog.next_change_ms()

    def _keep_progress(self, queue: Queue, due_ms: int | None) -> int | None:
        """Returns when the pool is next due, which is soon if a search is unfinished."""
        if self._progress:
            queue.progress[self._pool] = self._progress
            if len(queue.progress) > _POOLS_WITH_PROGRESS:
                del queue.progress[next(iter(queue.progress))]
        times = (due_ms, self._progress.resume_at(self._now_ms))
        return min([time for time in times if time is not None], default=None)

    def _openings(self, queue: Queue) -> Work[list[Opening]]:
        return read_openings(self._realm, queue, self._pool, self._parents, self._settings.version)

    def _commit(self, queue: Queue, copy: PoolCopy, plans: Iterator[Plan | None]) -> Work[bool]:
        """Says whether any match was lost."""
        batches, any_lost = Batches(plans, partial(self._propose, queue, copy)), False
        while True:
            arguments, last = batches.take(), batches.last
            if arguments:
                _, lost = yield from self._realm.run(
                    "commit",
                    *arguments,
                    keys=[f"pool:{self._pool}", f"arrivals:{queue.name}"],
                    version=self._settings.version,
                    meanwhile=batches.write if self._checkpoints_left > 1 else batches.plan,
                )
                any_lost = any_lost or lost > 0
            if last:
                return any_lost
            if not arguments:
                self._checkpoints_left = 1
            yield None

    def _propose(self, queue: Queue, copy: PoolCopy, planned: Plan) -> dict[str, Any]:
        return proposal(queue, planned, self._realm.match_ids(), copy.remove, self._parents, self._now_ms)
