"""Opens a connection from a URL, and puts its failures into our words."""

import os
import re
from types import ModuleType
from typing import Any

import redis
import redis.asyncio
import redis.asyncio.retry
import redis.retry
from redis.backoff import ExponentialWithJitterBackoff
from redis.exceptions import (
    AuthenticationError,
    NoPermissionError,
    OutOfMemoryError,
    RedisClusterException,
    RedisError,
)

from matchmaker.errors import Unavailable
from matchmaker.store.redis.clusters import AsyncCluster, Cluster, is_cluster
from matchmaker.store.redis.credentials import load_provider
from matchmaker.store.redis.demotions import following_the_primary
from matchmaker.store.redis.sentinels import AsyncSentinelPool, SentinelPool
from matchmaker.store.redis.urls import Address, parse, unusable

URL_VARIABLE = "MATCHMAKER_REDIS_URL"
REDIS_FAILURES = (RedisError, RedisClusterException, OSError)

_MAX_CONNECTIONS = 100
_TIMEOUT_SECONDS = 5
_SENTINEL_TIMEOUT_SECONDS = 1
_RETRIES = 3
_BACKOFF = ExponentialWithJitterBackoff(cap=0.5, base=0.02)


def default_url() -> str:
    return os.environ.get(URL_VARIABLE) or "redis://127.0.0.1:6379/0"


def connect(url: str, *, asynchronous: bool = False) -> Any:
    """A client for a server, a Sentinel group or a Cluster. It connects at its first call."""
    address = parse(url)
    library: ModuleType = redis.asyncio if asynchronous else redis
    options = {
        "socket_timeout": _TIMEOUT_SECONDS,
        "socket_connect_timeout": _TIMEOUT_SECONDS,
        "max_connections": _MAX_CONNECTIONS,
        # Not after a time-out: a server that hangs would hold the caller once for each retry.
        "retry": library.retry.Retry(_BACKOFF, _RETRIES, (redis.ConnectionError,)),
        **{name: value for name, value in address.options.items() if not name.startswith("sentinel_")},
    }
    if name := options.get("credential_provider"):
        options["credential_provider"] = load_provider(name)
    try:
        # Also for the other topologies: an unknown option fails here, not at the first call.
        pool = _pool(library, address, options)
        if address.topology == "sentinel":
            return _sentinel(library, address, options)
        if address.topology == "cluster":
            # The realms of the other nodes go on while one is down, if the Cluster allows it.
            options |= {"ssl": address.tls, "require_full_coverage": False}
            return (AsyncCluster if asynchronous else Cluster)(address.hosts, **options)
        # Not `from_pool`: the client must know the provider, to renew tokens on open connections.
        client = library.Redis(connection_pool=pool, credential_provider=options.get("credential_provider"))
        client.auto_close_connection_pool = True
        return client
    except (ValueError, TypeError, RedisError):
        pass
    raise unusable(url, "check the names and values of its options")


def _pool(library: ModuleType, address: Address, options: dict[str, Any]) -> Any:
    if "path" in options:
        kind, where = library.UnixDomainSocketConnection, {}
    else:
        kind = library.SSLConnection if address.tls else library.Connection
        where = {"host": address.hosts[0][0], "port": address.hosts[0][1]}
    # redis-py's own pool raises when it runs out; a blocking one makes the caller wait their turn.
    pool = library.BlockingConnectionPool(
        connection_class=following_the_primary(kind), **{"timeout": _TIMEOUT_SECONDS, **where, **options}
    )
    pool.connection_class(**pool.connection_kwargs)
    return pool


def _sentinel(library: ModuleType, address: Address, options: dict[str, Any]) -> Any:
    """The Sentinels share the primary's TLS settings, but have credentials of their own."""
    own = {"socket_timeout": _SENTINEL_TIMEOUT_SECONDS, "socket_connect_timeout": _SENTINEL_TIMEOUT_SECONDS}
    for name, value in address.options.items():
        if name.startswith(("ssl_", "sentinel_")):
            own[name.removeprefix("sentinel_")] = value
    return library.Sentinel(address.hosts, sentinel_kwargs={"ssl": address.tls, **own}).master_for(
        address.service,
        connection_pool_class=SentinelPool if library is redis else AsyncSentinelPool,
        **{"ssl": address.tls, "timeout": _TIMEOUT_SECONDS, **options},
    )


def close_sentinels(connection: Any) -> Any:
    """redis-py leaves them open when it closes the primary's client. Returns what must be awaited, if any."""
    sentinels = (
        None if is_cluster(connection) else getattr(connection.connection_pool, "sentinel_manager", None)
    )
    return sentinels and (sentinels.aclose if hasattr(sentinels, "aclose") else sentinels.close)()


def unavailable(error: BaseException) -> Unavailable:
    """The failure in our words. Its cause is left out where the server may have quoted the password."""
    said = " ".join(str(error).split())
    detail = re.sub(r",? with args beginning with.*", "", said)
    # redis-py describes each Sentinel by all of its settings.
    brief = re.sub(r"<redis\..*?>\)>\)> - \S*: ", "", detail)
    advice = "check the server and its URL"
    if isinstance(error, AuthenticationError):
        advice = "check the user and password in its URL"
    elif isinstance(error, NoPermissionError):
        advice = "check the user's ACL rules"
    elif "read only" in detail:
        advice = "point its URL at the primary"
    elif "MISCONF" in detail:
        advice = "mend the server's disk"
    if isinstance(error, OutOfMemoryError) or "maxmemory" in detail:
        failure = Unavailable(
            "Redis is out of memory and takes no new data; raise maxmemory or lower retention"
        )
    else:
        failure = Unavailable(
            f"Redis did not take the call: {brief.rstrip('.') or type(error).__name__}; {advice}"
        )
    failure.__cause__ = error if detail == said else None
    return failure
