"""Connections that leave a primary which has become a replica.

After a failover behind one host name, the old primary keeps its connections and refuses every write. A
new connection looks the name up again, and so reaches the new primary.
"""

from typing import Any, ClassVar

import redis.asyncio
from redis.exceptions import ConnectionError, ReadOnlyError


class PrimaryConnection:
    """Each pool has a subclass of its own, so that all its connections learn what one has found."""

    demotions: ClassVar[int] = 0
    _opened_after = 0

    def _is_outdated(self) -> bool:
        opened_after, self._opened_after = self._opened_after, self.demotions
        return opened_after != self.demotions

    def _demoted(self, error: ReadOnlyError) -> ConnectionError:
        """The kind of error after which redis-py connects again and repeats the command."""
        type(self).demotions += 1
        return ConnectionError(f"READONLY {error}")


class _Blocking(PrimaryConnection, redis.connection.AbstractConnection):
    def connect(self) -> None:
        if self._is_outdated():
            self.disconnect()  # type: ignore[no-untyped-call]
        super().connect()  # type: ignore[no-untyped-call]

    def read_response(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().read_response(*args, **kwargs)
        except ReadOnlyError as error:
            self.disconnect()  # type: ignore[no-untyped-call]
            raise self._demoted(error) from error


class _Asynchronous(PrimaryConnection, redis.asyncio.connection.AbstractConnection):
    async def connect(self) -> None:
        if self._is_outdated():
            await self.disconnect()
        await super().connect()  # type: ignore[no-untyped-call]

    async def read_response(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return await super().read_response(*args, **kwargs)
        except ReadOnlyError as error:
            await self.disconnect()
            raise self._demoted(error) from error


def following_the_primary(kind: type) -> type:
    """One of redis-py's connection classes, made to reconnect when it is told READONLY."""
    mixin = _Asynchronous if issubclass(kind, redis.asyncio.connection.AbstractConnection) else _Blocking
    return type(kind.__name__, (mixin, kind), {})
