"""Runs operations on a blocking connection."""

import time
from concurrent import futures
from contextlib import ExitStack
from threading import Event
from typing import Any, TypeVar

from redis.exceptions import NoScriptError

from matchmaker.store.realm import Realm
from matchmaker.store.redis.connection import REDIS_FAILURES
from matchmaker.store.redis.replicas import replicated
from matchmaker.store.redis.requests import AwaitFuture, AwaitWakeUp, Call, Eval, Listen, Op, Share, Sleep
from matchmaker.store.redis.script_connection import ScriptConnection
from matchmaker.store.redis.slot_moves import Patience, given_up
from matchmaker.store.redis.wakeups import WakeUps
from matchmaker.store.sharing.threads import SharedByThreads

_T = TypeVar("_T")


class Driver:
    def __init__(self, redis: Any) -> None:
        self.redis = redis
        self.scripts = ScriptConnection(redis)
        self._shared = SharedByThreads()

    def run(self, op: Op[_T]) -> _T:
        listening: ExitStack | None = None
        patience: Patience | None = None
        try:
            request = next(op)
            while True:
                reply = None
                try:
                    match request:
                        case Eval():
                            reply = self.scripts.eval(request) or self._eval(request)
                        case Share():
                            reply = self._shared.outcome(request, self.run)
                        case Call():
                            reply = request.function(self.redis)
                        case Sleep():
                            time.sleep(request.seconds)
                        case AwaitFuture():
                            futures.wait([request.future], request.seconds)
                        case Listen():
                            listening = ExitStack()
                            wakeups = WakeUps.of(self.redis, request.channel)
                            woken = listening.enter_context(wakeups.listen(request.ticket_id, Event()))
                        case AwaitWakeUp():
                            woken.wait(request.seconds)
                            woken.clear()
                except REDIS_FAILURES as error:
                    patience = patience or Patience()
                    if pause := patience.pause(error):
                        time.sleep(pause)
                        continue
                    failure = given_up(error)
                else:
                    request, patience = op.send(reply), None
                    continue
                # Out here, the library's error is not chained to ours unless `unavailable` found it safe.
                request = op.throw(failure)
        except StopIteration as done:
            result: _T = done.value
            return result
        finally:
            if listening:
                listening.close()

    def _eval(self, request: Eval) -> Any:
        try:
            return self.redis.execute_command("EVALSHA", request.script.sha, *request.arguments)
        except NoScriptError:
            # EVAL also caches the script, and needs no other node of a Cluster to be up.
            return self.redis.execute_command("EVAL", request.script.source, *request.arguments)


class ReplicatedDriver(Driver):
    def __init__(self, redis: Any, realm: Realm, replicas: int) -> None:
        super().__init__(redis)
        self._realm, self._replicas = realm, replicas

    def run(self, op: Op[_T]) -> _T:
        return super().run(replicated(op, self._realm, self._replicas))
