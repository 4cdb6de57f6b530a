"""A pass of the planner over one pool, in steps short enough for a tick."""

from collections.abc import Generator, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from matchmaker.lifecycle.backfill import has_open_seats
from matchmaker.lifecycle.deadlines import next_deadline
from matchmaker.lifecycle.scene import NotLoaded
from matchmaker.matching.planner import next_change_ms, plan
from matchmaker.matching.pool.backlog import Backlog, Vicinity, sound_plans
from matchmaker.matching.pool.entries import Candidate, Opening, Plan
from matchmaker.matching.solver.progress import Progress
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.delivery.pressure import Pressure, pressure_on
from matchmaker.store.format.records import queue_of
from matchmaker.store.matches.recent import note_name, recall
from matchmaker.store.matches.rounds import load
from matchmaker.store.matches.snapshots import Amendment, Snapshot
from matchmaker.store.planning.batches import Batches
from matchmaker.store.planning.candidates import opening
from matchmaker.store.planning.copies import PoolCopy
from matchmaker.store.planning.proposals import proposal
from matchmaker.store.realm import Realm, Stale
from matchmaker.store.redis.requests import Op, Request

LEASE_MS = 3_000

_OPENINGS_PER_SCAN = 100
_PLAYERS_PER_RECALL = 1_000
_CHECKPOINTS_PER_STEP = 5
_OFFER_AGAIN_MS = 250
_POOLS_WITH_PROGRESS = 16

_T = TypeVar("_T")
# An operation that also yields None, wherever the tick may end.
_Work = Generator[Request | None, Any, _T]


class Pass:
    """Reads the pool, plans, and commits as it goes. Losing it loses no more than the work."""

    def __init__(self, realm: Realm, pool: str, token: str, now_ms: int) -> None:
        self._realm, self._pool, self._token = realm, pool, token
        self._settings = realm.settings
        self._leased_ms = self._now_ms = now_ms
        self._parents = Snapshot()
        self._progress = Progress()
        self._checkpoints_left = 0
        self._work = self._run()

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

    def _run(self) -> _Work[int | None]:
        """Returns when the pool is next due."""
        queue = self._settings.queues.get(queue_of(self._pool))
        if queue is None or queue.state == "paused":
            return None
        if queue.lacks:
            queue.warn_of_lack()
            # Another worker may have the kind.
            return self._now_ms + _OFFER_AGAIN_MS
        pressure = yield from pressure_on(self._realm, queue)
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
    ) -> _Work[int | None]:
        copy.backlog, tickets = None, list(copy.candidates.values())
        yield from self._recall(queue, [*tickets, *[ticket for one in openings for ticket in one.present]])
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
    ) -> _Work[int | None]:
        yield from self._recall(queue, vicinity.tickets)
        records, progress = {ticket: copy.records[ticket.id] for ticket in vicinity.tickets}, Progress()
        plans = plan(queue.rules, vicinity.tickets, (), planned_ms, progress)
        lost = yield from self._commit(queue, copy, sound_plans(queue.rules, vicinity, plans))
        taken = [ticket for ticket in vicinity.tickets if ticket.id not in copy.candidates]
        again = backlog.conclude(vicinity, matched=bool(taken))
        if lost:
            # The events will tell which of them have really gone.
            for ticket in taken:
                copy.add(ticket.id, records[ticket], ticket)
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

    def _recall(self, queue: Queue, tickets: Sequence[Candidate]) -> _Work[None]:
        """In every pass, since a player's last match may end while they wait."""
        members = (
            [member for ticket in tickets for member in ticket.members] if queue.config.remembers_ms else []
        )
        for start in range(0, len(members), _PLAYERS_PER_RECALL):
            if start:
                yield None
            some = members[start : start + _PLAYERS_PER_RECALL]
            _, (notes,) = yield from self._realm.read(("HMGET", "notes", *[note_name(m.id) for m in some]))
            recall(queue.name, some, notes, self._now_ms)

    def _openings(self, queue: Queue) -> _Work[list[Opening]]:
        found: list[Opening] = []
        after = f"[{self._pool}\t"
        while queue.config.backfill:
            _, (members,) = yield from self._realm.read(
                ("ZRANGEBYLEX", "openings", after, f"({self._pool}\n", "LIMIT", 0, _OPENINGS_PER_SCAN)
            )
            ids, page = [member.partition("\t")[2] for member in members], Snapshot()
            now_ms = yield from load(self._realm, page, NotLoaded(ids), self._settings.version)
            self._parents.matches |= page.matches
            scene = Amendment(page, self._settings.config, now_ms).scene
            for record in scene.load_matches(ids):
                # One that is past a deadline is about to change, and that change marks the pool.
                deadline = record and next_deadline(scene, record)
                if record and deadline and deadline[0] > now_ms and has_open_seats(queue.config, record):
                    found.append(opening(queue.config, record))
            if len(members) < _OPENINGS_PER_SCAN:
                break
            after = f"({members[-1]}"
            self._checkpoints_left = 1
            yield None
        return found

    def _commit(self, queue: Queue, copy: PoolCopy, plans: Iterator[Plan | None]) -> _Work[bool]:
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
        entry = proposal(queue, planned, self._realm.match_ids(), copy.records, self._parents, self._now_ms)
        for ticket in planned.tickets:
            copy.remove(ticket.id)
        return entry
