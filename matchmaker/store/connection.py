"""Opens a connection from a URL, and puts its failures into our words."""

import os
import re
from types import ModuleType
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import redis
import redis.asyncio
import redis.asyncio.retry
import redis.retry
from redis.backoff import ExponentialWithJitterBackoff
from redis.connection import parse_url
from redis.exceptions import OutOfMemoryError, RedisClusterException, RedisError

from matchmaker.errors import Invalid, Unavailable

URL_VARIABLE = "MATCHMAKER_REDIS_URL"
REDIS_FAILURES = (RedisError, RedisClusterException, OSError)

_MAX_CONNECTIONS = 100
_TIMEOUT_SECONDS = 5
_RETRIES = 3
_SENTINEL_PORT = 26379
_SCHEMES = "redis://, rediss://, unix://, redis+sentinel:// or redis+cluster://"


def default_url() -> str:
    return os.environ.get(URL_VARIABLE) or "redis://127.0.0.1:6379/0"


def connect(url: str, *, asynchronous: bool = False) -> Any:
    """A client for a server, a Sentinel group or a Cluster."""
    library: ModuleType = redis.asyncio if asynchronous else redis
    retry = (redis.asyncio.retry if asynchronous else redis.retry).Retry
    options = {
        "socket_timeout": _TIMEOUT_SECONDS,
        "socket_connect_timeout": _TIMEOUT_SECONDS,
        "retry": retry(ExponentialWithJitterBackoff(cap=0.5, base=0.02), _RETRIES),
    }
    scheme, _, rest = url.partition("://")
    transport, _, topology = scheme.partition("+")
    try:
        if topology == "sentinel" and transport in ("redis", "rediss"):
            return _sentinel(library, transport, rest, options)
        if topology == "cluster" and transport in ("redis", "rediss"):
            return library.RedisCluster.from_url(f"{transport}://{rest}", **options)
        # redis-py's own pool raises when it runs out; a blocking one makes the caller wait its turn.
        pool = library.BlockingConnectionPool.from_url(url, max_connections=_MAX_CONNECTIONS, **options)
        pool.connection_class(
            **pool.connection_kwargs
        )  # An unknown option fails here, not at the first call.
        return library.Redis.from_pool(pool)
    except (ValueError, TypeError):
        # The library's message may quote a part of the password.
        raise Invalid(f"{redact(url)} is not a usable Redis URL; it starts with {_SCHEMES}") from None
    except REDIS_FAILURES as error:
        raise unavailable(error) from None


def _sentinel(library: ModuleType, transport: str, rest: str, options: dict[str, Any]) -> Any:
    """`[user:password@]host:port[,host:port…]/service[/db]`, with `?sentinel_password=` for the Sentinels."""
    parts = urlsplit(f"//{rest}")
    credentials, at, hosts = parts.netloc.rpartition("@")
    service, _, db = parts.path.strip("/").partition("/")
    if not service:
        raise ValueError("no service name")
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    given = parse_url(f"{transport}://{credentials}{at}primary/{db}?{parts.query}")  # type: ignore[no-untyped-call]
    primary = {name: value for name, value in given.items() if not name.startswith(("sentinel_", "host"))}
    if primary.pop("connection_class", None):
        primary["ssl"] = True
    sentinel = {name: value for name, value in primary.items() if name.startswith("ssl")}
    sentinel |= {
        name.removeprefix("sentinel_"): value for name, value in parse_qsl(parts.query) if "sentinel_" in name
    }
    sentinels = library.Sentinel(
        [(address.hostname, address.port or _SENTINEL_PORT) for address in addresses],
        sentinel_kwargs={"socket_timeout": 1, "socket_connect_timeout": 1, "retry": None, **sentinel},
    )
    return sentinels.master_for(unquote(service), **(options | primary))


def redact(url: str) -> str:
    """A URL that is safe to show."""
    url = re.sub(r"^([\w+]*://)?.*@", r"\1***@", url, flags=re.DOTALL)
    return re.sub(r"(password=)[^&]*", r"\1***", url)


def unavailable(error: BaseException) -> Unavailable:
    if isinstance(error, OutOfMemoryError) or "maxmemory" in str(error):
        return Unavailable("Redis is out of memory and takes no new data; raise maxmemory or lower retention")
    detail = " ".join(str(error).split()) or type(error).__name__
    return Unavailable(f"Redis did not take the call: {detail.rstrip('.')}; check the server and its URL")
