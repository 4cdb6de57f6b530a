"""Results, and taking them back."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.errors import Conflict, Invalid
from matchmaker.lifecycle import offences
from matchmaker.lifecycle.closing import close
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.scene import Scene
from matchmaker.models.matches import RatingChange, Result
from matchmaker.models.ratings import Season
from matchmaker.models.realm import AuditEntry
from matchmaker.rating.results import after_result, audited, carried_to, change, reverse, reverse_carried
from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings


def report(scene: Scene, record: MatchRecord, ranks: list[int], key: str | None) -> None:
    match = record.match
    if len(ranks) != len(match.teams):
        raise Invalid(
            f"ranks: match {match.id} has {len(match.teams)} teams, so give {len(match.teams)} ranks"
        )
    if match.result and match.reason is None:
        if (match.result.key, match.result.ranks) == (key, ranks):
            return
        problem = "with other ranks" if match.result.key == key else "under another key"
        raise Conflict(f"match {match.id} already has a result {problem}; a match takes only one")
    record.require("take a result", "ready")
    finish(scene, record, ranks, key)


def finish(
    scene: Scene,
    record: MatchRecord,
    ranks: list[int],
    key: str | None,
    reason: str | None = None,
    at_ms: int | None = None,
) -> None:
    match = record.match
    result, ended_ms = Result(ranks=ranks, key=key), scene.now_ms if at_ms is None else at_ms
    board = scene.config.ratings.get(match.board or "")
    if match.rated and match.board and board:
        stored = {**scene.load_skills(match.board, match.player_ids), **record.ledger.erased}
        odds, standings = scene.odds(match), Standings(board)
        before = {
            name: standings.rested(skill or odds.model.initial(), scene.now_ms)
            for name, skill in stored.items()
        }
        for name, skill in after_result(board, odds, match, ranks, before).items():
            if name not in record.ledger.erased:
                # Never after this match's end, or the result could not be taken back.
                origin_ms = before[name].origin_ms if stored[name] else ended_ms
                scene.skills[match.board, name] = skill._replace(
                    played_ms=scene.now_ms, entered_ms=None, origin_ms=origin_ms and min(origin_ms, ended_ms)
                )
            result.changes.append(change(standings, name, before[name], skill))
    else:
        match.rated = False
    match.result = result
    # A rule's time runs from the end of a game, which may itself be longer than that time.
    if any(rule.remembers_ms() for rule in scene.queue(record).rules.values()):
        scene.remember(record)
    close(scene, record, "finished", reason, at_ms, **result.model_dump(exclude_defaults=True))


def void(scene: Scene, record: MatchRecord, reason: str, by: str = "") -> None:
    if record.match.backfill_of and record.match.status == "ready":
        # Its players have joined the parent, and are on its server.
        record = scene.record(record.match.backfill_of)
    if record.match.status != "void":
        record.require("void it", "proposed", "placing", "ready")
        offences.excuse(scene, record)
        close(scene, record, "void", reason)
        if by:
            match_id, at = record.match.id, scene.now_ms / 1000
            scene.audit = AuditEntry(
                at=at, action="void", by=by, reason=reason, subject=match_id, match_id=match_id
            )


def invalidate(
    scene: Scene, record: MatchRecord, by: str, reason: str, seasons: Mapping[str, Season]
) -> None:
    match = record.match
    record.require("invalidate its result", "finished")
    if match.result is None or match.result.invalidated:
        return
    ended_ms = ms(match.ended_at or 0)
    reversed_ = _take_back(scene, match.board or "", match.result, ended_ms, reverse)
    for board, share in carried_to(match, seasons).items():
        carried = _take_back(scene, board, match.result, ended_ms, partial(reverse_carried, share=share))
        reversed_ += [made | {"board": board} for made in carried]
    match.result.invalidated = True
    scene.tell(record, "invalidated", by=by, reason=reason)
    scene.audit = AuditEntry(
        at=scene.now_ms / 1000,
        action="invalidate",
        by=by,
        reason=reason,
        subject=match.id,
        match_id=match.id,
        board=match.board,
        ranks=match.result.ranks,
        changes=reversed_,
    )


def _take_back(
    scene: Scene,
    board: str,
    result: Result,
    ended_ms: int,
    undo: Callable[[Standings, Skill, RatingChange], Skill],
) -> list[dict[str, Any]]:
    """Returns the changes for the audit entry."""
    standings, changes = Standings(scene.config.ratings.get(board) or BoardConfig()), []
    stored = scene.load_skills(board, [made.player_id for made in result.changes])
    for made in result.changes:
        # An erased player stays erased, and a rating that was imported or earned afresh since stays as it is.
        if (before := stored[made.player_id]) and (before.origin_ms or 0) <= ended_ms:
            after = scene.skills[board, made.player_id] = undo(standings, before, made)
            changes.append(audited(made.player_id, before, after))
    return changes
