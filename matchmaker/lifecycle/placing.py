"""Attempts to get a match onto a game server, and the abort that follows failure."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from matchmaker.config.durations import ms
from matchmaker.lifecycle.backoff import pause_ms
from matchmaker.lifecycle.closing import close
from matchmaker.lifecycle.gates import WORKERS_GATE, Gate, gates_of
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.matches import Match

_FIRST_RETRY_MS = 250
# A claim may never become a call, as while replicas are down, so only refusals count against `attempts`.
_MOST_ABORT_CLAIMS = 100


@dataclass(frozen=True, slots=True)
class Attempt:
    """The right to call the game server once. `number` tells this attempt from a later one."""

    action: Literal["start", "abort"]
    match: Match
    number: int


@dataclass(frozen=True, slots=True)
class Outlook:
    """What a dispatcher knows beyond one match: the gates, and the time that a start needs."""

    gates: Mapping[str, Gate] = field(default_factory=dict)
    needed_ms: int = 0


def give_up_at(work: UnitOfWork, record: MatchRecord) -> int:
    return (record.books.placing_since or ms(record.match.created_at)) + ms(work.delivery.place_within)


def dispatch_at(record: MatchRecord) -> int | None:
    """When a dispatcher should next look at the match."""
    books = record.books
    if record.match.status == "placing":
        return books.attempt_until or books.retry_at or books.placing_since or ms(record.match.created_at)
    return books.abort_at


def begin_attempt(work: UnitOfWork, record: MatchRecord, outlook: Outlook) -> Attempt | None:
    """None if no call is due, as for a job that was delivered twice or too late."""
    books, due_ms = record.books, dispatch_at(record)
    if due_ms is None or due_ms > work.now_ms:
        return None
    (parent,) = work.load_matches([record.match.backfill_of]) if record.match.backfill_of else (None,)
    until_ms = work.now_ms + ms(work.delivery.attempt_timeout)
    work.touch(record)
    if record.match.status == "placing":
        if _put_off(work, record, outlook):
            return None
        if not books.attempts:
            _make_time(work, record, outlook, until_ms)
        books.attempts, books.attempt_until = books.attempts + 1, until_ms
        # A backfill says which server its newcomers are for.
        where = {"assignment": parent.match.assignment} if parent else None
        return Attempt("start", record.match.model_copy(update=where), books.attempts)
    books.aborts += 1
    books.abort_at = until_ms if books.aborts < _MOST_ABORT_CLAIMS else None
    return Attempt("abort", record.match, until_ms)


def _make_time(work: UnitOfWork, record: MatchRecord, outlook: Outlook, until_ms: int) -> None:
    """Keep `place_within` from cutting a first call short, where it would do so to one call after another."""
    give_up_ms = give_up_at(work, record)
    at_risk = WORKERS_GATE in outlook.gates or work.now_ms + outlook.needed_ms > give_up_ms
    if at_risk and until_ms > give_up_ms:
        record.books.placing_since = until_ms - ms(work.delivery.place_within)


def _put_off(work: UnitOfWork, record: MatchRecord, outlook: Outlook) -> bool:
    """Postpone or give up a start that would waste a call, and say whether it did."""
    match = record.match
    if match.backfill_of or not outlook.gates:
        return False
    of_region, own = gates_of(work.queue(record), match)
    gate = outlook.gates.get(own) or outlook.gates.get(of_region)
    if gate is None or not gate.is_closed(work.now_ms):
        return False
    shed = not record.books.attempts and ms(match.created_at) < (gate.shed_before or 0) <= work.now_ms
    if shed or gate.quiet_until >= give_up_at(work, record):
        _give_up(work, record, "no_game_servers", pause=False)
    elif gate.quiet_until > work.now_ms:
        record.books.retry_at = gate.quiet_until
    else:
        return False
    return True


def attempt_refused(work: UnitOfWork, record: MatchRecord, number: int, reason: str, quiet_ms: int) -> None:
    """`quiet_ms` is how long the game server asked to be left alone."""
    books = record.books
    if record.match.status != "placing":
        return
    work.touch(record)
    work.placed(record, "failed", quiet_ms)
    if books.attempts != number or books.attempt_until is None:
        return
    books.retry_at = work.now_ms + quiet_ms + pause_ms(_FIRST_RETRY_MS, number - 1, record.match.id)
    _attempt_failed(work, record, reason)
    if quiet_ms and not record.match.final and books.retry_at >= give_up_at(work, record):
        fail(work, record, reason)


def attempt_timed_out(work: UnitOfWork, record: MatchRecord) -> None:
    """Not held against the fleet, since a server that answered `PENDING` may only be taking its time."""
    record.books.retry_at = work.now_ms
    _attempt_failed(work, record, "attempt_timeout")


def _attempt_failed(work: UnitOfWork, record: MatchRecord, reason: str) -> None:
    record.books.attempt_until = None
    work.tell(record, "attempt_failed", attempt=record.books.attempts, reason=reason)
    if record.books.attempts >= work.delivery.attempts:
        fail(work, record, reason)


def aborted(work: UnitOfWork, record: MatchRecord, number: int) -> None:
    # A late success during the call has set another time, and is owed an abort of its own.
    if record.books.abort_at == number:
        record.books.abort_at = None
    work.note(record, "aborted")


def abort_failed(work: UnitOfWork, record: MatchRecord, number: int, quiet_ms: int) -> None:
    """Unless that was the last try, the abort comes due again at its attempt's deadline."""
    books = record.books
    if books.abort_at == number:
        books.aborts_refused += 1
        last = books.aborts_refused >= work.delivery.attempts
        books.abort_at = None if last else max(number, work.now_ms + quiet_ms)
        work.touch(record)


def fail(work: UnitOfWork, record: MatchRecord, reason: str) -> None:
    if record.match.status != "failed":
        record.require("fail its placement", "placing")
        work.placed(record, "failed")
        _give_up(work, record, reason, pause=True)


def ran_out_of_time(work: UnitOfWork, record: MatchRecord) -> None:
    work.placed(record, "lapsed")
    _give_up(work, record, "place_within", pause=record.books.attempts > 0)


def _give_up(work: UnitOfWork, record: MatchRecord, reason: str, *, pause: bool) -> None:
    work.counts.append(f"{record.match.queue} placement_failures")
    close(work, record, "failed", reason, pause=pause)
