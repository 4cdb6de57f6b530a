"""A match, or an audit entry, as rows. A tuple has its table's columns in order."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from matchmaker.history.tables import moment
from matchmaker.models.matches import Match
from matchmaker.models.ratings import board_and_role
from matchmaker.models.realm import AuditEntry


def match_row(realm: str, match: Match) -> dict[str, Any]:
    return {
        "realm": realm,
        "id": match.id,
        "queue": match.queue,
        "status": match.status,
        # It may quote a game server, and PostgreSQL's text cannot hold NUL.
        "reason": match.reason and match.reason.replace("\0", ""),
        "board": match.board,
        "region": match.region,
        "rated": match.rated,
        "private": match.private,
        "invalidated": bool(match.result and match.result.invalidated),
        "backfill_of": match.backfill_of,
        "created_at": moment(match.created_at),
        "started_at": None if match.started_at is None else moment(match.started_at),
        "ended_at": moment(match.ended_at or match.created_at),
        # Whatever changes a final match adds to its timeline.
        "version": len(match.timeline),
        "document": match.model_dump_json(exclude_defaults=True, exclude={"quality"}),
    }


def seat_rows(realm: str, number: int, match: Match) -> Iterator[tuple[Any, ...]]:
    result, ended_at, position = match.result, moment(match.ended_at or match.created_at), 0
    changes = (
        {made.player_id: (made.before, made.after, made.xp) for made in result.changes} if result else {}
    )
    for place, team in enumerate(match.teams):
        rank = result.ranks[place] if result else None
        for seat in team.players:
            who = (seat.id, seat.ticket_id, team.name, seat.role, seat.bot, seat.guest, seat.backfilled)
            how = (seat.state, seat.rating, team.win_probability, rank)
            yield (number, position, realm, ended_at, *who, *how, *changes.get(seat.id, (None, None, None)))
            position += 1


def timeline_rows(number: int, match: Match) -> Iterator[tuple[Any, ...]]:
    for position, entry in enumerate(match.timeline):
        detail = to_json(entry.detail).decode() if entry.detail else None
        yield number, position, moment(entry.at), entry.type, entry.player_id, detail


def adjustment_rows(realm: str, entry_id: str, entry: AuditEntry) -> Iterator[dict[str, Any]]:
    for position, made in enumerate(entry.changes if entry.board else []):
        yield {
            "realm": realm,
            "audit_id": entry_id,
            "position": position,
            "at": moment(entry.at),
            "action": entry.action,
            "board": board_and_role(made.get("board") or entry.board or "", made.get("role")),
            "match_id": entry.match_id or None,
            "player_id": made["player_id"],
            "rating_before": made["before"]["rating"] if made.get("before") else None,
            "rating_after": made["after"]["rating"] if made.get("after") else None,
        }
