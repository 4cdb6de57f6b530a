"""Ended tickets: on their way to the history, and read back from it."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_core import to_json

from matchmaker.errors import Invalid, NotFound, shorten
from matchmaker.history.entries import moment
from matchmaker.models.fields import ID, checked
from matchmaker.models.tickets import FINAL_TICKET_STATUSES, TicketRecord
from matchmaker.store.format.records import StoredTicket
from matchmaker.store.history.access import ask, required
from matchmaker.store.history.moments import Moment, seconds_of
from matchmaker.store.paging import page
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

_log = logging.getLogger("matchmaker.history")


def ticket_history(
    realm: Realm, player_id: str, limit: int = 20, before: Moment | None = None
) -> Op[list[TicketRecord]]:
    """A player's ended tickets, newest first. `before` is the id of the last one of a page, or a time."""
    checked(ID, player_id, "player_id")
    page(limit)
    tickets, place = required(realm).tickets, None
    if isinstance(before, str):
        place = yield from ask(realm, tickets.place_of, player_id, checked(ID, before, "before"))
    if before is not None and place is None:
        try:
            place = seconds_of(before, "before") or 0, 0
        except Invalid:
            if not isinstance(before, str):
                raise
            raise NotFound(
                f"before: the history has no ticket {shorten(before)} of theirs; give one from a page, or a"
                " time such as 2026-03-01T18:00:00Z"
            ) from None
    return (yield from ask(realm, tickets.page, player_id, limit, place))


def ticket_rows(records: Mapping[str, str]) -> list[tuple[Any, ...]]:
    """For `Tickets.put`."""
    rows: list[tuple[Any, ...]] = []
    for ticket_id, record in records.items():
        try:
            rows += list(_rows(ticket_id, StoredTicket.parse(record)))
        except Exception:  # One damaged record must not hold up the others.
            _log.exception("ticket %r cannot be read, and is left out of the history", ticket_id)
    return rows


def _rows(ticket_id: str, stored: StoredTicket) -> Iterator[tuple[Any, ...]]:
    # A cancel that came before its ticket has no players.
    if stored.status not in FINAL_TICKET_STATUSES or not (names := stored.player_ids):
        return
    content, queue, created_ms = stored.content(), stored.queue, int(stored.created)
    players = [{"id": name, **own} for name, own in zip(names, content["players"])]
    document = to_json({"queue": queue, **content, "players": players}).decode()
    waited = max(int(stored.ended or created_ms) - created_ms, 0) / 1000
    end = (
        queue,
        stored.status,
        stored.reason or None,
        stored.match or None,
        waited,
        int(stored.requeues or 0),
    )
    at, order = moment(created_ms / 1000), (int(stored.seq, 16), int(stored.rating))
    for position, (name, skill) in enumerate(zip(names, (stored.skills or stored.rating).split(";"))):
        rating, mu, sigma = [*map(float, skill.split(",")[:3]), None, None][:3]
        yield at, ticket_id, position, name, rating, mu, sigma, *end, *order, None if position else document
