"""How a match ends with a result, or without one."""

from collections.abc import Mapping
from typing import Any

from matchmaker.config.boards import BoardConfig
from matchmaker.errors import Conflict
from matchmaker.lifecycle import offences
from matchmaker.lifecycle.closing import close
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.reports import Ranks, as_result, difference
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.matches import Result
from matchmaker.models.realm import AuditEntry
from matchmaker.rating.results import after_result, change
from matchmaker.rating.roles import in_role, seeded, with_role
from matchmaker.rating.standings import Standings


def report(
    work: UnitOfWork,
    record: MatchRecord,
    ranks: Ranks,
    key: str | None,
    scores: Mapping[str, float] | None = None,
    stats: Mapping[str, Any] | None = None,
) -> None:
    match = record.match
    result = as_result(match, ranks, key, scores, stats)
    if match.result and match.reason is None:
        other = difference(match, match.result, result)
        if match.result.key == key and not other:
            return
        problem = f"with other {other}" if match.result.key == key else "under another key"
        raise Conflict(f"match {match.id} already has a result {problem}; only `correct` can replace it")
    record.require("take a result", "ready")
    finish(work, record, result)


def finish(
    work: UnitOfWork, record: MatchRecord, result: Result, reason: str | None = None, at_ms: int | None = None
) -> None:
    match = record.match
    if match.rated and match.board and (board := work.config.ratings.get(match.board)):
        _rate(work, record, result, match.board, board, work.now_ms if at_ms is None else at_ms)
    else:
        match.rated = False
    match.result = result
    # A rule's time runs from the end of a game, which may itself be longer than that time.
    if any(rule.remembers_ms() for rule in work.queue(record).rules.values()):
        work.remember(record)
    close(work, record, "finished", reason, at_ms, **result.model_dump(exclude_defaults=True))


def _rate(
    work: UnitOfWork, record: MatchRecord, result: Result, name: str, board: BoardConfig, ended_ms: int
) -> None:
    match, standings = record.match, Standings(board)
    stored = {**work.load_skills(name, match.player_ids), **record.books.erased}
    model, roles = standings.model, _rated_roles(work, record) if board.by_role else {}
    now_ms, newcomer = work.now_ms, standings.newcomer
    before = {
        player: standings.rested(in_role(model, skill or newcomer, roles.get(player)), now_ms)
        for player, skill in stored.items()
    }
    for player, skill in after_result(board, work.odds(match), match, result, before).items():
        role, whole = roles.get(player), stored[player]
        result.changes.append(change(standings, player, before[player], skill, role))
        if player in record.books.erased:
            continue
        # Never after this match's end, or the result could not be taken back.
        origin_ms = (skill.origin_ms and min(skill.origin_ms, ended_ms)) if whole else ended_ms
        played = skill._replace(played_ms=now_ms, entered_ms=None, origin_ms=origin_ms)
        if role or skill.roles:
            was = whole or newcomer
            played = with_role(model, was, role, seeded(was, role, played, now_ms))
            if not whole or (played.origin_ms or 0) > ended_ms:
                played = played._replace(origin_ms=ended_ms)
        work.skills[name, player] = played


def _rated_roles(work: UnitOfWork, record: MatchRecord) -> dict[str, str]:
    """A private match's players may name any role, but only the queue's own have ratings."""
    match, known = record.match, {role for team in work.queue(record).layout for role in team.roles}
    return {
        seat.id: seat.role for seat in match.seats if seat.role and (seat.role in known or not match.private)
    }


def void(work: UnitOfWork, record: MatchRecord, reason: str, by: str = "") -> None:
    if record.match.backfill_of and record.match.status == "ready":
        # Its players have joined the parent, and are on its server.
        record = work.record(record.match.backfill_of)
    if record.match.status != "void":
        record.require("void it", "proposed", "placing", "ready")
        offences.excuse(work, record)
        close(work, record, "void", reason)
        if by:
            match_id, at = record.match.id, work.now_ms / 1000
            work.audit = AuditEntry(
                at=at, action="void", by=by, reason=reason, subject=match_id, match_id=match_id
            )
