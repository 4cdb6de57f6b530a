"""Taking a result back, and entering the true one in its place. Later matches are not replayed."""

from collections.abc import Mapping, Sequence
from typing import Any

from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.errors import Conflict
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.reports import Ranks, as_result
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.matches import Match, RatingChange, Result, Seat
from matchmaker.models.ratings import Season
from matchmaker.models.realm import AuditEntry
from matchmaker.rating.results import (
    after_result,
    audited,
    carried_to,
    change,
    counted,
    counted_in_part,
)
from matchmaker.rating.roles import in_role, passed_on, with_role
from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings


def invalidate(
    work: UnitOfWork, record: MatchRecord, by: str, reason: str, seasons: Mapping[str, Season]
) -> None:
    match = record.match
    record.require("invalidate its result", "finished")
    if match.result is None or match.result.invalidated:
        return
    changes = _exchange(work, match, match.result.changes, [], seasons)
    match.result.invalidated = True
    work.tell(record, "invalidated", by=by, reason=reason)
    work.audit = _entry(work, match, "invalidate", by, reason, match.result.ranks, changes)


def correct(
    work: UnitOfWork,
    record: MatchRecord,
    ranks: Ranks,
    scores: Mapping[str, float] | None,
    stats: Mapping[str, Any] | None,
    by: str,
    reason: str,
    seasons: Mapping[str, Season],
) -> None:
    match = record.match
    record.require("correct its result", "finished")
    if (old := match.result) is None:
        return
    scores, stats = old.scores if scores is None else scores, old.stats if stats is None else stats
    new = as_result(match, ranks, old.key, scores, stats)
    if not old.invalidated and (new.ranks, new.scores, new.stats) == (old.ranks, old.scores, old.stats):
        return
    new.changes, new.corrected = _rated_again(work, match, old, new) if old.changes else [], True
    changes = _exchange(work, match, [] if old.invalidated else old.changes, new.changes, seasons)
    match.result = new
    detail: dict[str, Any] = {"by": by, "reason": reason, "previous_ranks": old.ranks}
    work.note(record, "corrected", **detail)
    work.emit(record, "corrected", **detail, **new.model_dump(exclude_defaults=True, exclude={"corrected"}))
    work.audit = _entry(work, match, "correct", by, reason, old.ranks, changes)
    work.audit.details = {"ranks": [*new.ranks]}


def _rated_again(work: UnitOfWork, match: Match, old: Result, new: Result) -> list[RatingChange]:
    """What the new result would have done to the ratings that the old one met."""
    board = work.config.ratings.get(match.board or "")
    if board is None or match.board is None:
        raise Conflict(
            f"board {match.board!r} has left the configuration; put it back to rate this match again"
        )
    standings, seats = Standings(board), {seat.id: seat for seat in match.seats}
    stored = work.load_skills(match.board, [made.player_id for made in old.changes])
    then = {
        made.player_id: _as_it_was(standings, stored[made.player_id], made, seats[made.player_id], match)
        for made in old.changes
    }
    after = after_result(board, work.odds(match), match, new, then)
    return [
        change(standings, made.player_id, then[made.player_id], after[made.player_id], made.role)
        for made in old.changes
    ]


def _as_it_was(
    standings: Standings, now: Skill | None, made: RatingChange, seat: Seat, match: Match
) -> Skill:
    skill = in_role(standings.model, now or standings.newcomer, made.role)
    if now and match.result and not match.result.invalidated:
        skill = counted(standings, skill, made, -1)
    # Later games have made the rating surer than it was.
    if skill.sigma and (now is None or (skill.played_ms or 0) > ms(match.ended_at or 0)):
        skill = skill._replace(sigma=seat.sigma or seat.deviation or skill.sigma)
    return standings.model.moved(skill, made.before)


def _exchange(
    work: UnitOfWork,
    match: Match,
    old: Sequence[RatingChange],
    new: Sequence[RatingChange],
    seasons: Mapping[str, Season],
) -> list[dict[str, Any]]:
    """Subtract the old changes and add the new, in later seasons too. Returns them for the audit entry."""
    steps: dict[str, list[tuple[RatingChange, int]]] = {}
    for changes, sign in ((old, -1), (new, 1)):
        for made in changes:
            steps.setdefault(made.player_id, []).append((made, sign))
    listed, ended_ms = [], ms(match.ended_at or 0)
    for board, share in [(match.board or "", None), *carried_to(match, seasons).items()]:
        standings = Standings(work.config.ratings.get(board) or BoardConfig())
        for name, before in work.load_skills(board, [*steps]).items():
            # An erased player stays erased.
            if before is None:
                continue
            role = steps[name][0][0].role
            role = role if role in (before.roles or ()) else None
            skill = in_role(standings.model, before, role)
            # A rating that was imported or earned afresh since stays as it is.
            if max(before.origin_ms or 0, skill.origin_ms or 0) > ended_ms:
                continue
            for made, sign in steps[name]:
                if share is None:
                    skill = counted(standings, skill, made, sign)
                else:
                    skill = counted_in_part(standings, skill, made, sign, share)
            points = skill.rating - in_role(standings.model, before, role).rating
            after = with_role(standings.model, before, role, skill)
            after = work.skills[board, name] = passed_on(standings.model, after, role, points, ended_ms)
            elsewhere = {} if share is None else {"board": board}
            listed += [one | elsewhere for one in audited(standings, name, before, after)]
    return listed


def _entry(
    work: UnitOfWork,
    match: Match,
    action: str,
    by: str,
    reason: str,
    ranks: list[int],
    changes: list[dict[str, Any]],
) -> AuditEntry:
    return AuditEntry(
        at=work.now_ms / 1000,
        action=action,
        by=by,
        reason=reason,
        subject=match.id,
        match_id=match.id,
        board=match.board,
        ranks=ranks,
        changes=changes,
    )
