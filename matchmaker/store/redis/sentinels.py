"""Pools that follow the primary of a Sentinel group, and make a caller wait their turn for a connection.

After a planned failover the old primary goes on taking writes for ten seconds, and loses them all.
redis-py asks the Sentinels only for a new connection; these pools ask again while they are in use.
"""

import time
from contextlib import suppress
from typing import Any

import redis
import redis.asyncio

_ASK_EVERY_SECONDS = 0.5
# Sentinels that are slow or hang may take no more than this share of one caller's time.
_MOST_ASKING_SHARE = 0.05


class _Asking:
    _ask_at = 0.0

    def _is_my_turn(self, now: float) -> bool:
        due = now >= self._ask_at
        if due:
            self._ask_at = float("inf")
        return due

    def _asked(self, since: float) -> None:
        now = time.monotonic()
        self._ask_at = now + max(_ASK_EVERY_SECONDS, (now - since) / _MOST_ASKING_SHARE)


class SentinelPool(_Asking, redis.SentinelConnectionPool, redis.BlockingConnectionPool):
    def ensure_connection(self, connection: Any) -> None:
        if self._is_my_turn(now := time.monotonic()):
            try:
                # With no Sentinel to ask, the primary that is known will do.
                with suppress(redis.RedisError):
                    self.get_master_address()  # type: ignore[no-untyped-call]
            finally:
                self._asked(now)
        if (connection.host, connection.port) != self.master_address:
            connection.disconnect()
        super().ensure_connection(connection)

    def disconnect(self, inuse_connections: bool = True) -> None:
        """An idle connection is left to its next user, who may be taking it this very moment."""
        if inuse_connections:
            super().disconnect()


class AsyncSentinelPool(_Asking, redis.asyncio.SentinelConnectionPool, redis.asyncio.BlockingConnectionPool):  # type: ignore[misc]
    async def ensure_connection(self, connection: Any) -> None:
        if self._is_my_turn(now := time.monotonic()):
            try:
                with suppress(redis.RedisError):
                    await self.get_master_address()  # type: ignore[no-untyped-call]
            finally:
                self._asked(now)
        if (connection.host, connection.port) != self.master_address:
            await connection.disconnect()
        await super().ensure_connection(connection)

    async def disconnect(self, inuse_connections: bool = True) -> None:
        if inuse_connections:
            await super().disconnect()
