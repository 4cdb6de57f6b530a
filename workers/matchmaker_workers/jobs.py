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
# For a game server that answers sooner, more runners would only compete for the interpreter.
_PROMPT_SECONDS = 0.02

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
    """The realm's RQ queue, and this process's runners: one more when all are held up by slow calls.

    A job is as large as the calls that are free, so the backlog stays in the realm, with its deadlines.
    """

    def __init__(
        self, url: str, realm: str, name: str, calls: Calls, begin: Callable[[list[str]], list[Call]]
    ) -> None:
        self._url, self._name, self._calls, self._begin = url, name, calls, begin
        self._queue = Queue(f"matchmaker-{realm}", connection=connect(url), serializer=JSONSerializer)
        self._lock, self._beginning = threading.Lock(), threading.Lock()
        self._loops: list[Loop] = []
        self._runners: set[Runner] = set()
        self._held_up = 0
        self._handover_until = 0.0
        self._stopped = False
        # RQ logs every job, and repeats what the worker has already said of a failure.
        for logger in ("rq.worker", "rq.job"):
            logging.getLogger(logger).disabled = not logging.getLogger().isEnabledFor(logging.DEBUG)
        self._add_runner()

    def room(self) -> int:
        if time.monotonic() < self._handover_until or not self._calls.free or self._queue.count:
            return 0
        return self._calls.free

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

    def _push(self, match_ids: Sequence[str]) -> None:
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
                runner.serve(self._calls.wait_for_free)
            finally:
                with self._lock:
                    self._runners.remove(runner)
        return False

    def _run_job(self, match_ids: list[str]) -> None:
        try:
            calls = self._take(match_ids)
        # RQ keeps a job's exception to itself. The dispatcher reports an outage, once for all runners.
        except Exception as error:
            if not isinstance(error, (Unavailable, *REDIS_FAILURES)):
                log(logging.ERROR, "loop_failed", "a job failed, and will be repeated", error, loop="rq")
            raise
        prompt_until = time.monotonic() + _PROMPT_SECONDS
        if not all(call.wait(prompt_until - time.monotonic()) for call in calls):
            self._wait_aside(calls)
        failures = [
            f"{call.attempt.match.id}: {call.error or 'no answer within attempt_timeout'}"
            for call in calls
            if call.error or not call.wait(0)
        ]
        if failures:
            raise AttemptFailed("\n".join(failures))

    def _take(self, match_ids: list[str]) -> list[Call]:
        """Begin what this process has calls for, and put the rest back for another."""
        with self._beginning:
            free = self._calls.free
            calls = self._begin(match_ids[:free]) if free else []
        if match_ids[free:]:
            self._push(match_ids[free:])
        self._handover_until = 0
        self._calls.answered.set()
        return calls

    def _wait_aside(self, calls: list[Call]) -> None:
        with self._lock:
            self._held_up += 1
            if self._held_up == len(self._loops) < self._calls.width and not self._stopped:
                self._add_runner()
        for call in calls:
            call.wait(call.deadline - time.monotonic())
        with self._lock:
            self._held_up -= 1
