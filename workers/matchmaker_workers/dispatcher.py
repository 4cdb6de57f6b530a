"""Takes the matches that are due for the game server there, and records its answers."""

import logging
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from matchmaker.client import Client
from matchmaker.config.realm import DeliveryConfig
from matchmaker.errors import NotFound, Unavailable
from matchmaker.lifecycle.placing import Attempt
from matchmaker.models.matches import TimelineEntry
from matchmaker.store.matches.placement import Pace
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
# Matches that are under way when [delivery] is removed are still owed their calls.
_WITHOUT_DELIVERY = DeliveryConfig(mode="direct")


class Dispatcher:
    def __init__(self, client: Client, calls: Calls, name: str, rq_url: str) -> None:
        self._client, self._calls, self._name, self._rq_url = client, calls, name, rq_url
        self._mode = "direct"
        self._jobs: Jobs | None = None
        self._leased_at = 0.0
        self._starts_since_abort = 0

    @property
    def _delivery(self) -> DeliveryConfig:
        # Every script checks the configuration's version, so the client's copy follows `apply`.
        return self._client.internal.settings.config.delivery or _WITHOUT_DELIVERY

    def step(self) -> bool:
        """Record what has been answered, start what is due, and say whether there was either."""
        self._calls.give_up_on_late_starts()
        recorded = self._record()
        self._follow_mode()
        room = min(self._jobs.room() if self._jobs else self._calls.free, _MATCHES_PER_STEP)
        if not room and time.monotonic() - self._leased_at < _REPORT_PACE_SECONDS:
            return recorded
        self._leased_at = time.monotonic()
        due = self._client.internal.lease_placements(room, LEASE_SECONDS, self._pace())
        if not due:
            return recorded
        self._follow_mode()
        if self._jobs:
            self._jobs.enqueue(due)
        else:
            self._begin(due)
        return True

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
        aborts_most = max(max(calls.width // _CALLS_PER_ABORT, 1) - calls.aborting, 0)
        aborts_first = min(self._starts_since_abort // _CALLS_PER_ABORT, aborts_most)
        rate, call_seconds = calls.throughput.rate, calls.throughput.call_seconds
        return Pace(self._name, calls.free, rate, call_seconds, aborts_most, aborts_first)

    def _record(self) -> bool:
        waiting = self._calls.answers
        answers = [waiting.popleft() for _ in range(min(len(waiting), _MATCHES_PER_STEP))]
        if not answers:
            return False
        try:
            outcomes = self._client.internal.end_attempts(answers)
        except Unavailable:
            waiting.extendleft(reversed(answers))
            raise
        for answer, outcome in zip(answers, outcomes):
            # Retention has removed the match, so no record is left to say that its server must go.
            if isinstance(outcome, NotFound) and answer.attempt.action == "start":
                self._abort_forgotten(answer.attempt)
            elif outcome:
                log(logging.WARNING, "late", str(outcome), match_id=answer.attempt.match.id)
        return True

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
        attempts = [] if self._calls.exhausted else self._client.internal.begin_attempts(match_ids)
        for attempt in attempts:
            self._starts_since_abort = self._starts_since_abort + 1 if attempt.action == "start" else 0
        return [self._calls.start(attempt, self._delivery.attempt_timeout) for attempt in attempts]
