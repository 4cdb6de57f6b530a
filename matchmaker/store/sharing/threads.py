"""Shares round trips between the threads of a blocking client.

One batch of a kind is in flight at a time, and the next gathers meanwhile. One of its callers sends it.
"""

import os
import threading
from collections.abc import Callable
from typing import Any

from matchmaker.errors import Unavailable
from matchmaker.store.redis.requests import Op, Share
from matchmaker.store.sharing.batches import in_turn
from matchmaker.store.sharing.bursts import FEWEST_IN_A_BURST, LINGER_SECONDS, Burst

_UNANSWERED = object()


class _Call:
    __slots__ = ("item", "outcome")

    def __init__(self, item: object) -> None:
        self.item, self.outcome = item, _UNANSWERED


class _Line:
    def __init__(self, lock: threading.Lock) -> None:
        self.moved = threading.Condition(lock)
        self.gathered: list[_Call] = []
        # The thread that sends the next batch, or whose batch is in flight.
        self.sender: int | None = None


class SharedByThreads:
    def __init__(self) -> None:
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._process = os.getpid()
        self._lines: dict[object, _Line] = {}
        self._burst = Burst()
        self._lock = threading.Lock()
        self._departure = threading.Condition(self._lock)
        self._lingering = False
        self._going_alone = threading.Lock()

    def outcome(self, share: Share, run: Callable[[Op[list[Any]]], list[Any]]) -> Any:
        # Outside a burst, one thread at a time skips the line, whose bookkeeping is a tenth of a call.
        alone = self._going_alone
        if self._burst.recent >= FEWEST_IN_A_BURST or not alone.acquire(False):
            return self._in_line(share, run)
        try:
            return run(share.batch(share.realm, [share.item]))[0]
        except Exception as error:
            return error
        finally:
            alone.release()

    def _in_line(self, share: Share, run: Callable[[Op[list[Any]]], list[Any]]) -> Any:
        if self._process != os.getpid():
            # A fork has none of the threads that were sending.
            self._start_afresh()
        line = self._lines.get(share.batch) or self._lines.setdefault(share.batch, _Line(self._lock))
        me = threading.get_ident()
        if line.sender == me:
            # A signal's handler, say, which cannot wait for the call that it interrupted.
            return run(share.batch(share.realm, [share.item]))[0]
        call = _Call(share.item)
        calls: list[_Call] = []
        outcomes: list[Any] | None = None
        try:
            with self._lock:
                calls = self._await_turn(line, call, me)
            if calls:
                outcomes = run(in_turn(share.realm, share.batch, [one.item for one in calls]))
        except Exception as error:
            if not calls:
                raise
            outcomes = [error] * len(calls)
        finally:
            if call.outcome is _UNANSWERED:
                with self._lock:
                    self._leave(line, call, me, calls, outcomes)
        return call.outcome

    def _await_turn(self, line: _Line, call: _Call, me: int) -> list[_Call]:
        """The batch that this thread must send; empty once another has sent its call."""
        burst = self._burst
        line.gathered.append(call)
        burst.arrive()
        if self._lingering and not burst.worth_waiting_for():
            self._depart()
        while line.sender is not None and call.outcome is _UNANSWERED:
            line.moved.wait()
        if call.outcome is not _UNANSWERED:
            return []
        line.sender = me
        if burst.worth_waiting_for():
            self._lingering = True
            if not self._departure.wait(LINGER_SECONDS):
                burst.waited_in_vain()
                self._depart()
        calls, line.gathered = line.gathered, []
        burst.send(len(calls))
        return calls

    def _depart(self) -> None:
        self._lingering = False
        self._departure.notify_all()

    def _leave(self, line: _Line, own: _Call, me: int, sent: list[_Call], outcomes: list[Any] | None) -> None:
        if own in line.gathered:
            # A caller who was interrupted must not be queued behind their back.
            line.gathered.remove(own)
            self._burst.gathered -= 1
        if line.sender != me:
            return
        if outcomes is None:
            outcomes = [Unavailable("the thread that sent this call was interrupted; repeat it")] * len(sent)
        for call, outcome in zip(sent, outcomes):
            call.outcome = outcome
        self._burst.in_flight -= len(sent)
        line.sender = None
        if line.gathered or len(sent) > 1:
            line.moved.notify_all()
