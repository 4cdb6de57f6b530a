"""A live match: the start of play, leavers, knock-outs, disconnects, forfeits and flags."""

import hmac
import math
from collections.abc import Sequence
from typing import Any

from matchmaker.config.durations import ms
from matchmaker.errors import Conflict, Invalid, shorten
from matchmaker.lifecycle import offences
from matchmaker.lifecycle.closing import close
from matchmaker.lifecycle.ending import finish
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.turnover import forget_early_leavers
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.matches import Match, Result, Seat, Team

MAX_FLAGS = 500


def begin_play(work: UnitOfWork, record: MatchRecord) -> None:
    if record.match.started_at is None:
        record.require("begin play", "ready")
        record.match.started_at = work.now_ms / 1000
        work.tell(record, "started")
        _end_if_deserted(work, record, work.now_ms)


def leave(work: UnitOfWork, record: MatchRecord, player_id: str) -> None:
    seat = record.seat(player_id)
    # Leaving a match that is over is no early quit.
    if not seat.out and not record.match.final:
        record.require("leave it", "ready")
        _go(work, record, [seat], "left", work.now_ms)


def eliminate(work: UnitOfWork, record: MatchRecord, player_id: str) -> None:
    seat = record.seat(player_id)
    if not seat.out and not record.match.final:
        record.require("eliminate a player", "ready")
        # Nobody is knocked out of a game that has not begun.
        begin_play(work, record)
        if not record.match.final:
            _go(work, record, [seat], "eliminated", work.now_ms)


def grace_ran_out(work: UnitOfWork, record: MatchRecord, seats: Sequence[Seat], at_ms: int) -> None:
    _go(work, record, seats, "reconnect_grace", at_ms)


def disconnect(work: UnitOfWork, record: MatchRecord, player_id: str, nonce: str) -> tuple[str, int]:
    """The token's one-time part and its deadline. A repeat gets the same, and no more time."""
    seat = record.seat(player_id)
    record.require("disconnect from it", "ready")
    if seat.out:
        raise Conflict(f"player {shorten(player_id)} has left match {record.match.id} for good")
    if seat.reconnect_by is None:
        seat.state = "disconnected"
        seat.reconnect_by = (work.now_ms + ms(work.queue(record).reconnect_grace)) / 1000
        record.books.nonces[player_id] = nonce
        work.tell(record, "player_disconnected", player_id, reconnect_by=seat.reconnect_by)
    return record.books.nonces[player_id], ms(seat.reconnect_by)


def reconnect(work: UnitOfWork, record: MatchRecord, player_id: str, nonce: str, until_ms: int) -> None:
    seat = record.seat(player_id)
    if until_ms <= work.now_ms:
        raise Conflict("the reconnect token has expired with its grace period")
    record.require("reconnect to it", "ready")
    if not hmac.compare_digest(record.books.nonces.get(player_id, ""), nonce):
        raise Conflict(
            "the reconnect token has been used, or its player has left; each disconnect gives a new one"
        )
    del record.books.nonces[player_id]
    seat.state, seat.reconnect_by = "present", None
    work.tell(record, "player_reconnected", player_id)
    _end_if_deserted(work, record, work.now_ms)


def flag(work: UnitOfWork, record: MatchRecord, player_id: str, kind: str, detail: dict[str, Any]) -> None:
    record.seat(player_id)
    if sum(entry.type == "flagged" for entry in record.match.timeline) >= MAX_FLAGS:
        raise Invalid(f"match {record.match.id} has its limit of {MAX_FLAGS} flags; send summaries")
    work.tell(record, "flagged", player_id, kind=kind, evidence=detail)


def _go(work: UnitOfWork, record: MatchRecord, seats: Sequence[Seat], reason: str, at_ms: int) -> None:
    """The seats' players are gone for good: for `reason`, unless there is nothing left for them to play."""
    knocked_out = reason == "eliminated" or _is_decided(record)
    if not knocked_out:
        offences.went(work, record, seats, at_ms, by_choice=reason == "left")
    for seat in seats:
        seat.state, seat.reconnect_by = "eliminated" if knocked_out else "left", None
        record.books.nonces.pop(seat.id, None)
        record.books.departures[seat.id] = at_ms
        if knocked_out:
            work.tell(record, "player_eliminated", seat.id)
        else:
            work.tell(record, "player_left", seat.id, reason=reason)
    forget_early_leavers(work, record)
    _end_if_deserted(work, record, at_ms)


def _standing(match: Match) -> list[Team]:
    return [team for team in match.teams if not all(seat.out for seat in team.players)]


def _is_decided(record: MatchRecord) -> bool:
    """Whether a knock-out has ended the contest. Only the game server's report is then still to come."""
    match, went_at = record.match, record.books.departures
    standing = _standing(match)
    if len(standing) > (len(match.teams) > 1):
        return False
    beaten = [seat for team in match.teams if team not in standing for seat in team.players]
    last_ms = max(went_at.get(seat.id, 0) for seat in beaten)
    return any(seat.state == "eliminated" and went_at.get(seat.id) == last_ms for seat in beaten)


def _is_present(team: Team) -> bool:
    """Bots are present even on a server that has crashed, so they count only in a team of their own."""
    return any(seat.state == "present" for seat in [s for s in team.players if not s.bot] or team.players)


def _end_if_deserted(work: UnitOfWork, record: MatchRecord, at_ms: int) -> None:
    match = record.match
    deserted = all(seat.out for seat in match.seats if not seat.bot)
    if match.started_at is None:
        if deserted:
            close(work, record, "cancelled", "abandoned", at_ms)
        return
    if _is_decided(record):
        return
    standing = _standing(match)
    # If the last team is cut off as well, the server may have failed. It wins when one of it returns.
    if len(standing) == 1 < len(match.teams) and _is_present(standing[0]):
        # A team is out when its last member goes, and ranks above those that went before it.
        went_at = record.books.departures
        out_at = [max(went_at.get(seat.id, math.inf) for seat in team.players) for team in match.teams]
        order = sorted(set(out_at), reverse=True)
        finish(work, record, Result(ranks=[order.index(at) + 1 for at in out_at]), "forfeit", at_ms)
    elif deserted and not (standing and any(seat.state == "eliminated" for seat in match.seats)):
        close(work, record, "void", "abandoned", at_ms)
