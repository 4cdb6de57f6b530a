"""A pass of the planner over one pool, in steps short enough for a tick."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from matchmaker.lifecycle.backfill import has_open_seats
from matchmaker.lifecycle.deadlines import next_deadline
from matchmaker.lifecycle.scene import NotLoaded
from matchmaker.matching.planner import next_change_ms, plan
from matchmaker.matching.pool.entries import Candidate, Member, Opening, Plan
from matchmaker.matching.solver.progress import Progress
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.delivery.pressure import Pressure, pressure_on
from matchmaker.store.format.records import StoredTicket, queue_of
from matchmaker.store.matches.recent import note_name, recall
from matchmaker.store.matches.rounds import load
from matchmaker.store.matches.snapshots import Amendment, Snapshot
from matchmaker.store.planning.batches import Batches
from matchmaker.store.planning.candidates import candidate, opening
from matchmaker.store.planning.proposals import proposal
from matchmaker.store.realm import Realm, Stale
from matchmaker.store.redis.requests import Op

LEASE_MS = 3_000

_TICKETS_PER_SCAN = 500
_OPENINGS_PER_SCAN = 100
_PLAYERS_PER_RECALL = 1_000
_SCRIPTS_PER_STEP = 5
_OFFER_AGAIN_MS = 250
_POOLS_WITH_PROGRESS = 16


class Pass:
    """Reads the pool, plans, and commits as it goes. Losing it loses no more than the work."""

    def __init__(self, realm: Realm, pool: str, token: str, now_ms: int) -> None:
        self._realm, self._pool, self._token = realm, pool, token
        self._settings = realm.settings
        self._leased_ms = self._now_ms = self._planned_ms = now_ms
        self._cursor: str | None = ""
        self._openings_after: str | None = None
        # As text, which the cycle collector need not walk.
        self._records: dict[str, str] = {}
        self._candidates: dict[str, Candidate] = {}
        self._openings: list[Opening] = []
        # Players whose recent matches are yet to be read.
        self._unrecalled: list[Member] = []
        self._parents = Snapshot()
        self._unread: Iterator[tuple[str, str]] = iter(())
        self._batches: Batches | None = None
        self._pressure: Pressure | None = None
        self._progress = Progress()
        self._again = False

    def step(self, now_ms: int) -> Op[bool]:
        """Do some of the pass, and say whether any is left."""
        self._now_ms = now_ms
        queue = self._settings.queues.get(queue_of(self._pool))
        try:
            if self._settings is not self._realm.settings:
                raise Stale
            if queue is None or queue.state == "paused":
                yield from self._release("end", None)
                return False
            if queue.lacks:
                queue.warn_of_lack()
                # Another worker may have the kind.
                yield from self._release("end", now_ms + _OFFER_AGAIN_MS)
                return False
            if abs(now_ms - self._leased_ms) > LEASE_MS // 3 and not (yield from self._renew()):
                return False
            for _ in range(_SCRIPTS_PER_STEP):
                if self._cursor is not None:
                    yield from self._scan_tickets(queue)
            if self._cursor is None and self._openings_after is not None:
                yield from self._scan_openings(queue)
            for _ in range(_SCRIPTS_PER_STEP):
                if self._unrecalled:
                    yield from self._recall(queue)
            reading = self._cursor is not None or self._openings_after is not None or self._unrecalled
            if reading or (yield from self._plan(queue)):
                return True
            due_ms = next_change_ms(queue.rules, list(self._candidates.values()), self._planned_ms)
            due_ms = self._keep_progress(queue, due_ms)
            if self._pressure:
                due_ms = yield from self._pressure.settle(self._realm, due_ms)
        except Stale:
            self._again, due_ms = True, None
        # They refer back to this pass, which would keep its pool in memory until the collector came by.
        self._batches = None
        yield from self._release("end", self._now_ms if self._again else due_ms)
        return False

    def _keep_progress(self, queue: Queue, due_ms: int | None) -> int | None:
        """Returns when the pool is next due, which is soon if a search is unfinished."""
        if self._progress:
            queue.progress[self._pool] = self._progress
            if len(queue.progress) > _POOLS_WITH_PROGRESS:
                del queue.progress[next(iter(queue.progress))]
        times = (due_ms, self._progress.resume_at(self._now_ms))
        return min([time for time in times if time is not None], default=None)

    def _renew(self) -> Op[bool]:
        self._leased_ms = self._now_ms
        return (yield from self._release("renew", self._now_ms + LEASE_MS))

    def _release(self, action: str, due_ms: int | None) -> Op[bool]:
        due = "" if due_ms is None else str(due_ms)
        unfinished = str(self._progress.unfinished)
        _, held = yield from self._realm.run("release", self._pool, self._token, action, due, unfinished)
        return bool(held)

    def _scan_tickets(self, queue: Queue) -> Op[None]:
        self._now_ms, (cursor, ids, records, openings) = yield from self._realm.run(
            "scan",
            self._pool,
            self._cursor or "",
            str(_TICKETS_PER_SCAN),
            keys=[f"pool:{self._pool}"],
            version=self._settings.version,
            meanwhile=partial(self._read_page, queue),
        )
        self._read_page(queue)
        self._unread = zip(ids.split("\n"), records.split("\n"))
        self._cursor = cursor or None
        self._openings_after = f"[{self._pool}\t" if openings and queue.config.backfill else None
        if self._cursor is None:
            self._read_page(queue)

    def _read_page(self, queue: Queue) -> None:
        config, now_ms, parse = queue.config, self._now_ms, StoredTicket.parse
        remembers = config.remembers_ms
        for ticket_id, record in self._unread:
            if record:
                stored = parse(record)
                if not stored.deadline or int(stored.deadline) > now_ms:
                    self._records[ticket_id] = record
                    ticket = self._candidates[ticket_id] = candidate(config, ticket_id, stored)
                    if remembers:
                        self._unrecalled += ticket.members

    def _recall(self, queue: Queue) -> Op[None]:
        members = self._unrecalled[-_PLAYERS_PER_RECALL:]
        _, (notes,) = yield from self._realm.read(("HMGET", "notes", *[note_name(m.id) for m in members]))
        recall(queue.name, members, notes, self._now_ms)
        del self._unrecalled[-_PLAYERS_PER_RECALL:]

    def _scan_openings(self, queue: Queue) -> Op[None]:
        after, self._openings_after = self._openings_after, None
        if not self._candidates:
            return
        _, (members,) = yield from self._realm.read(
            ("ZRANGEBYLEX", "openings", after, f"({self._pool}\n", "LIMIT", 0, _OPENINGS_PER_SCAN)
        )
        if len(members) == _OPENINGS_PER_SCAN:
            self._openings_after = f"({members[-1]}"
        ids, page = [member.partition("\t")[2] for member in members], Snapshot()
        now_ms = yield from load(self._realm, page, NotLoaded(ids), self._settings.version)
        self._parents.matches |= page.matches
        scene = Amendment(page, self._settings.config, now_ms).scene
        for record in scene.load_matches(ids):
            # One that is past a deadline is about to change, and that change marks the pool.
            deadline = record and next_deadline(scene, record)
            if record and deadline and deadline[0] > now_ms and has_open_seats(queue.config, record):
                self._openings.append(opening(queue.config, record))
                if queue.config.remembers_ms:
                    self._unrecalled += [m for ticket in self._openings[-1].present for m in ticket.members]

    def _plan(self, queue: Queue) -> Op[bool]:
        if self._batches is None:
            self._planned_ms = self._now_ms
            self._progress = queue.progress.pop(self._pool, self._progress)
            planner = partial(plan, queue.rules, now_ms=self._now_ms, progress=self._progress)
            tickets, openings = list(self._candidates.values()), self._openings
            self._pressure = pressure = (yield from pressure_on(self._realm, queue)) if tickets else None
            plans = pressure.plan(planner, tickets, openings) if pressure else planner(tickets, openings)
            self._batches = Batches(plans, partial(self._propose, queue))
        batches = self._batches
        for left in reversed(range(_SCRIPTS_PER_STEP)):
            arguments, last = batches.take(), batches.last
            if arguments:
                _, lost = yield from self._realm.run(
                    "commit",
                    *arguments,
                    keys=[f"pool:{self._pool}", f"arrivals:{queue.name}"],
                    version=self._settings.version,
                    meanwhile=batches.write if left else batches.plan,
                )
                # The other tickets of a lost match still wait, and were left out of every later plan.
                self._again = self._again or lost > 0
            if last or not arguments:
                break
        return not last

    def _propose(self, queue: Queue, planned: Plan) -> dict[str, Any]:
        entry = proposal(queue, planned, self._realm.match_ids(), self._records, self._parents, self._now_ms)
        for ticket in planned.tickets:
            del self._candidates[ticket.id], self._records[ticket.id]
        return entry
