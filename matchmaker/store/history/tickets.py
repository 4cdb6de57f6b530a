"""Ended tickets as the history takes them."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_core import to_json

from matchmaker.models.tickets import FINAL_TICKET_STATUSES
from matchmaker.store.format.records import StoredTicket

_log = logging.getLogger("matchmaker.history")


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
    at, order = created_ms / 1000, (int(stored.seq, 16), int(stored.rating))
    for position, (name, skill) in enumerate(zip(names, (stored.skills or stored.rating).split(";"))):
        rating, mu, sigma = [float(part) if part else None for part in f"{skill},,".split(",")[:3]]
        yield at, ticket_id, position, name, rating, mu, sigma, *end, *order, None if position else document
