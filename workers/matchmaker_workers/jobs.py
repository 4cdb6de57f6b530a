"""Delivery as RQ jobs. A job carries only the ids of matches, so one that is lost or doubled does no harm."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar

from redis.exceptions import ClusterCrossSlotError
from rq import Queue, get_current_job
from rq.serializers import JSONSerializer

from matchmaker.errors import Unavailable
from matchmaker.store.redis.connection import REDIS_FAILURES, connect
from matchmaker.store.redis.urls import parse
from matchmaker_workers.calls import Call, Calls
from matchmaker_workers.logs import log
from matchmaker_workers.loops import Loop
from matchmaker_workers.runners import Runner

# After this a job that nobody took is dropped, and its matches come due again.
_JOB_SECONDS = 5
_FAILED_JOB_SECONDS = 300
# A job that this process has not begun by then went to another.
_HANDOVER_SECONDS = 0.1
# A job is sent this long before its calls come free, so that they do not idle through RQ's round trips.
_LEAD_SECONDS = 0.25
_LOOK_SECONDS = 0.02

_deliver: ContextVar[Callable[[list[str]], None]] = ContextVar("deliver")


def place(match_id: str) -> None:
    """The job. Only `matchmaker worker` can run it, since only that knows the game server.

    Further matches are in the job's `meta`, where a worker of a release that takes one id ignores them.
    """
    job = get_current_job()
    _deliver.get()([match_id, *(job.meta.get("also", ()) if job else ())])


class AttemptFailed(Exception):
    """Shows the failure in RQ's own tools. The retry comes from the match's deadline."""


def is_cluster(url: str) -> bool:
    """Asks the server, since a plain redis:// URL may lead to a Cluster, or to a proxy in front of one."""
    if parse(url).topology == "cluster":
        return True
    with connect(url) as connection:
        try:
            connection.sinter("rq:slot-a", "rq:slot-b")
        except ClusterCrossSlotError:
            return True
    return False


class Jobs:
    """The realm's RQ queue, and this process's runners: one more whenever all have a job.

    A job is as large as the calls that come free, so the backlog stays in the realm, with its deadlines.
    """

    def __init__(
        self, url: str, realm: str, name: str, calls: Calls, begin: Callable[[list[str]], list[Call]]
    ) -> None:
        self._url, self._name, self._calls, self._begin = url, name, calls, begin
        self._queue = Queue(f"matchmaker-{realm}", connection=connect(url), serializer=JSONSerializer)
        self._lock, self._beginning = threading.Lock(), threading.Lock()
        self._loops: list[Loop] = []
        self._runners: set[Runner] = set()
        self._busy = 0
        # Matches of this process's jobs that still wait for a call.
        self._unbegun = 0
        self._handover_until = 0.0
        self._stopped = False
        # RQ logs every job, and repeats what the worker has already said of a failure.
        for logger in ("rq.worker", "rq.job"):
            logging.getLogger(logger).disabled = not logging.getLogger().isEnabledFor(logging.DEBUG)
        self._add_runner()

    def room(self) -> int:
        if time.monotonic() < self._handover_until or not self._takes() or self._queue.count:
            return 0
        return self._takes()

    def enqueue(self, match_ids: Sequence[str]) -> None:
        self._handover_until = time.monotonic() + _HANDOVER_SECONDS
        self._push(match_ids)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for loop in self._loops:
                loop.stop()
            for runner in self._runners:
                runner.retire()

    def join(self, until: float) -> None:
        for loop in self._loops:
            loop.join(until)

    def _takes(self) -> int:
        return max(self._calls.free_within(_LEAD_SECONDS) - self._unbegun, 0)

    def _wait_until_able(self, seconds: float) -> bool:
        until = time.monotonic() + seconds
        while not (able := self._takes() > 0) and time.monotonic() < until:
            time.sleep(_LOOK_SECONDS)
        return able

    def _push(self, match_ids: Sequence[str]) -> None:
        if not match_ids:
            return
        job = Queue.prepare_data(
            place,
            (match_ids[0],),
            meta={"also": match_ids[1:]},
            description=f"place {' '.join(match_ids)}",
            ttl=_JOB_SECONDS,
            result_ttl=0,
            failure_ttl=_FAILED_JOB_SECONDS,
        )
        self._queue.enqueue_many([job])

    def _add_runner(self) -> None:
        self._loops.append(Loop("rq", self._work, every=1))
        self._loops[-1].start()

    def _work(self) -> bool:
        _deliver.set(self._run_job)
        with connect(self._url) as connection:
            runner = Runner(self._queue.name, f"{self._name}-{time.time_ns():x}", connection)
            with self._lock:
                if self._stopped:
                    return False
                self._runners.add(runner)
            try:
                runner.serve(self._wait_until_able)
            finally:
                with self._lock:
                    self._runners.remove(runner)
        return False

    def _run_job(self, match_ids: list[str]) -> None:
        with self._lock:
            self._busy += 1
            if self._busy == len(self._loops) <= self._calls.width and not self._stopped:
                self._add_runner()
        try:
            calls = self._take(match_ids)
            late = [call for call in calls if not call.wait(call.deadline - time.monotonic())]
        # RQ keeps a job's exception to itself. The dispatcher reports an outage, once for all runners.
        except Exception as error:
            if not isinstance(error, (Unavailable, *REDIS_FAILURES)):
                log(logging.ERROR, "loop_failed", "a job failed, and will be repeated", error, loop="rq")
            raise
        finally:
            with self._lock:
                self._busy -= 1
        failures = [
            f"{call.attempt.match.id}: {call.error or 'no answer within attempt_timeout'}"
            for call in calls
            if call.error or call in late
        ]
        if failures:
            raise AttemptFailed("\n".join(failures))

    def _take(self, match_ids: list[str]) -> list[Call]:
        """Begin as many as this process will soon have calls for, and put the rest back for another."""
        with self._lock:
            mine = match_ids[: self._takes()]
            self._unbegun += len(mine)
        self._handover_until, calls = 0, []
        try:
            self._push(match_ids[len(mine) :])
            with self._beginning:
                while mine and self._calls.wait_for_free(2 * _LEAD_SECONDS) and not self._stopped:
                    next_ids = mine[: self._calls.free]
                    calls += self._begin(next_ids)
                    mine = self._let_go(mine, len(next_ids))
            self._push(mine)
        finally:
            self._let_go(mine, len(mine))
        return calls

    def _let_go(self, match_ids: list[str], count: int) -> list[str]:
        with self._lock:
            self._unbegun -= count
        self._calls.step_due.set()
        return match_ids[count:]
