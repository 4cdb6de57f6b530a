"""What a dispatcher does with the matches that are due for the game server."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from matchmaker.config.durations import ms
from matchmaker.config.realm import DeliveryConfig
from matchmaker.errors import MatchmakerError
from matchmaker.lifecycle import placing, starting
from matchmaker.lifecycle.gates import live_gates
from matchmaker.lifecycle.placing import Attempt, Outlook
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.fields import MAX_TEXT_LENGTH
from matchmaker.store.matches.amending import Step, on_match, perform_all
from matchmaker.store.matches.operations import checked_assignment
from matchmaker.store.matches.snapshots import ABORT_OFFSET_MS, Snapshot
from matchmaker.store.realm import Realm, Settings
from matchmaker.store.redis.requests import Op, pairs

# A start needs its usual time, and a margin for a slower call.
_CALL_MARGIN = 1.5
# A match past this share of `place_within` may lapse before its call begins, so newer ones go first.
_VIABLE_SHARE = 0.8
_LONGEST_QUEUE_SECONDS = 10
_LATE_SECONDS = 0.5
_SOONEST_AGAIN_SECONDS, _LATEST_AGAIN_SECONDS = 0.025, 1
# Matches that are under way when [delivery] is removed are still owed their calls.
_WITHOUT_DELIVERY = DeliveryConfig(mode="direct")


@dataclass(frozen=True, slots=True)
class Pace:
    """How one dispatcher is doing: its free calls, its recent starts a second, and how long one takes."""

    name: str
    free: int
    rate: float
    call_seconds: float
    # The most aborts that it can take, and how many of them go before the starts.
    aborts_most: int
    aborts_first: int


@dataclass(frozen=True, slots=True)
class Answer:
    """How a call to the game server ended: with an `error`, or for a start, with the `assignment`."""

    attempt: Attempt
    assignment: Any = None
    error: str | None = None
    retry_after: float = 0


@dataclass(frozen=True, slots=True)
class Turn:
    """`outcomes` are the answers'. Matches that were due are begun as `attempts`, or left `leased`."""

    outcomes: list[MatchmakerError | None]
    attempts: list[Attempt]
    leased: list[str]
    # The leased matches that are due for an abort.
    aborts: list[str]
    # Whether it took as many as it could, so that more may be due.
    full: bool


def take_turn(
    realm: Realm, answers: Sequence[Answer], limit: int, seconds: float, pace: Pace, begin_in: str | None
) -> Op[Turn]:
    """`end_attempts`, `lease_placements` and `begin_attempts` in two round trips.

    Attempts are begun only if the configured mode is still `begin_in`.
    """
    answered = [answer.attempt.match.id for answer in answers]
    due, aborts, seen = yield from _lease(realm, limit, seconds, pace, answered if begin_in else None)
    begun = due if delivery_of(realm.settings).mode == begin_in else []
    steps: list[Step[Any]] = [on_match(m, _end, answer) for m, answer in zip(answered, answers)]
    steps += [on_match(match_id, placing.begin_attempt, realm.outlook) for match_id in begun]
    outcomes = yield from perform_all(realm, steps, answered + begun, seen)
    attempts = [outcome for outcome in outcomes if isinstance(outcome, Attempt)]
    leased, aborts = ([], []) if begun else (due, aborts)
    return Turn(outcomes[: len(answers)], attempts, leased, aborts, full=0 < limit == len(due))


def delivery_of(settings: Settings) -> DeliveryConfig:
    return settings.config.delivery or _WITHOUT_DELIVERY


def lease_placements(realm: Realm, limit: int, seconds: float, pace: Pace | None = None) -> Op[list[str]]:
    """The ids of matches that are due. Other dispatchers skip them until `seconds` have passed."""
    return (yield from _lease(realm, limit, seconds, pace, None))[0]


def _lease(
    realm: Realm, limit: int, seconds: float, pace: Pace | None, read: list[str] | None
) -> Op[tuple[list[str], list[str], Snapshot | None]]:
    """Their ids; the aborts among them; and with `read`, the records of those matches and the leased ones."""
    within = delivery_of(realm.settings).place_within
    viable = max(within * _VIABLE_SHARE, within - _LATE_SECONDS)
    options: dict[str, Any] = {
        "most": limit,
        "lease_ms": ms(seconds),
        "abort_offset_ms": ABORT_OFFSET_MS,
        "viable_ms": ms(viable),
        "aborts_most": pace.aborts_most if pace else limit,
        "aborts_first": pace.aborts_first if pace else 0,
    }
    if pace:
        # Enough matches are kept queued that no call waits for the planner, and few enough to start in time.
        queued = min(viable / 2, _LONGEST_QUEUE_SECONDS)
        options |= {
            "name": pace.name,
            "wants": pace.free + pace.rate * queued,
            "late_ms": ms(min(queued, _LATE_SECONDS)),
            "proposals_fade_ms": 1 + ms(queued / 2),
            "again_ms": ms(min(max(queued / 4, _SOONEST_AGAIN_SECONDS), _LATEST_AGAIN_SECONDS)),
        }
    if read is not None:
        options["read"] = read
    now_ms, (ids, aborts, gates, records) = yield from realm.run("lease", to_json(options))
    realm.outlook = Outlook(
        live_gates(pairs(gates), now_ms), ms(_CALL_MARGIN * pace.call_seconds) if pace else 0
    )
    if read is None:
        return ids, aborts, None
    seen = Snapshot()
    seen.now_ms, seen.matches = now_ms, dict(zip(read + ids, records))
    return ids, aborts, seen


def begin_attempts(realm: Realm, match_ids: Sequence[str]) -> Op[list[Attempt]]:
    """Claim the next call for each match that is still owed one, which starts the attempt's deadline."""
    steps = [on_match(match_id, placing.begin_attempt, realm.outlook) for match_id in match_ids]
    outcomes = yield from perform_all(realm, steps, match_ids)
    return [outcome for outcome in outcomes if isinstance(outcome, Attempt)]


def end_attempts(realm: Realm, answers: Sequence[Answer]) -> Op[list[MatchmakerError | None]]:
    """Record the answers. `NotFound` for a start means that the caller must abort the match itself."""
    ids = [answer.attempt.match.id for answer in answers]
    return (
        yield from perform_all(realm, [on_match(m, _end, answer) for m, answer in zip(ids, answers)], ids)
    )


def _end(work: UnitOfWork, record: MatchRecord, answer: Answer) -> None:
    attempt, error = answer.attempt, answer.error
    if attempt.action == "abort":
        if error is None:
            placing.aborted(work, record, attempt.number)
        else:
            placing.abort_failed(work, record, attempt.number, ms(answer.retry_after))
        return
    if error is None:
        try:
            assignment = checked_assignment(answer.assignment)
        except MatchmakerError as problem:
            error = str(problem)
        else:
            starting.assign(work, record, assignment)
            return
    readable = "".join(c if c.isprintable() else " " for c in error[:MAX_TEXT_LENGTH])
    placing.attempt_refused(work, record, attempt.number, readable, ms(answer.retry_after))
