"""Delivery as RQ jobs. A job carries only a match's id, so one that is lost or doubled does no harm."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.serializers import JSONSerializer
from rq.timeouts import BaseDeathPenalty

from matchmaker.store.redis.connection import REDIS_FAILURES, connect
from matchmaker_workers.calls import Call
from matchmaker_workers.loops import Loop

# After this a job that nobody took is dropped, and its match comes due again.
_JOB_SECONDS = 5
_FAILED_JOB_SECONDS = 300
# Beyond this, matches wait where their order and deadlines are kept: in the realm.
_BACKLOG = 100
# RQ takes 15 from this for its blocking read, which is how long a stop can take.
_RUNNER_TTL_SECONDS = 16
# For a game server that answers sooner, more runners would only compete for the interpreter.
_PROMPT_SECONDS = 0.01

_deliver: ContextVar[Callable[[str], None]] = ContextVar("deliver")


def place(match_id: str) -> None:
    """The job. Only `matchmaker worker` can run it, since only that knows the game server."""
    _deliver.get()(match_id)


class AttemptFailed(Exception):
    """Shows the failure in RQ's own tools. The retry comes from the match's deadline."""


class _NoPenalty(BaseDeathPenalty):
    """A job stops waiting at the attempt's own deadline."""

    def setup_death_penalty(self) -> None:
        pass

    def cancel_death_penalty(self) -> None:
        pass


class _ThreadWorker(SimpleWorker):
    """RQ's worker with none of its signals, which belong to the process's main thread."""

    death_penalty_class = _NoPenalty

    def _install_signal_handlers(self) -> None:
        pass

    def subscribe(self) -> None:
        """RQ's remote commands act by signalling the process, which also does the matching."""

    def dequeue_job_and_maintain_ttl(self, timeout: int | None, max_idle_time: int | None = None) -> Any:
        # RQ's own wait has no way out but a signal.
        while not self._stop_requested:
            if found := super().dequeue_job_and_maintain_ttl(timeout, timeout):
                return found
        return None

    def heartbeat(self, timeout: int | None = None, pipeline: Any = None) -> None:
        # RQ would sit out an outage in pauses of up to a minute, deaf to a stop and to Redis's return.
        try:
            super().heartbeat(timeout, pipeline)
        except REDIS_FAILURES as error:
            raise StopRequested from error

    def retire(self) -> None:
        self._stop_requested = True


class Jobs:
    """The realm's RQ queue, and this process's runners: one more when all are held up, up to `width`."""

    def __init__(
        self, url: str, realm: str, name: str, width: int, begin: Callable[[list[str]], list[Call]]
    ) -> None:
        self._url, self._name, self._width, self._begin = url, name, width, begin
        self._queue = Queue(f"matchmaker-{realm}", connection=connect(url), serializer=JSONSerializer)
        self._lock = threading.Lock()
        self._runners: list[Loop] = []
        self._workers: set[_ThreadWorker] = set()
        self._held_up = 0
        self._stopped = False
        # RQ logs every job, and repeats what the worker has already said of a failure.
        for logger in ("rq.worker", "rq.job"):
            logging.getLogger(logger).disabled = not logging.getLogger().isEnabledFor(logging.DEBUG)
        self._add_runner()

    def room(self) -> int:
        return max(_BACKLOG - self._queue.count, 0)

    def enqueue(self, match_ids: Sequence[str]) -> None:
        ttls: dict[str, Any] = {"ttl": _JOB_SECONDS, "result_ttl": 0, "failure_ttl": _FAILED_JOB_SECONDS}
        self._queue.enqueue_many([Queue.prepare_data(place, (one,), **ttls) for one in match_ids])

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for runner in self._runners:
                runner.stop()
            for worker in self._workers:
                worker.retire()

    def join(self, until: float) -> None:
        for runner in self._runners:
            runner.join(until)

    def _add_runner(self) -> None:
        self._runners.append(Loop("rq", self._work, every=1))
        self._runners[-1].start()

    def _work(self) -> bool:
        """RQ's worker quits on any failure of Redis, so each turn makes a new one."""
        _deliver.set(self._run_job)
        # The dispatcher reports an outage once, for all runners.
        with suppress(*REDIS_FAILURES), connect(self._url) as connection:
            worker = _ThreadWorker(
                [self._queue.name],
                name=f"{self._name}-{time.time_ns():x}",
                connection=connection,
                serializer=JSONSerializer,
                worker_ttl=_RUNNER_TTL_SECONDS,
            )
            with self._lock:
                if self._stopped:
                    return False
                self._workers.add(worker)
            try:
                worker.work()
            finally:
                with self._lock:
                    self._workers.remove(worker)
        return False

    def _run_job(self, match_id: str) -> None:
        for call in self._begin([match_id]):
            if not call.wait(_PROMPT_SECONDS):
                self._wait_aside(call)
            if call.error or not call.wait(0):
                raise AttemptFailed(call.error or "the game server did not answer within attempt_timeout")

    def _wait_aside(self, call: Call) -> None:
        with self._lock:
            self._held_up += 1
            if self._held_up == len(self._runners) < self._width and not self._stopped:
                self._add_runner()
        call.wait(call.deadline - time.monotonic())
        with self._lock:
            self._held_up -= 1
