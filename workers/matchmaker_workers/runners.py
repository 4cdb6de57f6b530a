"""RQ's worker, fitted to run on a thread of a process that has other work."""

import logging
from collections.abc import Callable
from typing import Any

from rq import SimpleWorker
from rq.serializers import JSONSerializer
from rq.suspension import is_suspended
from rq.timeouts import BaseDeathPenalty

from matchmaker.store.redis.connection import REDIS_FAILURES, unavailable
from matchmaker_workers.logs import log

# How long a stop can take.
_WAIT_SECONDS = 1
_HEARTBEAT_TTL_SECONDS = 16


class _NoPenalty(BaseDeathPenalty):
    """A job stops waiting at its attempts' own deadlines."""

    def setup_death_penalty(self) -> None:
        pass

    def cancel_death_penalty(self) -> None:
        pass


class Runner(SimpleWorker):
    death_penalty_class = _NoPenalty
    # Shared by a process's runners, so that it is logged once.
    _suspended = False

    def __init__(self, queue: str, name: str, connection: Any) -> None:
        super().__init__(
            [queue], name, connection=connection, serializer=JSONSerializer, worker_ttl=_HEARTBEAT_TTL_SECONDS
        )

    def serve(self, wait_until_able: Callable[[float], bool]) -> None:
        """Run jobs until retired. RQ's own loop needs the main thread's signals, and hides its failures."""
        self.bootstrap(logging_level=None)
        try:
            while not self._stop_requested:
                self.check_for_suspension(burst=False)
                if not wait_until_able(_WAIT_SECONDS):
                    self.heartbeat()
                elif found := self.dequeue_job_and_maintain_ttl(_WAIT_SECONDS, _WAIT_SECONDS):
                    self.execute_job(*found)
        finally:
            self.register_death()  # type: ignore[no-untyped-call]

    def check_for_suspension(self, burst: bool) -> None:
        """`rq suspend` is one flag for a whole Redis, which another program's deploy may set."""
        was, Runner._suspended = Runner._suspended, bool(is_suspended(self.connection, self))
        if Runner._suspended and not was:
            message = "RQ is suspended, but delivery goes on; to stop it, use `matchmaker pause`"
            log(logging.WARNING, "rq_suspended", message)

    def retire(self) -> None:
        self._stop_requested = True

    def subscribe(self) -> None:
        """RQ's remote commands act by signalling the process, which also does the matching."""

    def heartbeat(self, timeout: int | None = None, pipeline: Any = None) -> None:
        # RQ would catch Redis's own error, and sit out an outage in pauses of up to a minute.
        try:
            super().heartbeat(timeout, pipeline)
        except REDIS_FAILURES as error:
            raise unavailable(error) from None
