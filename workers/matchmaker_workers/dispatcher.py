"""Takes the matches that are due for the game server there, and records its answers."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from matchmaker.client import Client
from matchmaker.config.realm import DeliveryConfig
from matchmaker.errors import MatchmakerError, NotFound, Unavailable
from matchmaker.lifecycle.placing import Attempt
from matchmaker.models.matches import TimelineEntry
from matchmaker.store.matches.placement import Answer, Pace, delivery_of
from matchmaker_workers.calls import Call, Calls
from matchmaker_workers.logs import log

if TYPE_CHECKING:
    from matchmaker_workers.jobs import Jobs

# Covers the moment between the lease and the attempt, or a job's time in RQ's queue.
LEASE_SECONDS = 5
_MATCHES_PER_STEP = 100
_STOPPING_PAUSE_SECONDS = 0.05
# Aborts may have one call in this many, so that they neither starve starts nor wait for ever behind them.
_CALLS_PER_ABORT = 8
# Without room there is nothing to lease, but the workers' gate still needs to hear from this worker.
_REPORT_PACE_SECONDS = 0.1
# An abort that this worker sent through RQ, and has not begun by then, went to another.
_ABORT_EXPECTED_SECONDS = 1


class Dispatcher:
    def __init__(self, client: Client, calls: Calls, name: str, rq_url: str) -> None:
        self._client, self._calls, self._name, self._rq_url = client, calls, name, rq_url
        self._mode = "direct"
        self._jobs: Jobs | None = None
        self._leased_at = 0.0
        self._starts_since_abort = 0
        self._aborts_sent: dict[str, float] = {}

    @property
    def _delivery(self) -> DeliveryConfig:
        # Every script checks the configuration's version, so the client's copy follows `apply`.
        return delivery_of(self._client.internal.settings)

    def step(self) -> bool:
        """Record what has been answered, start what is due, and say whether there was either."""
        self._calls.give_up_on_late_starts()
        # A failure may close a gate that the next starts must see, and RQ may be down while the realm is up.
        apart = self._delivery.mode == "rq" or any(answer.error for answer in self._calls.answers.copy())
        recorded = apart and self._record()
        self._follow_mode()
        room = min(self._jobs.room() if self._jobs else self._calls.free, _MATCHES_PER_STEP)
        if not room and time.monotonic() - self._leased_at < _REPORT_PACE_SECONDS:
            return self._record() or recorded
        self._leased_at, begin_in = time.monotonic(), None if self._jobs else self._mode
        with self._answers() as answers:
            turn = self._client.internal.take_turn(answers, room, LEASE_SECONDS, self._pace(), begin_in)
        self._start(turn.attempts)
        if turn.full:
            self._calls.step_due.set()
        self._follow_up(answers, turn.outcomes)
        if turn.leased:
            self._follow_mode()
            if self._jobs:
                self._aborts_sent.update(dict.fromkeys(turn.aborts, time.monotonic()))
                self._jobs.enqueue(turn.leased)
            else:
                self._begin(turn.leased)
        return bool(recorded or answers or turn.attempts or turn.leased)

    def finish(self, until: float) -> None:
        """Start nothing more, and record the calls under way that end by this time."""
        if self._jobs:
            self._jobs.stop()
            self._jobs.join(until)
        try:
            while (self._calls.in_time and time.monotonic() < until) or self._calls.answers:
                if not self._record():
                    time.sleep(_STOPPING_PAUSE_SECONDS)
        except Unavailable as error:
            log(logging.WARNING, "unavailable", f"{error}; another worker will repeat the last calls")
        self._calls.close()

    def _pace(self) -> Pace:
        calls = self._calls
        for match_id, sent_at in self._aborts_sent.copy().items():
            if time.monotonic() - sent_at > _ABORT_EXPECTED_SECONDS:
                self._aborts_sent.pop(match_id, None)
        aborting = len(self._aborts_sent) + calls.aborting
        aborts_most = max(max(calls.width // _CALLS_PER_ABORT, 1) - aborting, 0)
        aborts_first = min(self._starts_since_abort // _CALLS_PER_ABORT, aborts_most)
        rate, call_seconds = calls.throughput.rate, calls.throughput.call_seconds
        return Pace(self._name, calls.free, rate, call_seconds, aborts_most, aborts_first)

    @contextmanager
    def _answers(self) -> Iterator[list[Answer]]:
        """Some of those that wait, which are put back if Redis does not take them."""
        waiting = self._calls.answers
        answers = [waiting.popleft() for _ in range(min(len(waiting), _MATCHES_PER_STEP))]
        if waiting:
            self._calls.step_due.set()
        try:
            yield answers
        except Unavailable:
            waiting.extendleft(reversed(answers))
            raise

    def _record(self) -> bool:
        with self._answers() as answers:
            outcomes = self._client.internal.end_attempts(answers)
        self._follow_up(answers, outcomes)
        return bool(answers)

    def _follow_up(self, answers: list[Answer], outcomes: list[MatchmakerError | None]) -> None:
        for answer, outcome in zip(answers, outcomes):
            # Retention has removed the match, so no record is left to say that its server must go.
            if isinstance(outcome, NotFound) and answer.attempt.action == "start":
                self._abort_forgotten(answer.attempt)
            elif outcome:
                log(logging.WARNING, "late", str(outcome), match_id=answer.attempt.match.id)

    def _abort_forgotten(self, attempt: Attempt) -> None:
        attempt.match.timeline.append(TimelineEntry(at=time.time(), type="assigned_late"))
        self._calls.start(replace(attempt, action="abort"), self._delivery.attempt_timeout)

    def _follow_mode(self) -> None:
        mode = self._delivery.mode
        if mode == self._mode:
            return
        if self._jobs:
            self._jobs.stop()
            self._jobs = None
        if mode == "rq":
            self._jobs = self._open_jobs()
        self._mode = mode

    def _open_jobs(self) -> "Jobs | None":
        from matchmaker_workers.jobs import Jobs, is_cluster  # Slow to import, and only this mode needs it.

        if is_cluster(self._rq_url):
            log(
                logging.WARNING,
                "rq_on_cluster",
                "RQ cannot run on Redis Cluster, so this worker calls the game server directly; "
                'set mode = "direct" in [delivery], or give RQ a server of its own with --rq-redis',
            )
            return None
        return Jobs(self._rq_url, self._client.realm, self._name, self._calls, self._begin)

    def _begin(self, match_ids: list[str]) -> list[Call]:
        return self._start([] if self._calls.exhausted else self._client.internal.begin_attempts(match_ids))

    def _start(self, attempts: list[Attempt]) -> list[Call]:
        calls = [self._calls.start(attempt, self._delivery.attempt_timeout) for attempt in attempts]
        for attempt in attempts:
            self._starts_since_abort = self._starts_since_abort + 1 if attempt.action == "start" else 0
            self._aborts_sent.pop(attempt.match.id, None)
        return calls
