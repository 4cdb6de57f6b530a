"""Moves the journal and the backlog to the history. Another thread uses the database, while ticks go on."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from matchmaker.errors import Unavailable
from matchmaker.history.archive import Archive, OtherDatabase
from matchmaker.history.entries import Head, Position
from matchmaker.store.history.access import PATIENCE_SECONDS, ask, open_ledger, required
from matchmaker.store.history.batches import Stored, store, take
from matchmaker.store.ledger.position import standing, start_ledger
from matchmaker.store.realm import BehindHistory, Realm
from matchmaker.store.redis.requests import AwaitFuture, Op, Sleep

_RETRY_MS = 1_000
_LOOK_EVERY_MS = 1_000
_PURGE_EVERY_MS = 60_000
_RECORDED_PAGES_PER_BATCH = 20
_IDLE_WAIT_SECONDS = 0.005
# A transaction costs as much as fifty matches, so after a small batch the next may grow for a moment.
_SMALL_BATCH, _GATHER_SECONDS = 500, 0.1
_REPEAT_WARNING_SECONDS = 60

_log = logging.getLogger("matchmaker.history")


@dataclass
class _Job:
    future: Future[Any]
    # Takes the future's result.
    finish: Callable[[Any], Op[None]]
    started: float


class Archiver:
    """One client's share of the work, of which it can lose any part."""

    def __init__(self, realm: Realm, archive: Archive) -> None:
        self._realm, self._archive, self._token = realm, archive, realm.token
        # A list, from which one of several threads can take it.
        self._jobs: list[_Job] = []
        # Empty until a look has found this database to be the realm's, and Redis level with it.
        self._identity = ""
        # The number of the last entry that Redis was seen to have passed on. If that falls, it has lost data.
        self._furthest = 0
        self._failed_ms = self._purged_ms = self._looked_ms = 0
        self._looked_at = self._gathering_until = 0.0
        self._warned_at: float | None = None

    def step(self, owed: str, position: str, now_ms: int, *, idle: bool) -> Op[bool]:
        """Part of a tick, which says whether there is work in hand. It waits only if the tick was `idle`.

        `owed` and `position` are from `poll.lua`. Raises `BehindHistory` when Redis needs a restore.
        """
        try:
            job = self._jobs.pop()
        except IndexError:
            return (yield from self._begin(owed, position, now_ms, idle))
        if idle:
            yield AwaitFuture(job.future, _IDLE_WAIT_SECONDS)
        if not job.future.done():
            self._jobs.append(job)
            if hangs := time.monotonic() - job.started > PATIENCE_SECONDS:
                self._warn(Unavailable(f"the history has not answered for {PATIENCE_SECONDS} s"))
            return not hangs
        if error := job.future.exception():
            return self._fail(error, now_ms)
        try:
            yield from job.finish(job.future.result())
        except OtherDatabase as other:
            return self._fail(other, now_ms)
        return True

    def _begin(self, owed: str, position: str, now_ms: int, idle: bool) -> Op[bool]:
        if abs(now_ms - self._failed_ms) < _RETRY_MS:
            return False
        number, furthest = Position.parse(position).number, self._furthest
        self._furthest = number
        unopened = not position and bool(self._realm.settings.version)
        if not self._identity or unopened or number < furthest or self._is_time_to_look(now_ms):
            self._identity, self._looked_ms, self._looked_at = "", now_ms, time.monotonic()
            return self._start("", self._look, partial(self._compare, position))
        config = self._realm.settings.config
        retentions = config.history_retention, config.ticket_history_retention
        shortest = min(filter(None, retentions), default=None)
        purging = shortest and abs(now_ms - self._purged_ms) >= min(_PURGE_EVERY_MS, 1000 * shortest)
        if not (owed or purging):
            return False
        if time.monotonic() < self._gathering_until:
            if idle:
                yield Sleep(_IDLE_WAIT_SECONDS)
            return True
        self._purged_ms = now_ms if purging else self._purged_ms
        for _ in range(_RECORDED_PAGES_PER_BATCH if owed == "record" else 0):
            if not (yield from self._realm.run("ledger_record"))[1]:
                break
        if not (batch := (yield from take(self._realm, self._identity, self._token))):
            return False

        is_small = len(batch.entries) + len(batch.tickets) < _SMALL_BATCH and owed != "record"
        if is_small and self._realm.keeps_real_time:
            self._gathering_until = time.monotonic() + _GATHER_SECONDS

        def work() -> tuple[Stored | None, bool]:
            return store(self._archive, batch), bool(
                purging and self._archive.purge(now_ms / 1000, *retentions)
            )

        return self._start(self._identity, work, self._finish)

    def _is_time_to_look(self, now_ms: int) -> bool:
        """Another worker may have archived what this Redis has lost. The realm's clock may stand still."""
        passed_ms = max(abs(now_ms - self._looked_ms), 1000 * (time.monotonic() - self._looked_at))
        return passed_ms >= _LOOK_EVERY_MS

    def _start(self, identity: str, work: Callable[[], Any], finish: Callable[[Any], Op[None]]) -> bool:
        self._jobs.append(_Job(self._archive.start(identity, work), finish, time.monotonic()))
        return True

    def _look(self) -> tuple[str, Head]:
        return self._archive.identify(), self._archive.ledger.head()

    def _compare(self, earlier: str, seen: tuple[str, Head]) -> Op[None]:
        identity, head = seen
        if (yield from self._realm.run("history_claim", identity))[1] != identity:
            raise OtherDatabase
        found = yield from standing(self._realm, head, earlier)
        if found.verdict == "behind":
            raise BehindHistory
        if found.verdict == "ahead":
            if found.stored:
                _log.warning("the history has lost changes that it had; recording the realm afresh")
            yield from start_ledger(self._realm, head, found.stored)
        self._identity = identity

    def _finish(self, outcome: tuple[Stored | None, bool]) -> Op[None]:
        stored, more_to_purge = outcome
        if stored is None or not (yield from self._realm.run("history_done", *stored, self._token))[1]:
            self._identity = ""
            return
        self._furthest = Position.parse(stored.position).number
        if more_to_purge:
            self._purged_ms = 0
        if self._warned_at is not None:
            self._warned_at = None
            _log.info("the history works again")

    def _fail(self, error: BaseException, now_ms: int) -> bool:
        self._identity, self._failed_ms, self._purged_ms = "", now_ms, 0
        self._warn(error)
        return False

    def _warn(self, error: BaseException) -> None:
        if self._warned_at is None or time.monotonic() - self._warned_at > _REPEAT_WARNING_SECONDS:
            self._warned_at = time.monotonic()
            unforeseen = None if isinstance(error, Unavailable) else error
            _log.warning("%s; its matches wait in Redis", error, exc_info=unforeseen)


def archive_now(realm: Realm) -> Op[None]:
    """Give the history all that the journal has now, without waiting for a worker."""
    archive = required(realm)
    where = ("HMGET", "meta", "history_identity", "ledger"), ("LLEN", "journal")
    _, ((identity, position), length) = yield from realm.read(*where)
    goal = Position.parse(position or "").number + length
    while position and Position.parse(position).number < goal:
        batch = yield from take(realm, identity or "")
        if batch and (stored := (yield from ask(realm, store, archive, batch))):
            yield from realm.run("history_done", *stored, "")
        else:
            # A worker has got further, or else one of the two stores has lost something.
            yield from open_ledger(realm)
        _, ((identity, position), length) = yield from realm.read(*where)
        goal = min(goal, Position.parse(position or "").number + length)
