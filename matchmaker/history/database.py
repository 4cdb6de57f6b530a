"""Connections to SQLite or PostgreSQL, and the schema that a database gets when it is first written."""

import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg
from sqlalchemy import (
    URL,
    Connection,
    DateTime,
    Engine,
    QueuePool,
    Select,
    Table,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, SQLAlchemyError
from sqlalchemy.sql import visitors

from matchmaker.errors import Invalid, Unavailable
from matchmaker.history import postgres

REVISION = "2"
VERSION_TABLE = "matchmaker_version"

_EXAMPLES = "write sqlite:///history.db or postgresql://user:password@host/database"
_WAIT_SECONDS = 5
# A writer that freezes must not keep its rows locked against the worker that takes over.
_POSTGRESQL_WRITE = "SELECT set_config('idle_in_transaction_session_timeout', '30s', true)"
# Any number that other programs are unlikely to lock.
_MIGRATION_LOCK = 0x6D6D_6869_7374
# Alembic keeps its context in a global.
_migrating = threading.Lock()


class Database:
    def __init__(self, url: str) -> None:
        try:
            parsed = make_url(postgres.with_hosts_in_query(url))
            kind = parsed.get_backend_name()
            if kind not in ("sqlite", "postgresql", "postgres"):
                raise Invalid(f"history: {kind} is not supported; {_EXAMPLES}")
            self.sqlite = kind == "sqlite"
            self._engine = _sqlite(parsed) if self.sqlite else postgres.engine(parsed, _WAIT_SECONDS)
        except Invalid:
            raise
        except (ArgumentError, TypeError, ValueError):
            # The URL is not quoted, since a broken one may show its password anywhere.
            raise Invalid(f"history: is not a database's URL; {_EXAMPLES}") from None
        self._checked = False

    def rows(self, query: Select[Any]) -> list[Any]:
        """Reading migrates nothing. A table that an older schema lacks counts as empty."""
        with self.connection() as connection:
            if not self._is_current(connection):
                named = {part.name for part in visitors.iterate(query) if isinstance(part, Table)}
                if not named <= set(inspect(connection).get_table_names()):
                    return []
            return list(connection.execute(query))

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction."""
        with self.connection() as connection:
            if not self._is_current(connection):
                self._migrate(connection)
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.sqlite else _POSTGRESQL_WRITE)
            yield connection
            connection.commit()

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """A statement that can say what to do on a conflict."""
        return sqlite.insert(table) if self.sqlite else postgresql.insert(table)

    def append(self, connection: Connection, table: Table, rows: Iterable[tuple[Any, ...]]) -> None:
        """Add rows that are sure to be new. Each has the table's columns in order."""
        # Straight to the driver, which takes rows several times as fast as a statement of SQLAlchemy's.
        driver: Any = connection.connection.driver_connection
        target = f"{table.name} ({', '.join(table.c.keys())})"
        if self.sqlite:
            driver.executemany(
                f"INSERT INTO {target} VALUES ({','.join('?' * len(table.c))})", _timed(table, rows)
            )
            return
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def append_if_new(self, connection: Connection, table: Table, rows: Iterable[tuple[Any, ...]]) -> bool:
        """Add all of the rows, or none if the table has one of them already."""
        with suppress(psycopg.errors.UniqueViolation, sqlite3.IntegrityError), connection.begin_nested():
            self.append(connection, table, rows)
            return True
        return False

    def new_numbers(self, connection: Connection, table: Table, count: int) -> Sequence[int]:
        """For that many rows of a table that numbers its own. SQLite has one writer at a time."""
        if self.sqlite:
            first = (connection.scalar(select(func.max(table.c.number))) or 0) + 1
            return range(first, first + count)
        following = func.nextval(func.pg_get_serial_sequence(table.name, "number"))
        return connection.scalars(select(following).select_from(func.generate_series(1, count))).all()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (SQLAlchemyError, psycopg.Error, sqlite3.Error) as error:
            # The database may come back empty.
            self._checked = False
            # SQLAlchemy's own message has the statement, and players' data with it.
            cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
            raise Unavailable(f"the history cannot be used: {cause}") from None

    def _is_current(self, connection: Connection) -> bool:
        if not self._checked:
            found = _revision(connection) or "0"
            if not found.isdigit() or int(found) > int(REVISION):
                raise _newer(found)
            self._checked = found == REVISION
        return self._checked

    def _migrate(self, connection: Connection) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        if not self.sqlite and (problem := postgres.encoding_problem(connection)):
            if _revision(connection) is None:
                raise Unavailable(problem)
            # What it holds must still open. Redis keeps a match that it cannot take.
            logging.getLogger(__name__).error(problem)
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
            raise _newer(_revision(connection)) from None
        connection.commit()


def _timed(table: Table, rows: Iterable[tuple[Any, ...]]) -> Iterator[list[Any]]:
    """With times as SQLAlchemy writes them to SQLite."""
    places = [place for place, column in enumerate(table.c) if isinstance(column.type, DateTime)]
    for row in map(list, rows):
        for place in places:
            row[place] = row[place] and row[place].isoformat(" ", "microseconds").removesuffix("+00:00")
        yield row


def _newer(revision: str | None) -> Unavailable:
    return Unavailable(f"the history has schema {revision}, newer than this release's; upgrade it")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()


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
