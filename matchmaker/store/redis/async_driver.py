"""Runs operations on an asynchronous connection."""

import asyncio
from contextlib import AsyncExitStack, suppress
from typing import Any, TypeVar

from redis.exceptions import NoScriptError

from matchmaker.store.realm import Realm
from matchmaker.store.redis.async_wakeups import AsyncWakeUps
from matchmaker.store.redis.connection import REDIS_FAILURES
from matchmaker.store.redis.replicas import replicated
from matchmaker.store.redis.requests import AwaitFuture, AwaitWakeUp, Call, Eval, Listen, Op, Share, Sleep
from matchmaker.store.redis.script_connection import AsyncScriptConnection
from matchmaker.store.redis.slot_moves import Patience, given_up
from matchmaker.store.sharing.tasks import SharedByTasks

_T = TypeVar("_T")


class AsyncDriver:
    def __init__(self, redis: Any, owned: bool = False) -> None:
        self.redis = redis
        # A caller who lent the connection may never close the client, and nothing else would close this.
        self._scripts = AsyncScriptConnection(redis if owned else None)
        self._wakeups: AsyncWakeUps | None = None
        self._shared = SharedByTasks()

    async def run(self, op: Op[_T]) -> _T:
        listening: AsyncExitStack | None = None
        patience: Patience | None = None
        try:
            request = next(op)
            while True:
                reply = None
                try:
                    match request:
                        case Eval():
                            reply = await self._scripts.eval(request) or await self._eval(request)
                        case Share():
                            reply = await self._shared.outcome(request, self.run)
                        case Call():
                            reply = await request.function(self.redis)
                        case Sleep():
                            await asyncio.sleep(request.seconds)
                        case AwaitFuture():
                            # The operation takes the outcome from the future itself.
                            with suppress(Exception):
                                await asyncio.wait_for(asyncio.wrap_future(request.future), request.seconds)
                        case Listen():
                            listening = AsyncExitStack()
                            self._wakeups = self._wakeups or AsyncWakeUps(self.redis, request.channel)
                            woken = await listening.enter_async_context(
                                self._wakeups.listen(request.ticket_id)
                            )
                        case AwaitWakeUp():
                            with suppress(TimeoutError):
                                await asyncio.wait_for(woken.wait(), request.seconds)
                            woken.clear()
                except REDIS_FAILURES as error:
                    patience = patience or Patience()
                    if pause := patience.pause(error):
                        await asyncio.sleep(pause)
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
                await listening.aclose()

    async def close(self) -> None:
        await self._shared.drain()
        await self._scripts.close()
        if self._wakeups:
            await self._wakeups.close()

    async def _eval(self, request: Eval) -> Any:
        try:
            return await self.redis.execute_command("EVALSHA", request.script.sha, *request.arguments)
        except NoScriptError:
            return await self.redis.execute_command("EVAL", request.script.source, *request.arguments)


class AsyncReplicatedDriver(AsyncDriver):
    def __init__(self, redis: Any, realm: Realm, replicas: int) -> None:
        super().__init__(redis)
        self._realm, self._replicas = realm, replicas

    async def run(self, op: Op[_T]) -> _T:
        return await super().run(replicated(op, self._realm, self._replicas))
