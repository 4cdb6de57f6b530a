"""Who is to blame for a spoiled match. `include/offences.lua` keeps the count, and sets the lock-out."""

from collections.abc import Iterable, Sequence
from typing import Literal

from matchmaker.config.durations import ms
from matchmaker.config.penalties import PenaltyConfig
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.matches import Seat
from matchmaker.rating.lineups import absentees, let_down


def declined(work: UnitOfWork, record: MatchRecord, player_id: str) -> None:
    _blame(work, record, "decline", [record.seat(player_id)], work.now_ms)


def cancelled(work: UnitOfWork, record: MatchRecord, ticket_id: str) -> None:
    """A cancel does not say which member of a party wanted it. Those who have yet to accept are to blame."""
    party = [seat for seat in record.match.seats if seat.ticket_id == ticket_id]
    _blame(work, record, "decline", _silent(record, party) or party, work.now_ms)


def stayed_silent(work: UnitOfWork, record: MatchRecord, at_ms: int) -> None:
    _blame(work, record, "decline", _silent(record, record.match.seats), at_ms, ms(record.match.created_at))


def went(
    work: UnitOfWork, record: MatchRecord, seats: Sequence[Seat], at_ms: int, *, by_choice: bool
) -> None:
    """They are about to count as gone: they have left, or their grace has run out."""
    queue, grace_ms = work.queue(record), ms(work.queue(record).reconnect_grace)
    for seat in _answerable(record, seats):
        cut_off_ms = None if seat.reconnect_by is None else ms(seat.reconnect_by) - grace_ms
        if cut_off_ms is not None and not by_choice and not _server_lived(record, cut_off_ms):
            continue
        if _was_let_down(record, seat, at_ms if cut_off_ms is None else cut_off_ms - 1):
            continue
        if queue.quit_penalty:
            work.penalties[seat.id] = at_ms + ms(queue.quit_penalty)
        _blame(work, record, "leave", [seat], at_ms, 0 if by_choice else at_ms - grace_ms)


def _server_lived(record: MatchRecord, since_ms: int) -> bool:
    """Whether another player shows that the server was still running after that time."""
    never_returned = _never_returned(record)
    return any(
        seat.state == "present"
        or (record.books.departures.get(seat.id, -1) >= since_ms and seat.id not in never_returned)
        for seat in record.match.seats
        if not seat.bot
    )


def _was_let_down(record: MatchRecord, seat: Seat, by_ms: int) -> bool:
    """Whether others had spoiled the match by that time: some never came, or all of them had left."""
    match, went_at = record.match, record.books.departures
    others = [other for other in match.seats if other is not seat and not other.bot]
    gone = {other.id for other in others if other.state == "left" and went_at.get(other.id, 0) <= by_ms}
    if not gone:
        return False
    if len(gone) == len(others):
        return True
    absent = gone if match.started_at is None else gone & absentees(match)
    came = [[other for other in team.players if other.id not in absent] for team in match.teams]
    return any(spared and seat in team.players for team, spared in zip(match.teams, let_down(match, came)))


def excuse(work: UnitOfWork, record: MatchRecord) -> None:
    """The server has owned up to a failure, so those who could not return are not to blame after all."""
    for player_id in _never_returned(record):
        if work.queue(record).quit_penalty:
            work.penalties[player_id] = work.now_ms
        if rules := work.config.penalties_in(record.match.queue):
            work.offences.append({"player": player_id, **_where(work, record, rules)})


def _where(work: UnitOfWork, record: MatchRecord, rules: PenaltyConfig) -> dict[str, object]:
    own = {"queue": record.match.queue} if work.queue(record).penalties else {}
    return {"match": record.match.id, "forgive_ms": ms(rules.forgive_after), **own}


def _never_returned(record: MatchRecord) -> list[str]:
    return [
        entry.player_id
        for entry in record.match.timeline
        if entry.type == "player_left" and entry.player_id and entry.detail["reason"] == "reconnect_grace"
    ]


def _silent(record: MatchRecord, seats: Iterable[Seat]) -> list[Seat]:
    return [seat for seat in seats if seat.id not in record.match.accepted]


def _answerable(record: MatchRecord, seats: Iterable[Seat]) -> list[Seat]:
    return [] if record.match.private else [seat for seat in seats if not seat.bot]


def _blame(
    work: UnitOfWork,
    record: MatchRecord,
    kind: Literal["decline", "leave"],
    seats: Iterable[Seat],
    at_ms: int,
    since_ms: int = 0,
) -> None:
    """`since_ms` is when the time to answer began, for an offence that is a missed deadline."""
    rules = work.config.penalties_in(record.match.queue)
    if rules and (steps := getattr(rules, kind)):
        offence = {
            "kind": kind,
            "at_ms": at_ms,
            "since_ms": since_ms,
            "steps_ms": [ms(step) for step in steps],
            **_where(work, record, rules),
        }
        work.offences += [{"player": seat.id, **offence} for seat in _answerable(record, seats)]
