"""Threads that call the game server."""

import logging
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from queue import SimpleQueue

from matchmaker.lifecycle.placing import Attempt
from matchmaker.models.servers import PENDING, FleetBusy
from matchmaker.store.matches.placement import Answer
from matchmaker_workers import game_servers
from matchmaker_workers.logs import log
from matchmaker_workers.throughput import Throughput

# Python cannot end a thread, so only a restart frees those that a game server never gives back.
MOST_HUNG_CALLS = 2_000


@dataclass(eq=False, slots=True)
class Call:
    attempt: Attempt
    began: float
    deadline: float
    error: str | None = None
    given_up: bool = False
    ended: threading.Event = field(default_factory=threading.Event)

    def wait(self, seconds: float) -> bool:
        """Says whether the call has ended."""
        return self.ended.wait(max(seconds, 0))


class Calls:
    """`width` calls at once. One that outlasts its deadline gives up its place, and may still answer.

    Answers gather in `answers`, and each sets `step_due`, which wakes the dispatcher.
    """

    def __init__(self, server: object, width: int) -> None:
        self.width = width
        self.answers: deque[Answer] = deque()
        self.step_due = threading.Event()
        self.throughput = Throughput()
        self._server = server
        self._todo: SimpleQueue[Call | None] = SimpleQueue()
        self._lock = threading.Condition()
        self._running: set[Call] = set()
        self._threads = 0

    @property
    def in_time(self) -> int:
        now = time.monotonic()
        with self._lock:
            return sum(call.deadline > now for call in self._running)

    @property
    def aborting(self) -> int:
        now = time.monotonic()
        with self._lock:
            return sum(call.deadline > now and call.attempt.action == "abort" for call in self._running)

    @property
    def exhausted(self) -> bool:
        return len(self._running) >= self.width + MOST_HUNG_CALLS

    @property
    def free(self) -> int:
        return 0 if self.exhausted else max(self.width - self.in_time, 0)

    def free_within(self, seconds: float) -> int:
        """`free`, and the calls that should end by then if they take the usual time."""
        now, usual = time.monotonic(), self.throughput.call_seconds
        with self._lock:
            ending = [call for call in self._running if abs(call.began + usual - now) < seconds]
            return self.free + sum(call.deadline > now for call in ending)

    def give_up_on_late_starts(self) -> None:
        """Answer for each with a failure, once, so that a region whose calls hang soon gets no more."""
        now = time.monotonic()
        with self._lock:
            for call in self._running:
                if call.deadline <= now and call.attempt.action == "start" and not call.given_up:
                    call.given_up = True
                    self.answers.append(Answer(call.attempt, error="attempt_timeout"))

    def wait_for_free(self, seconds: float) -> bool:
        with self._lock:
            return bool(self._lock.wait_for(lambda: self.free, seconds))

    def start(self, attempt: Attempt, timeout: float) -> Call:
        now = time.monotonic()
        call = Call(attempt, now, now + timeout)
        with self._lock:
            if self._threads <= len(self._running):
                threading.Thread(target=self._serve, name="game server", daemon=True).start()
                self._threads += 1
            self._running.add(call)
        self._todo.put(call)
        return call

    def close(self) -> None:
        for _ in range(self._threads):
            self._todo.put(None)

    def _serve(self) -> None:
        while call := self._todo.get():
            # In this order, so that a worker that stops never sees a call as neither running nor answered.
            if answer := self._ask(call):
                self.answers.append(answer)
            with self._lock:
                self._running.remove(call)
                spare = self._threads - len(self._running) > self.width
                self._threads -= spare
                self._lock.notify()
            if not self.step_due.is_set():
                self.step_due.set()
            call.ended.set()
            if spare:
                return

    def _ask(self, call: Call) -> Answer | None:
        attempt, match = call.attempt, call.attempt.match
        try:
            if attempt.action == "abort":
                game_servers.abort(self._server, match)
                log(logging.INFO, "aborted", "told the game server to abort a match", match_id=match.id)
                return Answer(attempt)
            assignment = game_servers.start(self._server, match)
        # A game server's sys.exit() must not end the thread in silence.
        except BaseException as error:
            call.error = game_servers.describe(error)
            log(logging.WARNING, f"{attempt.action}_failed", call.error, error, match_id=match.id)
            retry_after = error.retry_after if isinstance(error, FleetBusy) else 0
            return Answer(attempt, error=call.error, retry_after=retry_after)
        with self._lock:
            self.throughput.add(time.monotonic() - call.began)
        if time.monotonic() > call.deadline:
            log(logging.WARNING, "slow", "the game server answered after attempt_timeout", match_id=match.id)
        else:
            log(logging.DEBUG, "placed", "the game server took a match", match_id=match.id)
        return None if assignment is PENDING else Answer(attempt, assignment)
