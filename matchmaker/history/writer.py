"""Filling the tables, and emptying them. Any of it may be done twice, or late."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Executable, delete, select, tuple_, update

from matchmaker.history.database import Database
from matchmaker.history.rows import match_row, seat_rows, timeline_rows
from matchmaker.history.tables import adjustments, matches, moment, realms, seats, timeline
from matchmaker.models.fields import new_id
from matchmaker.models.matches import Match

_IDENTITY = ("realm", "id", "created_at")
_COLUMNS = matches.c.keys()[1:]
_PURGED_AT_ONCE = 500


class Writer:
    def __init__(self, database: Database, realm: str) -> None:
        self._database, self._realm = database, realm
        insert = database.insert
        new = insert(matches)
        self._insert = new.on_conflict_do_nothing().returning(matches.c.id, matches.c.number)
        self._upsert = new.on_conflict_do_update(
            index_elements=_IDENTITY,
            set_={c.name: new.excluded[c.name] for c in matches.c if c.name not in ("number", *_IDENTITY)},
            # A worker that stalled must not put back what has since been invalidated or erased.
            where=matches.c.version <= new.excluded.version,
        ).returning(matches.c.id, matches.c.number)
        self._enrol = insert(realms).on_conflict_do_nothing()

    def enrol(self) -> None:
        """Give the realm an identity in this database, unless it has one."""
        with self._database.writing() as connection:
            connection.execute(self._enrol, {"realm": self._realm, "identity": new_id()})

    def store(self, final: Sequence[Match]) -> None:
        with self._database.writing() as connection:
            self.put(connection, final)

    def put(self, connection: Connection, final: Sequence[Match]) -> None:
        """`store`, in the caller's transaction."""
        # In one order, so that two workers with the same matches cannot deadlock.
        by_id = {match.id: match for match in sorted(final, key=lambda match: match.id)}
        rows = [match_row(self._realm, match) for match in by_id.values()]
        numbers = self._add_new(connection, rows)
        if replaced := _written(connection, self._upsert, [row for row in rows if row["id"] not in numbers]):
            _delete_parts(connection, [*replaced.values()])
        if taken := [(number, by_id[name]) for name, number in (numbers | replaced).items()]:
            append = self._database.append
            append(connection, seats, (row for one in taken for row in seat_rows(self._realm, *one)))
            append(connection, timeline, (row for one in taken for row in timeline_rows(*one)))

    def _add_new(self, connection: Connection, rows: list[dict[str, Any]]) -> dict[str, int]:
        """By id, the numbers of those that were not there yet. As a rule that is all of them."""
        if not rows:
            return {}
        numbers, columns = self._database.new_numbers(connection, matches, len(rows)), itemgetter(*_COLUMNS)
        numbered = [(number, *columns(row)) for number, row in zip(numbers, rows)]
        if self._database.append_if_new(connection, matches, numbered):
            return {row["id"]: number for number, row in zip(numbers, rows)}
        return _written(connection, self._insert, rows)

    def purge(self, before: float) -> bool:
        """Delete some of what ended before this time, and say whether there is more."""
        old = select(matches.c.number).filter_by(realm=self._realm).where(matches.c.ended_at < moment(before))
        key = adjustments.primary_key.columns
        stale = select(*key).filter_by(realm=self._realm).where(adjustments.c.at < moment(before))
        with self._database.writing() as connection:
            # Workers that purge at once take different matches.
            numbers = connection.scalars(old.limit(_PURGED_AT_ONCE).with_for_update(skip_locked=True)).all()
            _delete_parts(connection, numbers)
            connection.execute(delete(matches).where(matches.c.number.in_(numbers)))
            gone = connection.execute(
                delete(adjustments).where(tuple_(*key).in_(stale.limit(_PURGED_AT_ONCE)))
            )
            return _PURGED_AT_ONCE in (len(numbers), gone.rowcount)

    def rename_in_adjustments(self, player_id: str, placeholder: str) -> None:
        theirs = update(adjustments).filter_by(realm=self._realm, player_id=player_id)
        with self._database.writing() as connection:
            connection.execute(theirs.values(player_id=placeholder))


def _written(connection: Connection, statement: Executable, rows: list[dict[str, Any]]) -> dict[str, int]:
    """By id, the numbers of the matches that the statement took."""
    return {row.id: row.number for row in connection.execute(statement, rows)} if rows else {}


def _delete_parts(connection: Connection, numbers: Sequence[int]) -> None:
    for table in (seats, timeline):
        connection.execute(delete(table).where(table.c.match_number.in_(numbers)))
