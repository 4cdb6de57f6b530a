"""What a dispatcher does with the matches that are due for the game server."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matchmaker.config.durations import ms
from matchmaker.errors import MatchmakerError
from matchmaker.lifecycle import placing, starting
from matchmaker.lifecycle.placing import Attempt
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.scene import Scene
from matchmaker.models.fields import MAX_TEXT_LENGTH
from matchmaker.store.matches.amending import on_match, perform_all
from matchmaker.store.matches.operations import sized
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op


@dataclass(frozen=True, slots=True)
class Answer:
    """How a call to the game server ended: with an `error`, or for a start, with the `assignment`."""

    attempt: Attempt
    assignment: Any = None
    error: str | None = None


def lease_placements(realm: Realm, limit: int, seconds: float) -> Op[list[str]]:
    """The ids of matches that are due. Other dispatchers skip them until `seconds` have passed."""
    ids: list[str] = (yield from realm.run("lease", str(limit), str(ms(seconds))))[1]
    return ids


def begin_attempts(realm: Realm, match_ids: Sequence[str]) -> Op[list[Attempt]]:
    """Claim the next call for each match that is still owed one, which starts the attempt's deadline."""
    outcomes = yield from perform_all(
        realm, [on_match(m, placing.begin_attempt) for m in match_ids], match_ids
    )
    return [outcome for outcome in outcomes if isinstance(outcome, Attempt)]


def end_attempts(realm: Realm, answers: Sequence[Answer]) -> Op[list[MatchmakerError | None]]:
    """Record the answers. `NotFound` for a start means that the caller must abort the match itself."""
    ids = [answer.attempt.match.id for answer in answers]
    return (
        yield from perform_all(realm, [on_match(m, _end, answer) for m, answer in zip(ids, answers)], ids)
    )


def _end(scene: Scene, record: MatchRecord, answer: Answer) -> None:
    attempt, error = answer.attempt, answer.error
    if attempt.action == "abort":
        (placing.aborted if error is None else placing.abort_failed)(scene, record, attempt.number)
        return
    if error is None:
        try:
            assignment = sized(answer.assignment, "assignment")
        except MatchmakerError as problem:
            error = str(problem)
        else:
            starting.assign(scene, record, assignment)
            return
    readable = "".join(c if c.isprintable() else " " for c in error[:MAX_TEXT_LENGTH])
    placing.attempt_failed(scene, record, attempt.number, readable)
