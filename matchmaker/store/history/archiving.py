"""Copies the backlog to the history. The database is written on another thread, while ticks go on."""

import logging
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from matchmaker.errors import Unavailable
from matchmaker.history.archive import Archive, OtherDatabase
from matchmaker.store.audit.trail import parse_entry
from matchmaker.store.history.access import PATIENCE_SECONDS, ask, required
from matchmaker.store.matches.snapshots import parse_match
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import AwaitFuture, Op, pairs

_MATCHES_PER_BATCH = 400
_RETRY_MS = 1_000
_PURGE_EVERY_MS = 60_000
_IDLE_WAIT_SECONDS = 0.005
_REPEAT_WARNING_SECONDS = 60

_log = logging.getLogger("matchmaker.history")


@dataclass
class _Job:
    # The database's identity; or the arguments of history_done.lua, and whether old rows are left to purge.
    future: Future[str] | Future[tuple[tuple[bytes, str], bool]]
    started: float


class Archiver:
    """One client's share of the work, of which it can lose any part."""

    def __init__(self, realm: Realm, archive: Archive) -> None:
        self._realm, self._archive = realm, archive
        # A list, from which one of several threads can take it.
        self._jobs: list[_Job] = []
        # Empty until the database has answered and the realm has accepted it. Only then are matches taken.
        self._identity = ""
        self._failed_ms = self._purged_ms = 0
        self._warned_at: float | None = None

    def step(self, owed: bool, now_ms: int, *, idle: bool) -> Op[bool]:
        """Part of a tick, which says whether there is work in hand. It waits only if the tick was `idle`."""
        try:
            job = self._jobs.pop()
        except IndexError:
            return (yield from self._begin(owed, now_ms))
        if idle:
            yield AwaitFuture(job.future, _IDLE_WAIT_SECONDS)
        if not job.future.done():
            self._jobs.append(job)
            if hangs := time.monotonic() - job.started > PATIENCE_SECONDS:
                self._warn(Unavailable(f"the history has not answered for {PATIENCE_SECONDS} s"))
            return not hangs
        if error := job.future.exception():
            return self._fail(error, now_ms)
        if not isinstance(outcome := job.future.result(), str):
            yield from self._finish(*outcome)
        elif (yield from self._realm.run("history_claim", outcome))[1] == outcome:
            self._identity = outcome
        else:
            return self._fail(OtherDatabase(), now_ms)
        yield from self._begin(owed, now_ms)
        return True

    def _begin(self, due: bool, now_ms: int) -> Op[bool]:
        if abs(now_ms - self._failed_ms) < _RETRY_MS:
            return False
        if not (identity := self._identity):
            self._jobs.append(_Job(self._archive.start("", self._archive.identify), time.monotonic()))
            return True
        retention = self._realm.settings.config.history_retention
        purging = retention and abs(now_ms - self._purged_ms) >= min(_PURGE_EVERY_MS, 1000 * retention)
        if not (due or purging):
            return False
        _, taken = yield from self._realm.run("history_take", str(_MATCHES_PER_BATCH), identity)
        if taken == "unclaimed":
            self._identity = ""
            return True
        flat, audited = taken
        if not (flat or audited or purging):
            return False
        cutoff = now_ms / 1000 - retention if retention and purging else None
        self._purged_ms = now_ms if purging else self._purged_ms

        def work() -> tuple[tuple[bytes, str], bool]:
            done = _store(self._archive, pairs(flat), audited)
            return done, cutoff is not None and self._archive.writer.purge(cutoff)

        self._jobs.append(_Job(self._archive.start(identity, work), time.monotonic()))
        return True

    def _finish(self, done: tuple[bytes, str], more_to_purge: bool) -> Op[None]:
        yield from self._realm.run("history_done", *done)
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


def archive_now(realm: Realm, match_ids: Sequence[str]) -> Op[None]:
    """Bring these matches up to date in the history, without waiting for a worker."""
    if match_ids:
        _, (records,) = yield from realm.read(("HMGET", "matches", *match_ids))
        found = {match_id: record for match_id, record in zip(match_ids, records) if record}
        yield from realm.run("history_done", *(yield from ask(realm, _store, required(realm), found, [])))


def archive_audit_now(realm: Realm) -> Op[None]:
    while audited := (yield from realm.run("history_take", "0"))[1][1]:
        yield from realm.run("history_done", *(yield from ask(realm, _store, required(realm), {}, audited)))


def _store(archive: Archive, records: Mapping[str, str], audited: Sequence[Any]) -> tuple[bytes, str]:
    """Runs off the caller's thread, and returns the arguments of history_done.lua."""
    final, revisions = [], {}
    for match_id, record in records.items():
        try:
            match = parse_match(record).match
        except Exception:  # One damaged record must not hold up the others of its batch.
            _log.exception("match %r cannot be read, and stays in the backlog", match_id)
            continue
        revisions[match_id] = record.partition("\n")[0]
        final += [match] if match.final else []
    archive.writer.store(final, [parse_entry(entry_id, fields[1]) for entry_id, fields in audited])
    return to_json(revisions), audited[-1][0] if audited else ""
