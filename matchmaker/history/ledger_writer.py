"""Adds to a realm's ledger, in order, and keeps the last value of all that it has changed."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection, Table, delete, func, select, update

from matchmaker.history import entries as kinds
from matchmaker.history.database import Database
from matchmaker.history.entries import Change, Entry, Position
from matchmaker.history.ledger_reader import audit_id, audit_key, last_entry
from matchmaker.history.rows import adjustment_rows
from matchmaker.history.tables import (
    adjustments,
    audit,
    erasures,
    ledger,
    ledger_changes,
    ledger_values,
    moment,
    realms,
)
from matchmaker.history.tickets import Tickets
from matchmaker.history.writer import Writer
from matchmaker.models.matches import Match
from matchmaker.models.realm import AuditEntry

_PURGED_AT_ONCE = 200
# Each of these has a table of its own, or is not worth an old value.
_UNLOGGED = frozenset({kinds.MATCHES, kinds.AUDIT, kinds.ERASURES, kinds.CONFIGS})


class LedgerWriter:
    def __init__(self, database: Database, realm: str, matches: Writer, tickets: Tickets) -> None:
        self._database, self._realm, self._matches, self._tickets = database, realm, matches, tickets

    def append(
        self,
        after: Position,
        entries: Sequence[Entry],
        final: Sequence[Match],
        ended: Sequence[tuple[Any, ...]] = (),
    ) -> Position | None:
        """Store the entries that follow `after`, less those that it has, with matches and ended tickets.

        It stores nothing, and returns None, if the ledger does not end at `after` or at one of them.
        """
        places = [after, *[Position(after.number + n, entry.mark) for n, entry in enumerate(entries, 1)]]
        with self._database.writing() as connection:
            connection.execute(select(realms).filter_by(realm=self._realm).with_for_update())
            last = connection.execute(last_entry(self._realm)).first()
            head = Position(last.number, last.mark) if last else Position()
            if head not in places:
                return None
            self._add(connection, head.number, entries[places.index(head) :])
            self._matches.put(connection, final)
            self._tickets.put(connection, ended)
        return places[-1]

    def purge(self, before: float) -> bool:
        """Delete some entries from before this time, and say whether there are more. Last values stay."""
        oldest = select(ledger.c.number, ledger.c.at < moment(before)).filter_by(realm=self._realm)
        with self._database.writing() as connection:
            rows = connection.execute(oldest.order_by(ledger.c.number).limit(_PURGED_AT_ONCE + 1)).all()
            # One always stays, since the last says where the ledger ends.
            first_kept = next((number for number, old in rows if not old), rows[-1][0] if rows else 0)
            for table in (ledger, ledger_changes):
                connection.execute(self._delete(table).where(table.c.number < first_kept))
        return len(rows) > _PURGED_AT_ONCE and first_kept == rows[-1][0]

    def forget(self, player_id: str, placeholder: str, edit: Callable[[AuditEntry], bool]) -> None:
        """Put a placeholder in the player's place. `edit` says whether it changed an entry of the trail."""
        changes, values = ledger_changes.c, ledger_values.c
        theirs = (changes.realm == self._realm) & (changes.name == player_id)
        naming = audit.c.document.contains(to_json(player_id).decode()[1:-1], autoescape=True)
        with self._database.writing() as connection:
            connection.execute(delete(ledger_changes).where(theirs, changes.place.startswith(kinds.NOTES)))
            on_boards = update(ledger_changes).where(theirs, changes.place.startswith(kinds.BOARD))
            connection.execute(on_boards.values(name=placeholder))
            # A rating that is still there was earned since the erasure.
            gone = values.place.startswith(kinds.NOTES) | (
                values.place.startswith(kinds.BOARD) & (values.value == "")
            )
            connection.execute(self._delete(ledger_values).where(values.name == player_id, gone))
            for row in connection.execute(select(audit).filter_by(realm=self._realm).where(naming)).all():
                if edit(entry := AuditEntry.model_validate_json(row.document)):
                    one = update(audit).filter_by(realm=self._realm, **audit_key(audit_id(row)))
                    connection.execute(one.values(document=entry.stored()))

    def _add(self, connection: Connection, head: int, entries: Sequence[Entry]) -> None:
        if not entries:
            return
        realm, numbered = self._realm, list(enumerate(entries, head + 1))
        headers = (
            (realm, number, one.mark, moment(one.at_ms / 1000), one.cause, next(iter(one.match_ids), None))
            for number, one in numbered
        )
        self._database.append(connection, ledger, headers)
        logged: list[tuple[Any, ...]] = []
        others: dict[str, dict[str, tuple[int, Change]]] = {place: {} for place in _UNLOGGED}
        for number, entry in numbered:
            for position, change in enumerate(entry.changes):
                if change.place in _UNLOGGED:
                    others[change.place][change.name] = number, change
                else:
                    logged.append((realm, number, position, *change))
        if logged:
            self._database.append(connection, ledger_changes, logged)
            self._keep_last_values(connection, head)
        configs = [
            {"name": name, "place": made.place, "value": made.new, "number": number}
            for name, (number, made) in others[kinds.CONFIGS].items()
        ]
        self._upsert(connection, ledger_values, configs)
        erased = [
            {"digest": name, "placeholder": made.new, "number": number}
            for name, (number, made) in others[kinds.ERASURES].items()
        ]
        self._upsert(connection, erasures, erased)
        self._audit(connection, list(others[kinds.AUDIT].values()))
        for entry in entries:
            if entry.cause == kinds.START_ENDED and (earlier := int(entry.detail)):
                self._drop_unrecorded(connection, earlier)

    def _keep_last_values(self, connection: Connection, head: int) -> None:
        c = ledger_changes.c
        order = func.row_number().over(
            partition_by=(c.name, c.place), order_by=(c.number.desc(), c.position.desc())
        )
        added = select(c.name, c.realm, c.place, c.new, c.number, order.label("age"))
        latest = added.where(c.realm == self._realm, c.number > head).subquery()
        insert = self._database.insert(ledger_values).from_select(
            ledger_values.c.keys(), select(*latest.c[:-1]).where(latest.c.age == 1)
        )
        connection.execute(_replacing(insert))

    def _audit(self, connection: Connection, changes: Sequence[tuple[int, Change]]) -> None:
        rows = [{**audit_key(made.name), "number": number, "document": made.new} for number, made in changes]
        self._upsert(connection, audit, rows)
        adjusted = [
            row
            for _, made in changes
            if made.new
            for row in adjustment_rows(self._realm, made.name, AuditEntry.model_validate_json(made.new))
        ]
        if adjusted:
            connection.execute(self._database.insert(adjustments).on_conflict_do_nothing(), adjusted)

    def _drop_unrecorded(self, connection: Connection, through: int) -> None:
        """A new starting record has all that Redis has, so what it passed over was removed meanwhile."""
        for table, value in ((ledger_values, ledger_values.c.value), (audit, audit.c.document)):
            connection.execute(self._delete(table).where(table.c.number <= through, value != ""))

    def _upsert(self, connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            statement = _replacing(self._database.insert(table))
            connection.execute(statement, [{"realm": self._realm, **row} for row in rows])

    def _delete(self, table: Table) -> Any:
        return delete(table).filter_by(realm=self._realm)


def _replacing(insert: Any) -> Any:
    key = insert.table.primary_key.columns.keys()
    rest = {column.name: insert.excluded[column.name] for column in insert.table.c if column.name not in key}
    return insert.on_conflict_do_update(index_elements=key, set_=rest)
