"""A pass of the planner over one pool, in steps short enough for a tick."""

from collections.abc import Iterator, Sequence
from typing import Any

from matchmaker.matching.planner import Planner
from matchmaker.matching.pool.entries import Candidate, Opening, Plan
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.delivery.pressure import Pressure, pressure_on
from matchmaker.store.format.records import is_joiners_pool, queue_of
from matchmaker.store.matches.snapshots import Snapshot
from matchmaker.store.planning.batches import Batches
from matchmaker.store.planning.copies import PoolCopy
from matchmaker.store.planning.joiners import MATCH_ENDED, Seating, read_target
from matchmaker.store.planning.proposals import proposal
from matchmaker.store.planning.surroundings import Work, read_openings, recall_recent
from matchmaker.store.realm import Realm, Stale
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.cancelling import cancel_for
from matchmaker.store.tickets.states import STATES_PER_SCRIPT

LEASE_MS = 3_000

_CHECKPOINTS_PER_STEP = 5
_OFFER_AGAIN_MS = 250
# Behind a closed gate each pass starts its searches anew, so one that cannot end is not repeated at once.
_RATIONED_REST_MS = 1_000


class Pass:
    """Reads the pool, plans, and commits as it goes. Losing it loses no more than the work."""

    def __init__(self, realm: Realm, pool: str, token: str, now_ms: int, any_gate: bool) -> None:
        self._realm, self._pool, self._token = realm, pool, token
        self._settings = realm.settings
        self._leased_ms = self._now_ms = now_ms
        self._parents = Snapshot()
        self._cut_short = 0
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
        _, held = yield from self._realm.run(
            "release", self._pool, self._token, action, due, str(self._cut_short)
        )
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
        if is_joiners_pool(self._pool):
            return (yield from self._seat_joiners(queue))
        pressure = (yield from pressure_on(self._realm, queue, self._pool)) if any_gate else None
        # While the workers take only a few matches, the oldest tickets are tried before a whole backlog.
        if pressure and (oldest := (yield from pressure.oldest(self._realm, self._pool))):
            sample = PoolCopy(self._settings, queue, self._pool)
            sample.enter(oldest, self._now_ms)
            due_ms = yield from self._plan(
                queue, sample, (yield from self._openings(queue, sample)), pressure
            )
            if not pressure.fell_short:
                return due_ms

        copy = PoolCopy.take(self._settings, queue, self._pool)
        while not (yield from copy.read_on(self._realm)):
            yield None
        self._now_ms = copy.now_ms
        if not copy.candidates:
            return None
        openings = (yield from self._openings(queue, copy)) if copy.has_openings else []
        if pressure:
            # The room has changed while the pool was read.
            pressure = yield from pressure_on(self._realm, queue, self._pool)
        due_ms = yield from self._plan(queue, copy, openings, pressure)
        copy.keep()
        return due_ms

    def _plan(
        self, queue: Queue, copy: PoolCopy, openings: list[Opening], pressure: Pressure | None
    ) -> Work[int | None]:
        yield from copy.recall_recent(self._realm)
        yield from recall_recent(self._realm, queue, [ticket for one in openings for ticket in one.present])
        now_ms, planners = self._now_ms, [] if pressure else [copy.planner]

        def plan_some(tickets: Sequence[Candidate], some: Sequence[Opening]) -> Iterator[Plan | None]:
            planners[:] = [Planner(queue.rules, tickets, self._pool)]
            return planners[0].plan(now_ms, some)

        if pressure:
            plans = _excused(pressure.plan(plan_some, list(copy.candidates.values()), openings))
        else:
            plans = copy.planner.plan(now_ms, openings)
        lost = yield from self._commit(queue, copy, plans)
        due_ms = planners[0].next_change_ms() if planners else None
        self._cut_short = planners[0].budget.cut_short if planners else 0
        if pressure:
            due_ms = now_ms + _RATIONED_REST_MS if due_ms is not None and due_ms <= now_ms else due_ms
            due_ms = yield from pressure.settle(self._realm, due_ms)
        # The other tickets of a lost match still wait, and were left out of every later plan.
        return self._now_ms if lost else due_ms

    def _seat_joiners(self, queue: Queue) -> Work[int | None]:
        copy = PoolCopy(self._settings, queue, self._pool)
        while not (yield from copy.read_on(self._realm)):
            yield None
        if not (tickets := list(copy.candidates.values())):
            return None
        target = yield from read_target(self._realm, queue, tickets[0].join or "", self._parents)
        if target is None:
            for start in range(0, len(tickets), STATES_PER_SCRIPT):
                ids = [ticket.id for ticket in tickets[start : start + STATES_PER_SCRIPT]]
                yield from cancel_for(self._realm, ids, MATCH_ENDED)
                yield None
            return None
        self._now_ms = self._parents.now_ms
        if target.seats:
            yield from recall_recent(self._realm, queue, [*tickets, *target.seats.present])
        seating = Seating(target, tickets, self._now_ms)
        yield from self._commit(queue, copy, seating.plans())
        return seating.due_ms

    def _openings(self, queue: Queue, copy: PoolCopy) -> Work[list[Opening]]:
        return read_openings(
            self._realm, queue, self._pool, self._parents, self._settings.version, copy.openings
        )

    def _commit(self, queue: Queue, copy: PoolCopy, plans: Iterator[Plan | None]) -> Work[bool]:
        """Says whether any match was lost."""
        # By id, the records of the tickets that have been proposed, until their commit has succeeded.
        in_doubt: dict[str, str] = {}

        def take_records(ticket_ids: list[str]) -> list[str]:
            records = copy.remove(ticket_ids)
            in_doubt.update(zip(ticket_ids, records))
            return records

        def propose(planned: Plan) -> dict[str, Any]:
            return proposal(
                queue, planned, self._realm.match_ids(), take_records, self._parents, self._now_ms
            )

        batches = Batches(plans, propose)
        while True:
            batch, last = batches.take(), batches.last
            if batch:
                _, lost = yield from self._realm.run(
                    "commit",
                    *batch.arguments,
                    keys=[f"pool:{self._pool}", f"arrivals:{queue.name}"],
                    version=self._settings.version,
                    meanwhile=batches.write if self._checkpoints_left > 1 else batches.plan,
                )
                for ticket_id in () if lost else batch.ticket_ids:
                    del in_doubt[ticket_id]
            if last:
                copy.restore(in_doubt)
                return bool(in_doubt)
            if not batch:
                self._checkpoints_left = 1
            yield None


def _excused(plans: Iterator[Plan | None]) -> Iterator[Plan | None]:
    """No patience cures a lack of game servers, so `target_wait` must not try."""
    for planned in plans:
        if planned:
            planned.late, planned.excused = 0, planned.late + planned.excused
        yield planned
