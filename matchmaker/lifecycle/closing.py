"""The one way in which a match becomes final."""

from typing import Any

from matchmaker.lifecycle.backoff import pause_ms
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.matches import Match, MatchStatus

# Keeps a match that no server takes from being made again in a tight loop. It grows with a ticket's requeues.
_FIRST_REQUEUE_PAUSE_MS = 1_000


def close(
    work: UnitOfWork,
    record: MatchRecord,
    status: MatchStatus,
    reason: str | None,
    at_ms: int | None = None,
    *,
    pause: bool = True,
    **data: Any,
) -> None:
    """End the match at `at_ms`, or now. Tickets that it still holds wait again at their original age.

    Those of a match that was placing sit out a short pause first, unless `pause` is false.
    """
    match, books = record.match, record.books
    backfills = work.load_matches([*books.reserved, *books.backfills])
    was = match.status
    match.status, match.reason = status, reason
    match.ended_at = (work.now_ms if at_ms is None else at_ms) / 1000
    match.backfill_open = False
    books.nonces, books.tickets, books.attempt_until = {}, {}, None
    work.touch(record)
    work.emit(record, status, **({"reason": reason} if reason else {}), **data)

    if _leaves_a_server(work, record, was):
        books.abort_at = work.now_ms
    if was in ("proposed", "placing"):
        rest = str(pause_ms(_FIRST_REQUEUE_PAUSE_MS, 0, match.id)) if was == "placing" and pause else ""
        work.moves.append((match.id, match.ticket_ids, "waiting", f"{rest} {_setback(match)}"))
        _release_seats(work, record)
    for backfill in backfills:
        if backfill and not backfill.match.final:
            close(
                work,
                backfill,
                status if backfill.match.status == "ready" else "cancelled",
                "parent_ended",
                at_ms,
            )


def _setback(match: Match) -> str:
    """Why its tickets wait again, in one word, for `explain`. A failure's own reason may be any text."""
    if match.status == "failed":
        return "no_server"
    return next((one for one in ("declined", "accept_timeout") if one == match.reason), "called_off")


def _leaves_a_server(work: UnitOfWork, record: MatchRecord, was: MatchStatus) -> bool:
    """Whether a server may be running for a match that has just ended, and must be told."""
    match = record.match
    if was == "placing":
        return record.books.attempts > 0
    # Only a server's own report ends a match with no reason. A backfill's server is its parent's.
    unreported = was == "ready" and match.reason is not None and not match.backfill_of
    return unreported and work.delivery.abort_unreported and match.assignment is not None


def _release_seats(work: UnitOfWork, record: MatchRecord) -> None:
    if record.match.backfill_of:
        (parent,) = work.load_matches([record.match.backfill_of])
        if parent and parent.books.reserved.pop(record.match.id, None):
            for ticket_id in record.match.ticket_ids:
                parent.books.tickets.pop(ticket_id, None)
            work.touch(parent)
