"""Ended tickets: a row for each player, of which the first has the ticket as it was submitted."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json
from sqlalchemy import ColumnElement, Connection, delete, select, tuple_, update

from matchmaker.history.database import Database
from matchmaker.history.tables import moment, seconds, tickets
from matchmaker.models.tickets import Ticket, TicketRecord, TicketState

_ROWS_AT_ONCE = 10_000
_KEY = (tickets.c.created_at, tickets.c.id)


class PastTicket(NamedTuple):
    record: TicketRecord
    # The rating, mu and sigma by which each of its players was matched.
    skills: list[tuple[float, float | None, float | None]]


class Tickets:
    def __init__(self, database: Database, realm: str) -> None:
        self._database, self._realm = database, realm
        self._ours = tickets.c.realm == realm

    def put(self, connection: Connection, rows: Sequence[tuple[Any, ...]]) -> None:
        """Each row has the columns after `realm`, with its time in seconds. A ticket is stored once."""
        whole = [(self._realm, moment(at), *row) for at, *row in rows]
        if whole and not self._database.append_if_new(connection, tickets, whole):
            named = [dict(zip(tickets.c.keys(), row)) for row in whole]
            connection.execute(self._database.insert(tickets).on_conflict_do_nothing(), named)

    def page(self, player_id: str, limit: int | None, before: tuple[float, int] | None) -> list[TicketRecord]:
        """Newest first. `before` is a time and an arrival."""
        own = tickets.alias()
        same = [own.c[name] == tickets.c[name] for name in ("realm", "created_at", "id")]
        query = select(tickets).join_from(own, tickets, tickets.c.position == 0).where(*same)
        query = query.where(own.c.player_id == player_id, own.c.realm == self._realm)
        if before is not None:
            at = moment(before[0])
            query = query.where(own.c.created_at <= at, (own.c.created_at < at) | (own.c.arrival < before[1]))
        rows = self._database.rows(query.order_by(own.c.created_at.desc(), own.c.arrival.desc()).limit(limit))
        return [_record(row) for row in rows]

    def place_of(self, player_id: str, ticket_id: str) -> tuple[float, int] | None:
        """For `page`, that of the player's latest ticket with this id."""
        query = select(tickets.c.created_at, tickets.c.arrival).where(self._ours)
        rows = self._database.rows(query.filter_by(player_id=player_id, id=ticket_id))
        return max([(seconds(at), arrival) for at, arrival in rows], default=None)

    def between(self, since: float, until: float) -> Iterator[PastTicket]:
        """Those that came in that time, in order. It reads a page at a time."""
        for span in self._spans(moment(since), moment(until)):
            rows = self._database.rows(select(tickets).where(*span).order_by(*_KEY, tickets.c.position))
            for _, group in groupby(rows, lambda row: (row.created_at, row.id)):
                members = list(group)
                yield PastTicket(_record(members[0]), [(row.rating, row.mu, row.sigma) for row in members])

    def forget(
        self, player_id: str, placeholder: str, edit: Callable[[Any], Any], after: datetime | None
    ) -> tuple[datetime | None, int]:
        """Erase a player from a page of all tickets, since any may name them. `edit` gives a new document.

        Returns where the next page begins, and how many tickets changed.
        """
        end, changed = self._page_end(after), 0
        naming = tickets.c.document.contains(to_json(player_id).decode(), autoescape=True)
        with self._database.writing() as connection:
            for row in connection.execute(select(tickets).where(*self._span(after, end), naming)).all():
                this = (self._ours, tuple_(*_KEY) == (row.created_at, row.id))
                before = from_json(row.document)
                if [player["id"] for player in before["players"]] == [player_id]:
                    connection.execute(delete(tickets).where(*this))
                elif (edited := edit(before)) != before:
                    first = update(tickets).where(*this).filter_by(position=0)
                    connection.execute(first.values(document=to_json(edited).decode()))
                    theirs = update(tickets).where(*this).filter_by(player_id=player_id)
                    connection.execute(theirs.values(player_id=placeholder))
                else:
                    continue
                changed += 1
        return end, changed

    def purge(self, before: float) -> bool:
        """Delete some of those that came before this time, and say whether there are more."""
        end = self._page_end(None)
        has_more = end is not None and seconds(end) < before
        with self._database.writing() as connection:
            connection.execute(delete(tickets).where(*self._span(None, end if has_more else moment(before))))
        return has_more

    def _spans(self, start: datetime, until: datetime) -> Iterator[list[ColumnElement[bool]]]:
        while (end := self._page_end(start)) and seconds(end) < seconds(until):
            yield self._span(start, end)
            start = end
        yield self._span(start, until)

    def _span(self, start: datetime | None, end: datetime | None) -> list[ColumnElement[bool]]:
        at = tickets.c.created_at
        return [self._ours, *([at >= start] if start else []), *([at < end] if end else [])]

    def _page_end(self, start: datetime | None) -> datetime | None:
        """A later time than the page's first, however many tickets share that."""
        at = tickets.c.created_at
        last = select(at).where(*self._span(start, None)).order_by(at).offset(_ROWS_AT_ONCE).limit(1)
        following = select(at).where(self._ours, at > last.scalar_subquery()).order_by(at).limit(1)
        return next((moment(seconds(end)) for (end,) in self._database.rows(following)), None)


def _record(row: Any) -> TicketRecord:
    state = TicketState(
        id=row.id,
        queue=row.queue,
        status=row.status,
        reason=row.reason,
        match_id=row.match_id,
        waited=row.waited,
    )
    return TicketRecord(
        ticket=Ticket.model_validate({"id": row.id, **from_json(row.document)}),
        state=state,
        rating=row.ticket_rating,
        created_at=seconds(row.created_at),
        arrival=row.arrival,
        requeues=row.requeues,
    )
