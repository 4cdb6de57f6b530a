"""A busy client's own connection for scripts.

It saves borrowing from redis-py's pool, which takes as long as a small script does, and lets the planner work
while Redis runs a commit. It serves one call at a time and never retries: whatever it cannot do goes the
ordinary way, which is safe because every script is idempotent.
"""

import asyncio
import inspect
import os
import threading
from types import ModuleType
from typing import Any

import hiredis
import redis
import redis.asyncio
from redis.exceptions import RedisError

from matchmaker.store.redis.demotions import PrimaryConnection
from matchmaker.store.redis.requests import Eval

# A client that is made for a few calls should not open a connection of its own.
_CALLS_BEFORE_OPENING = 100
_CONNECTIONS = ("Connection", "SSLConnection", "UnixDomainSocketConnection")
_EXECUTE = {library: inspect.unwrap(library.Redis.execute_command) for library in (redis, redis.asyncio)}


def _packed(request: Eval) -> list[bytes]:
    """By redis-py's own packer, without the checks on each of twenty keys that `send_command` puts first."""
    command: Any = (b"EVALSHA", request.script.sha, *request.arguments)
    return [hiredis.pack_command(command)]


class ScriptConnection:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._connection: Any = None
        self._calls = 0
        self._lock = threading.Lock()

    def eval(self, request: Eval) -> Any:
        """The script's reply, or None if the caller must send it the ordinary way."""
        if not self._lock.acquire(blocking=False):
            return None
        connection = self._connection
        try:
            if connection is None or connection.pid != os.getpid():
                self._calls += 1
                self._connection = (
                    _open(self._client, redis) if self._calls == _CALLS_BEFORE_OPENING else None
                )
                return None
            connection.send_packed_command(_packed(request), check_health=False)
            if request.meanwhile:
                request.meanwhile()
            return connection.read_response()
        except BaseException as error:
            # Even after an interrupt, or the next call could read this one's reply.
            self.close()
            if isinstance(error, RedisError):
                return None
            raise
        finally:
            self._lock.release()

    def close(self) -> None:
        connection, self._connection, self._calls = self._connection, None, 0
        if connection is not None:
            connection.disconnect()


class AsyncScriptConnection:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._connection: Any = None
        self._calls = 0
        self._busy = False
        self._timeout: float | None = None

    async def eval(self, request: Eval) -> Any:
        """The script's reply, or None if the caller must send it the ordinary way."""
        connection = self._connection
        if connection is None:
            self._calls += 1
            if self._calls == _CALLS_BEFORE_OPENING and (connection := _open(self._client, redis.asyncio)):
                # One time-out here takes the place of redis-py's two, one of which costs a task.
                self._timeout, connection.socket_timeout = connection.socket_timeout, None
                self._connection = connection
            return None
        if self._busy:
            return None
        self._busy = True
        try:
            async with asyncio.timeout(self._timeout):
                await connection.send_packed_command(_packed(request), check_health=False)
                return await connection.read_response()
        except BaseException as error:
            await self.close()
            if isinstance(error, RedisError | TimeoutError):
                return None
            raise
        finally:
            self._busy = False

    async def close(self) -> None:
        connection, self._connection, self._calls = self._connection, None, 0
        if connection is not None:
            await connection.disconnect(nowait=True)


def _open(client: Any, library: ModuleType) -> Any:
    """None unless the client is a plain one: a subclass, a wrapper or tracing must see every call."""
    if type(client) is not library.Redis:
        return None
    if getattr(client.execute_command, "__func__", None) is not _EXECUTE[library]:
        return None
    pool = client.connection_pool
    if type(pool) not in (library.ConnectionPool, library.BlockingConnectionPool):
        return None
    kind = pool.connection_class
    if not (issubclass(kind, PrimaryConnection) or kind in [getattr(library, name) for name in _CONNECTIONS]):
        return None
    # The pool renews its own connections' credentials when they rotate.
    if pool.connection_kwargs.get("credential_provider"):
        return None
    return kind(**pool.connection_kwargs)
