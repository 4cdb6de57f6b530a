"""A realm's history as a client holds it. Every query runs on a thread of its own, so no caller hangs."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import ParamSpec, TypeVar

from matchmaker.errors import Invalid, Unavailable
from matchmaker.models.realm import AuditEntry

HISTORY_VARIABLE = "MATCHMAKER_HISTORY_URL"

_MOST_QUERIES = 500

_P = ParamSpec("_P")
_T = TypeVar("_T")


class OtherDatabase(Unavailable):
    _MESSAGE = (
        "the realm keeps its history in another database than this URL's; correct"
        f" {HISTORY_VARIABLE}, or to move the history here, give every worker this URL and run"
        " `matchmaker history detach`"
    )

    def __init__(self, message: str = _MESSAGE) -> None:
        super().__init__(message)


class Archive:
    def __init__(self, url: str, realm: str) -> None:
        try:
            from matchmaker.history.database import Database
            from matchmaker.history.ledger_reader import LedgerReader
            from matchmaker.history.ledger_writer import LedgerWriter
            from matchmaker.history.reader import Reader
            from matchmaker.history.tickets import Tickets
            from matchmaker.history.writer import Writer

            self._database = Database(url)
        except ModuleNotFoundError as error:
            raise Invalid(
                f"the history needs {error.name}; run: pip install 'redis-matchmaker[history]'"
            ) from None
        self.reader, self.writer = Reader(self._database, realm), Writer(self._database, realm)
        self.ledger = LedgerReader(self._database, realm)
        self.tickets = Tickets(self._database, realm)
        self.ledger_writer = LedgerWriter(self._database, realm, self.writer, self.tickets)
        self._room = threading.Semaphore(_MOST_QUERIES)

    def identify(self) -> str:
        """The database's identity, which its first writer chooses."""
        if not self.reader.identity():
            self.writer.enrol()
        return self.reader.identity()

    def forget(self, player_id: str, placeholder: str, edit: Callable[[AuditEntry], bool]) -> None:
        """Erase a player from all but their matches. `edit` says whether it changed an audit entry."""
        self.ledger_writer.forget(player_id, placeholder, edit)
        self.writer.rename_in_adjustments(player_id, placeholder)

    def scrub(self) -> None:
        """After an erasure, since SQLite's log would keep the old pages."""
        if self._database.sqlite:
            with self._database.connection() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def purge(self, now: float, retention: float | None, ticket_retention: float | None) -> bool:
        """Delete some of what is older than that, and say whether there is more."""
        has_more = False
        if retention is not None:
            has_more = self.writer.purge(now - retention) | self.ledger_writer.purge(now - retention)
        if limits := [limit for limit in (retention, ticket_retention) if limit is not None]:
            has_more |= self.tickets.purge(now - min(limits))
        return has_more

    def start(
        self, identity: str, query: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs
    ) -> Future[_T]:
        """Run the query, unless the database lacks this identity. Empty text lets any database through."""
        future: Future[_T] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                # Every time, since a database may be replaced under a running process.
                if identity and self.reader.identity() != identity:
                    raise OtherDatabase
                future.set_result(query(*args, **kwargs))
            except Exception as error:
                future.set_exception(error)
            finally:
                self._room.release()

        if self._room.acquire(blocking=False):
            # Not an executor's thread, which would keep the process from exiting while the database hangs.
            threading.Thread(target=run, name="history", daemon=True).start()
        else:
            future.set_exception(Unavailable("too many calls are waiting for the history; try again"))
        return future

    def close(self) -> None:
        self._database.close()


def archive_at(url: str | None, realm: str) -> Archive | None:
    """None stands for the environment's URL, and empty text for no history."""
    url = os.environ.get(HISTORY_VARIABLE, "").strip() if url is None else url
    return Archive(url, realm) if url else None
