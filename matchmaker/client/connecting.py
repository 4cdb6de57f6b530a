"""What either client makes of its `redis` and `replicas` arguments."""

from typing import Any

from matchmaker.store.redis.connection import connect, default_url
from matchmaker.store.redis.replicas import replicas_wanted


def connection_for(redis: Any, replicas: int | None, *, asynchronous: bool) -> tuple[Any, int, bool]:
    """The connection, the replicas to wait for, and whether the client owns the connection."""
    redis = default_url() if redis is None else redis
    replicas = replicas_wanted(redis, replicas)
    if isinstance(redis, str):
        return connect(redis, asynchronous=asynchronous), replicas, True
    return redis, replicas, False
