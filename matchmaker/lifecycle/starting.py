"""From a proposal to a match that is ready: the ready-check, then the assignment."""

from typing import Any

from matchmaker.errors import Conflict, NotFound, shorten
from matchmaker.lifecycle import offences
from matchmaker.lifecycle.backfill import take_seats
from matchmaker.lifecycle.closing import close
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.assignments import PER_PLAYER, inherited, only_adds
from matchmaker.models.matches import Match


def kind(match: Match) -> str:
    """The population under which statistics count the match."""
    return "backfill" if match.backfill_of else "bot" if match.bots else "human"


def confirm_accepted(work: UnitOfWork, record: MatchRecord, ticket_id: str, player_id: str) -> None:
    """Says why a yes did not count, if it did not. `accept.lua` is what records one."""
    match = record.match
    _check_seat(record, ticket_id, player_id)
    if match.status == "cancelled" or player_id not in match.accepted:
        record.require("accept it", "proposed")
        raise Conflict(f"the ready-check of match {match.id} is over")


def go_on_if_all_accepted(work: UnitOfWork, record: MatchRecord) -> None:
    match = record.match
    if match.status != "proposed" or len(match.accepted) < len(match.player_ids):
        return
    if work.config.delivery is None:
        become_ready(work, record)
        return
    match.status, record.books.placing_since = "placing", work.now_ms
    work.moves.append((match.id, match.ticket_ids, "placing", ""))
    work.announce(record)


def decline(work: UnitOfWork, record: MatchRecord, ticket_id: str, player_id: str) -> None:
    _check_seat(record, ticket_id, player_id)
    if record.match.status != "cancelled":
        record.require("decline it", "proposed")
        work.note(record, "declined", player_id)
        offences.declined(work, record, player_id)
        withdraw(work, record, ticket_id, "declined")


def withdraw(work: UnitOfWork, record: MatchRecord, ticket_id: str, reason: str, blame: bool = False) -> None:
    if record.match.status == "proposed":
        if blame:
            offences.cancelled(work, record, ticket_id)
        work.moves.append((record.match.id, [ticket_id], "cancelled", reason))
        close(work, record, "cancelled", "declined")


def ready_check_lapsed(work: UnitOfWork, record: MatchRecord, at_ms: int) -> None:
    match = record.match
    silent = {seat.ticket_id: None for seat in match.seats if seat.id not in match.accepted}
    work.moves.append(
        (match.id, [ticket_id for ticket_id in silent if ticket_id], "cancelled", "accept_timeout")
    )
    offences.stayed_silent(work, record, at_ms)
    close(work, record, "cancelled", "accept_timeout", at_ms)


def assign(work: UnitOfWork, record: MatchRecord, assignment: dict[str, Any]) -> None:
    match = record.match
    if match.backfill_of and assignment.keys() <= {PER_PLAYER}:
        # The newcomers play on the parent's server, unless the answer names another.
        (parent,) = work.load_matches([match.backfill_of])
        assignment = (
            inherited(parent.match.assignment if parent else None, match.player_ids, assignment) or {}
        )
    if match.assignment == assignment:
        return
    if match.assignment is not None and not (match.backfill_of and only_adds(match.assignment, assignment)):
        raise Conflict(f"match {match.id} already has another assignment, which stands")
    if match.final and work.config.delivery:
        # A server was started for a match that is over.
        record.books.abort_at, record.books.aborts, record.books.aborts_refused = work.now_ms, 0, 0
        work.note(record, "assigned_late")
    record.require("assign it", "placing", "ready")
    backfills = work.load_matches(record.books.backfills)
    match.assignment = assignment
    if match.status == "placing":
        work.placed(record, "started")
        become_ready(work, record)
    else:
        work.note(record, "assigned")
        work.emit(record, "assigned", assignment=assignment, ticket_ids=match.ticket_ids)
    # A backfilled ticket finds its assignment in its own match.
    for backfill in backfills:
        if backfill and (own := backfill.match.assignment or {}).keys() <= {PER_PLAYER}:
            backfill.match.assignment = inherited(assignment, backfill.match.player_ids, own)
            work.touch(backfill)


def become_ready(work: UnitOfWork, record: MatchRecord) -> None:
    match = record.match
    match.status, record.books.attempt_until = "ready", None
    work.moves.append((match.id, match.ticket_ids, "matched", kind(match)))
    work.remember(record)
    if match.backfill_of:
        parent = work.record(match.backfill_of)
        take_seats(work, parent, match)
        if match.assignment is None:
            match.assignment = inherited(parent.match.assignment, match.player_ids)
    work.announce(record)


def _check_seat(record: MatchRecord, ticket_id: str, player_id: str) -> None:
    if not any(seat.id == player_id and seat.ticket_id == ticket_id for seat in record.match.seats):
        raise NotFound(f"player {shorten(player_id)} is not on ticket {shorten(ticket_id)}")
