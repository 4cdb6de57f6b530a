"""Runs steps of a match's life, again and again until each has gone through."""

import random
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from matchmaker.errors import MatchmakerError, Unavailable
from matchmaker.lifecycle.deadlines import catch_up
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.fields import ID, checked
from matchmaker.store.matches.rounds import Retry, one_round
from matchmaker.store.matches.snapshots import Snapshot
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Confirm, Op, Sleep
from matchmaker.store.sharing.batches import Batch, shared, without_faults

_MOST_CONFLICTS = 200
_CONFLICTS_WITHOUT_PAUSE = 2
_PAUSE_SECONDS = 0.002
_LONGEST_PAUSE_SECONDS = 0.2
_jitter = random.SystemRandom()

_P = ParamSpec("_P")
_T = TypeVar("_T")

Step = Callable[[UnitOfWork], _T]
# A step, and the matches that it is sure to read.
_Wish = tuple[Step[Any], Sequence[str]]


def on_match(
    match_id: str,
    step: Callable[Concatenate[UnitOfWork, MatchRecord, _P], _T],
    /,
    *args: _P.args,
    **kwargs: _P.kwargs,
) -> Step[_T]:
    def run(work: UnitOfWork) -> _T:
        record = work.record(match_id)
        if record.match.backfill_of and not record.match.final:
            catch_up(work, work.record(record.match.backfill_of))
        catch_up(work, record)
        return step(work, record, *args, **kwargs)

    return run


def amend(
    realm: Realm,
    match_id: str,
    step: Callable[Concatenate[UnitOfWork, MatchRecord, _P], _T],
    /,
    *args: _P.args,
    **kwargs: _P.kwargs,
) -> Op[_T]:
    checked(ID, match_id, "match_id")
    return (yield from perform(realm, on_match(match_id, step, *args, **kwargs), [match_id]))


def perform(realm: Realm, step: Step[_T], match_ids: Sequence[str] = ()) -> Op[_T]:
    return (yield from _until_done(realm, _perform_together, step, match_ids))


def observe(realm: Realm, step: Step[_T], match_ids: Sequence[str]) -> Op[_T]:
    """`perform` for a step that only looks, and so answers even while replicas are down."""
    return (yield from _until_done(realm, _observe_together, step, match_ids))


def _until_done(realm: Realm, batch: Batch[_Wish, Any], step: Step[_T], match_ids: Sequence[str]) -> Op[_T]:
    """A batch is one round, so that a contested match holds up nobody else's call."""
    conflicts = 0
    while isinstance(outcome := (yield from shared(realm, batch, (step, match_ids))), Retry):
        if outcome is Retry.CONFLICT:
            conflicts += 1
            yield from back_off(conflicts)
    return cast(_T, outcome)


def _observe_together(realm: Realm, wishes: list[_Wish]) -> Op[list[Any]]:
    # A look may find a deadline passed, which is no reason to migrate an older realm.
    return (yield from _one_round_of(realm, wishes, store=realm.settings.migrated))


def _one_round_of(realm: Realm, wishes: list[_Wish], *, store: bool) -> Op[list[Any]]:
    match_ids = [match_id for _, ids in wishes for match_id in ids]
    return (yield from one_round(realm, [step for step, _ in wishes], match_ids, store=store))


def _perform_together(realm: Realm, wishes: list[_Wish]) -> Op[list[Any]]:
    outcomes = yield from _one_round_of(realm, wishes, store=True)
    yield Confirm()
    return outcomes


def perform_all(
    realm: Realm, steps: Sequence[Step[_T]], match_ids: Sequence[str], seen: Snapshot | None = None
) -> Op[list[_T | MatchmakerError]]:
    """Each step's result or refusal. `match_ids` are those that the steps are sure to read.

    `seen` saves the first read, if a script has just given those matches.
    """
    return without_faults((yield from try_all(realm, steps, match_ids, seen)))


def try_all(
    realm: Realm, steps: Sequence[Step[_T]], match_ids: Sequence[str], seen: Snapshot | None
) -> Op[list[_T | MatchmakerError]]:
    """`perform_all` for several callers' steps. A fault, too, stays the outcome of the step that had it."""
    outcomes: list[Any] = [Retry.TURN] * len(steps)
    conflicts = 0
    while todo := [index for index, outcome in enumerate(outcomes) if isinstance(outcome, Retry)]:
        if any(outcome is Retry.CONFLICT for outcome in outcomes):
            conflicts += 1
            yield from back_off(conflicts)
        tried = yield from one_round(realm, [steps[index] for index in todo], match_ids, seen)
        for index, outcome in zip(todo, tried):
            outcomes[index] = outcome
        seen = None
    return outcomes


def back_off(conflicts: int) -> Op[None]:
    """Many processes that change one record must spread out to get through."""
    if conflicts >= _MOST_CONFLICTS:
        raise Unavailable("the record kept changing under this call; try again")
    if conflicts > _CONFLICTS_WITHOUT_PAUSE:
        yield Sleep(_jitter.uniform(0, min(_PAUSE_SECONDS * 1.5**conflicts, _LONGEST_PAUSE_SECONDS)))
