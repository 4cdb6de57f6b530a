"""Reads a Redis URL, and never shows its password."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from redis.connection import parse_url

from matchmaker.errors import Invalid

MAX_REPLICAS = 100

_PORTS = {"": 6379, "cluster": 6379, "sentinel": 26379}
_SCHEME = re.compile(r"(rediss?)(?:\+(sentinel|cluster))?|unix")
_SCHEMES = "redis://, rediss://, unix://, redis+sentinel:// or redis+cluster://"


@dataclass(frozen=True, repr=False)
class Address:
    """`topology` is `sentinel`, `cluster` or empty. `options` are redis-py's, credentials included."""

    topology: str
    tls: bool
    hosts: list[tuple[str, int]]
    service: str
    replicas: int
    options: dict[str, Any]


def parse(url: str) -> Address:
    """`scheme://[user:password@]host[:port][,host[:port]…][/service][/db][?option=value…]`"""
    scheme, separator, rest = url.partition("://")
    known = _SCHEME.fullmatch(scheme.lower())
    if not (known and separator):
        raise unusable(url, f"it starts with {_SCHEMES}")
    try:
        return _parse(url, known[1] or "unix", known[2] or "", rest)
    except Invalid:
        raise
    except ValueError:
        pass
    # Raised out here, since the library's message may quote a part of the password.
    raise unusable(url, "check its ports and options, and percent-encode its password")


def _parse(url: str, transport: str, topology: str, rest: str) -> Address:
    parts = urlsplit(f"//{rest}")
    credentials, at, host_list = parts.netloc.rpartition("@")
    # Else the start of the password would be taken for a host and port, and show in an error.
    if transport != "unix" and (
        "@" in parts.path + parts.fragment or re.search(r"(^|&)[^=&]*@", parts.query)
    ):
        raise unusable(url, "percent-encode the /, ? or # in its password")
    addresses = [urlsplit(f"//{host}") for host in host_list.split(",")]
    hosts = [(unquote(one.hostname or "localhost"), one.port or _PORTS[topology]) for one in addresses]
    service, path = "", parts.path
    if topology == "sentinel":
        service, _, db = path.strip("/").partition("/")
        path = f"/{db}"
        if not service:
            raise unusable(url, "name the service after the Sentinels, as in host:26379/mymaster")
    elif not topology and len(hosts) > 1:
        raise unusable(url, "several hosts need redis+sentinel:// or redis+cluster://")
    if transport != "unix" and not re.fullmatch(r"/?[0-9]*/?", path):
        raise unusable(url, "its path must be a database's number")

    options = parse_url(f"{transport}://{credentials}{at}{path}?{parts.query}")  # type: ignore[no-untyped-call]
    options.pop("connection_class", None)
    if topology == "cluster" and options.pop("db", 0):
        raise unusable(url, "a Cluster has only database 0")
    replicas = options.pop("replicas", "0")
    if not (replicas.isdecimal() and int(replicas) <= MAX_REPLICAS):
        raise unusable(url, f"replicas must be a whole number from 0 to {MAX_REPLICAS}")
    return Address(topology, transport == "rediss", hosts, unquote(service), int(replicas), options)


def unusable(url: str, advice: str) -> Invalid:
    return Invalid(f"{redact(url)} is not a usable Redis URL; {advice}")


def redact(url: str) -> str:
    """A URL that is safe to show."""
    scheme, separator, rest = url.partition("://") if re.match(r"[\w+]*://", url) else ("", "", url)
    # A password may have any character, so it ends only where another option plainly starts.
    rest, in_options = re.subn(r"(?is)(pas\w*=).*?(?=&\w+=|\Z)", r"\1***", rest)
    if "@" in rest:
        rest = "***@" + rest.rpartition("@")[2]
    elif in_options and "@" in url:
        # It is unclear which of the two forms has the password.
        rest = "***"
    else:
        # What follows a colon and is no port may be a password whose host was left out.
        rest = re.sub(r"^([^/?\[:]*:)(?![0-9]+([,/?]|\Z)).*", r"\1***", rest, flags=re.DOTALL)
    return scheme + separator + rest
