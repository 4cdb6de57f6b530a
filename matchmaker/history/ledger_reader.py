"""What a restore asks of a realm's ledger. Each answer is bounded."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Select, Table, func, select, tuple_

from matchmaker.history import entries as kinds
from matchmaker.history.database import Database
from matchmaker.history.entries import Head, Position, Value
from matchmaker.history.tables import audit, erasures, ledger, ledger_values, moment, seconds

_NAMES_PER_QUERY = 5_000


class LedgerReader:
    def __init__(self, database: Database, realm: str) -> None:
        self._database, self._realm = database, realm

    def head(self) -> Head:
        for last in self._database.rows(last_entry(self._realm)):
            lineage = self.values(["lineage"]).get((kinds.META, "lineage"), "")
            return Head(Position(last.number, last.mark), _ms(last.at), lineage)
        return Head()

    def first_from(self, number: int) -> Head:
        """That entry or, if retention has removed it, the oldest."""
        query = self._select(ledger).where(ledger.c.number >= number).order_by(ledger.c.number).limit(1)
        found = [Head(Position(row.number, row.mark), _ms(row.at)) for row in self._database.rows(query)]
        return found[0] if found else Head()

    def made_at(self, times_ms: Collection[int]) -> list[tuple[int, int, str, str | None]]:
        """The mark, time, cause and match of the entries of these moments."""
        query = self._select(ledger).where(ledger.c.at.in_([moment(at / 1000) for at in times_ms]))
        return [(row.mark, _ms(row.at), row.cause, row.match_id) for row in self._database.rows(query)]

    def latest_matches(self, after: int, ended_from: float, limit: int) -> list[str]:
        """The ids of the last matches that the entries after this one stored."""
        c = ledger.c
        query = select(c.match_id).filter_by(realm=self._realm).order_by(c.at.desc()).limit(limit)
        rows = self._database.rows(
            query.where(c.number > after, c.at >= moment(ended_from), c.match_id != "")
        )
        return [match_id for (match_id,) in rows]

    def values(self, names: Sequence[str]) -> dict[tuple[str, str], str]:
        """By place and name, the last values that have one of these names."""
        found = {}
        for start in range(0, len(names), _NAMES_PER_QUERY):
            named = ledger_values.c.name.in_(names[start : start + _NAMES_PER_QUERY])
            for row in self._database.rows(self._select(ledger_values).where(named)):
                found[row.place, row.name] = row.value
        return found

    def values_after(self, number: int, about: int) -> list[Value]:
        """The last values that the next entries left. An entry's values all come together."""
        c = ledger_values.c
        later = select(c.number, c.place, c.name, c.value).where(c.realm == self._realm, c.number > number)
        rows = self._database.rows(later.order_by(c.number).limit(about))
        if len(rows) == about:
            last = rows[-1][0]
            rows = [row for row in rows if row[0] != last] or self._database.rows(
                later.where(c.number == last)
            )
        return list(map(Value._make, rows))

    def audit_after(self, number: int, entry_id: str, limit: int) -> list[tuple[str, str]]:
        """Ids and texts of the trail's entries after `entry_id` that later entries of the ledger stored."""
        key = audit.c.id_ms, audit.c.id_sequence
        later = audit.c.number > number, tuple_(*key) > tuple(audit_key(entry_id).values())
        rows = self._database.rows(self._select(audit).where(*later).order_by(*key).limit(limit))
        return [(audit_id(row), row.document) for row in rows]

    def erasures_after(self, number: int) -> dict[str, str]:
        """By the digest of each player's id, their placeholder."""
        rows = self._database.rows(self._select(erasures).where(erasures.c.number > number))
        return {row.digest: row.placeholder for row in rows}

    def count_after(self, number: int) -> dict[str, int]:
        """How many ratings, audit entries and erasures the entries after this one have changed."""
        conditions = {
            "ratings": (ledger_values, ledger_values.c.place.startswith(kinds.BOARD)),
            "offences": (ledger_values, ledger_values.c.place.startswith(f"{kinds.NOTES}offences")),
            "audit_entries": (audit, audit.c.document != ""),
            "erasures": (erasures, erasures.c.placeholder != ""),
        }
        counts = {}
        for name, (table, condition) in conditions.items():
            query = select(func.count()).where(
                table.c.realm == self._realm, table.c.number > number, condition
            )
            counts[name] = sum(count for (count,) in self._database.rows(query))
        return counts

    def _select(self, table: Table) -> Select[Any]:
        return select(table).filter_by(realm=self._realm)


def last_entry(realm: str) -> Select[Any]:
    return select(ledger).filter_by(realm=realm).order_by(ledger.c.number.desc()).limit(1)


def audit_key(entry_id: str) -> dict[str, int]:
    return dict(zip(("id_ms", "id_sequence"), map(int, entry_id.split("-"))))


def audit_id(row: Any) -> str:
    return f"{row.id_ms}-{row.id_sequence}"


def _ms(stored: Any) -> int:
    return round(seconds(stored) * 1000)
