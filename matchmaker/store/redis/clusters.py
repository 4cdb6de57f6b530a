"""redis-py's Cluster clients, made to behave like its client for one server."""

import asyncio
import threading
from functools import partial
from typing import Any

import redis.asyncio.cluster
import redis.cluster
from redis.exceptions import ClusterDownError, ConnectionError, SlotNotCoveredError

# Not a time-out: a node that hangs would hold the caller once for each retry.
_RETRIED: Any = (ConnectionError, ClusterDownError, SlotNotCoveredError)


class _Cluster(redis.cluster.RedisCluster):
    ERRORS_ALLOW_RETRY = _RETRIED


class Cluster:
    """Connects at the first call, so that a process can start while the Cluster is down."""

    def __init__(self, hosts: list[tuple[str, int]], **options: Any) -> None:
        self._hosts, self._patience = hosts, options["socket_connect_timeout"]
        self._open = partial(_Cluster, connection_pool_class=redis.BlockingConnectionPool, **options)
        self._opened: _Cluster | None = None
        self._lock = threading.Lock()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._opened or self._connect(), name)

    def _connect(self) -> _Cluster:
        if not self._lock.acquire(timeout=self._patience):
            raise ConnectionError("Timeout connecting to the Cluster")
        try:
            nodes = [redis.cluster.ClusterNode(*host) for host in self._hosts]  # type: ignore[no-untyped-call]
            self._opened = self._opened or self._open(startup_nodes=nodes)
            return self._opened
        finally:
            self._lock.release()

    def close(self) -> None:
        if self._opened:
            self._opened.close()


class AsyncCluster(redis.asyncio.cluster.RedisCluster):
    """Makes callers wait their turn for a connection, where redis-py would raise."""

    ERRORS_ALLOW_RETRY = _RETRIED

    def __init__(self, hosts: list[tuple[str, int]], *, max_connections: int, **options: Any) -> None:
        nodes = [redis.asyncio.cluster.ClusterNode(*host) for host in hosts]
        # Subscriptions and the library's own look-ups take no turn, and need room beside the rest.
        super().__init__(startup_nodes=nodes, max_connections=2 * max_connections + len(hosts), **options)
        self._turns = asyncio.Semaphore(max_connections)

    async def execute_command(self, *args: Any, **kwargs: Any) -> Any:
        if "target_nodes" in kwargs:
            return await super().execute_command(*args, **kwargs)
        async with self._turns:
            return await super().execute_command(*args, **kwargs)


def is_cluster(connection: Any) -> bool:
    return isinstance(connection, Cluster | redis.cluster.RedisCluster | redis.asyncio.cluster.RedisCluster)
