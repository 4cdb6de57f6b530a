"""Connections to SQLite or PostgreSQL, and the schema that a database gets on first use."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, Engine, QueuePool, create_engine, event, inspect, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from matchmaker.errors import Invalid, Unavailable

REVISION = "1"
VERSION_TABLE = "matchmaker_version"

_EXAMPLES = "write sqlite:///history.db or postgresql://user:password@host/database"
_WAIT_SECONDS = 5
_POSTGRESQL_DEFAULTS = {"connect_timeout": str(_WAIT_SECONDS), "tcp_user_timeout": "15000"}
# A writer that freezes must not keep its rows locked against the worker that takes over.
_POSTGRESQL_WRITE = "SELECT set_config('idle_in_transaction_session_timeout', '30s', true)"
# Any number that other programs are unlikely to lock.
_MIGRATION_LOCK = 0x6D6D_6869_7374
# Alembic keeps its context in a global.
_migrating = threading.Lock()


class Database:
    def __init__(self, url: str) -> None:
        try:
            parsed = make_url(url)
            kind = parsed.get_backend_name()
            if kind not in ("sqlite", "postgresql", "postgres"):
                raise Invalid(f"history: {kind} is not supported; {_EXAMPLES}")
            self.sqlite = kind == "sqlite"
            self._engine = _sqlite(parsed) if self.sqlite else _postgresql(parsed)
        except Invalid:
            raise
        except (ArgumentError, ValueError):
            # The URL is not quoted, since a broken one may show its password anywhere.
            raise Invalid(f"history: is not a database's URL; {_EXAMPLES}") from None
        self._checked = False

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._connection() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction."""
        with self._connection() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.sqlite else _POSTGRESQL_WRITE)
            yield connection
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                if not self._checked and _revision(connection) != REVISION:
                    self._migrate(connection)
                self._checked = True
                yield connection
        except (SQLAlchemyError, psycopg.Error) as error:
            # The database may come back empty.
            self._checked = False
            # SQLAlchemy's own message has the statement, and players' data with it.
            cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
            raise Unavailable(f"the history cannot be used: {cause}") from None

    def _migrate(self, connection: Connection) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
        config.set_main_option(
            "script_location", str(Path(__file__).parent / "migrations").replace("%", "%%")
        )
        # Workers start together. Whoever has the lock first migrates, and the others find nothing to do.
        connection.exec_driver_sql(
            "BEGIN IMMEDIATE" if self.sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
        )
        try:
            with _migrating:
                command.upgrade(config, REVISION)
        except CommandError:
            raise Unavailable(
                f"the history has schema {_revision(connection)}, newer than this release's; upgrade it"
            ) from None
        connection.commit()


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()


def _postgresql(url: URL) -> Engine:
    url = url.set(drivername="postgresql+psycopg", query={**_POSTGRESQL_DEFAULTS, **url.query})
    return create_engine(url, pool_pre_ping=True, pool_timeout=_WAIT_SECONDS)


def _sqlite(url: URL) -> Engine:
    # A database in memory lives in its one connection.
    size = 1 if url.database in (None, "", ":memory:") else 5
    engine = create_engine(
        url.set(drivername="sqlite"),
        poolclass=QueuePool,
        pool_size=size,
        max_overflow=0,
        pool_timeout=_WAIT_SECONDS,
        # We begin transactions ourselves: the driver would leave a migration's statements outside them.
        connect_args={"isolation_level": None, "check_same_thread": False},
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA secure_delete = ON")
        # So that readers and the writer do not wait for each other. Of two that race, one succeeds for both.
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")

    return engine
