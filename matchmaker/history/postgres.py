"""Connections to PostgreSQL that work through a pooler, to several hosts, and under any defaults."""

import re
from urllib.parse import urlencode

from psycopg.pq import Conninfo
from sqlalchemy import URL, Connection, Engine, create_engine

from matchmaker.errors import Invalid, shorten

_SEVERAL_HOSTS = re.compile(r"(postgres[\w+]*://(?:[^/]*@)?)([^/?@]*,[^/?@]*)(/[^?]*)?(?:\?(.*))?")
_HOST = re.compile(r"(?:\[(.*)\]|([^:]*))(?::(\d+))?")
_PORT = "5432"
# In SQL_ASCII the server keeps the bytes as they come.
_WHOLE_ENCODINGS = ("UTF8", "SQL_ASCII")


def with_hosts_in_query(url: str) -> str:
    """libpq takes `host1:port,host2:port`, which SQLAlchemy knows only as parameters."""
    if not (parts := _SEVERAL_HOSTS.fullmatch(url)):
        return url
    hosts = [found for one in parts[2].split(",") if (found := _HOST.fullmatch(one))]
    if len(hosts) <= parts[2].count(","):
        raise ValueError("a host is malformed")
    named = {
        "host": ",".join(one[1] or one[2] for one in hosts),
        "port": ",".join(one[3] or _PORT for one in hosts),
    }
    return f"{parts[1]}{parts[3] or '/'}?{urlencode(named)}&{parts[4] or ''}"


def engine(url: URL, wait_seconds: int) -> Engine:
    # Whatever it says, nothing is prepared: PgBouncer before 1.21 cannot track prepared statements.
    given = {name: value for name, value in url.query.items() if name != "prepare_threshold"}
    known = {option.keyword.decode() for option in Conninfo.get_defaults()}
    for name in given.keys() - known:
        raise Invalid(f"history: PostgreSQL has no connection parameter {shorten(name)}; check its spelling")
    defaults = {"connect_timeout": str(wait_seconds), "tcp_user_timeout": "15000"}
    if isinstance(hosts := given.get("host", ""), tuple) or "," in hosts:
        defaults["target_session_attrs"] = "read-write"
    return create_engine(
        url.set(drivername="postgresql+psycopg", query={**defaults, **given, "client_encoding": "utf8"}),
        connect_args={"prepare_threshold": None},
        # Writers rely on seeing what was committed while they waited for a lock.
        isolation_level="READ COMMITTED",
        pool_pre_ping=True,
        pool_timeout=wait_seconds,
    )


def encoding_problem(connection: Connection) -> str | None:
    """Why the database cannot hold every player's name."""
    encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    if encoding in _WHOLE_ENCODINGS:
        return None
    return (
        f"the history's database has the encoding {encoding}, which cannot hold every name;"
        " use one that was created with ENCODING 'UTF8'"
    )
