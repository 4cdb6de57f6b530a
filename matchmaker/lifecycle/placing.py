"""Attempts to get a match onto a game server, and the abort that follows failure."""

from dataclasses import dataclass
from typing import Literal

from matchmaker.config.durations import ms
from matchmaker.lifecycle.closing import close
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.scene import Scene
from matchmaker.models.matches import Match

# Doubles with each failed attempt.
_RETRY_MS = 250
_LONGEST_RETRY_MS = 2_000
# A claim may never become a call, as while replicas are down, so only refusals count against `attempts`.
_MOST_ABORT_CLAIMS = 100


@dataclass(frozen=True, slots=True)
class Attempt:
    """The right to call the game server once. `number` tells this attempt from a later one."""

    action: Literal["start", "abort"]
    match: Match
    number: int


def dispatch_at(record: MatchRecord) -> int | None:
    """When a dispatcher should next look at the match."""
    ledger = record.ledger
    if record.match.status == "placing":
        return ledger.attempt_until or ledger.retry_at or ms(record.match.created_at)
    return ledger.abort_at


def begin_attempt(scene: Scene, record: MatchRecord) -> Attempt | None:
    """None if no call is due, as for a job that was delivered twice or too late."""
    ledger, due_ms = record.ledger, dispatch_at(record)
    if due_ms is None or due_ms > scene.now_ms:
        return None
    until_ms = scene.now_ms + ms(scene.delivery.attempt_timeout)
    scene.touch(record)
    if record.match.status == "placing":
        ledger.attempts, ledger.attempt_until = ledger.attempts + 1, until_ms
        return Attempt("start", record.match, ledger.attempts)
    ledger.aborts += 1
    ledger.abort_at = until_ms if ledger.aborts < _MOST_ABORT_CLAIMS else None
    return Attempt("abort", record.match, until_ms)


def attempt_failed(scene: Scene, record: MatchRecord, number: int, reason: str) -> None:
    ledger = record.ledger
    if record.match.status != "placing" or ledger.attempts != number or ledger.attempt_until is None:
        return
    timed_out = ledger.attempt_until <= scene.now_ms
    ledger.attempt_until = None
    ledger.retry_at = scene.now_ms + (0 if timed_out else min(_RETRY_MS << (number - 1), _LONGEST_RETRY_MS))
    scene.tell(record, "attempt_failed", attempt=number, reason=reason)
    if number >= scene.delivery.attempts:
        fail(scene, record, reason)


def aborted(scene: Scene, record: MatchRecord, number: int) -> None:
    # A late success during the call has set another time, and is owed an abort of its own.
    if record.ledger.abort_at == number:
        record.ledger.abort_at = None
    scene.note(record, "aborted")


def abort_failed(scene: Scene, record: MatchRecord, number: int) -> None:
    """Unless that was the last try, the abort comes due again at its attempt's deadline."""
    ledger = record.ledger
    if ledger.abort_at == number:
        ledger.aborts_refused += 1
        if ledger.aborts_refused >= scene.delivery.attempts:
            ledger.abort_at = None
        scene.touch(record)


def fail(scene: Scene, record: MatchRecord, reason: str) -> None:
    if record.match.status != "failed":
        record.require("fail its placement", "placing")
        scene.counts.append(f"{record.match.queue} placement_failures")
        close(scene, record, "failed", reason)
