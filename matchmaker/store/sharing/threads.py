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

_UNANSWERED = object()


class _Call:
    __slots__ = ("item", "outcome")

    def __init__(self, item: object) -> None:
        self.item, self.outcome = item, _UNANSWERED


class _Line:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.moved = threading.Condition(self.lock)
        self.gathered: list[_Call] = []
        # The thread whose batch is in flight.
        self.sender: int | None = None


class SharedByThreads:
    def __init__(self) -> None:
        self._lines: dict[object, _Line] = {}
        self._process = os.getpid()

    def outcome(self, share: Share, run: Callable[[Op[list[Any]]], list[Any]]) -> Any:
        if self._process != os.getpid():
            # A fork has none of the threads that were sending.
            self._lines, self._process = {}, os.getpid()
        line = self._lines.get(share.batch) or self._lines.setdefault(share.batch, _Line())
        if line.sender == threading.get_ident():
            # A signal's handler, say, which cannot wait for the call that it interrupted.
            return run(share.batch(share.realm, [share.item]))[0]
        call = _Call(share.item)
        if calls := _await_turn(line, call):
            outcomes: list[Any] | None = None
            try:
                outcomes = run(in_turn(share.realm, share.batch, [one.item for one in calls]))
            except Exception as error:
                outcomes = [error] * len(calls)
            finally:
                _answer(line, calls, outcomes)
        return call.outcome


def _await_turn(line: _Line, call: _Call) -> list[_Call]:
    """The batch that this thread must send; empty once another has sent its call."""
    with line.lock:
        line.gathered.append(call)
        try:
            while line.sender is not None and call.outcome is _UNANSWERED:
                line.moved.wait()
        except BaseException:
            # A caller who was interrupted must not be queued behind their back.
            line.gathered = [other for other in line.gathered if other is not call]
            raise
        if call.outcome is not _UNANSWERED:
            return []
        calls, line.gathered, line.sender = line.gathered, [], threading.get_ident()
        return calls


def _answer(line: _Line, calls: list[_Call], outcomes: list[Any] | None) -> None:
    if outcomes is None:
        outcomes = [Unavailable("the thread that sent this call was interrupted; repeat it")] * len(calls)
    with line.lock:
        for call, outcome in zip(calls, outcomes):
            call.outcome = outcome
        line.sender = None
        if line.gathered or len(calls) > 1:
            line.moved.notify_all()
