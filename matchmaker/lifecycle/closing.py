"""The one way in which a match becomes final."""

from typing import Any

from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.scene import Scene
from matchmaker.models.matches import MatchStatus

# Keeps a game server that refuses everything from being asked in a tight loop.
REQUEUE_BACKOFF_MS = 1_000


def close(
    scene: Scene,
    record: MatchRecord,
    status: MatchStatus,
    reason: str | None,
    at_ms: int | None = None,
    **data: Any,
) -> None:
    """End the match at `at_ms`, or now. Tickets that it still holds wait again at their original age."""
    match, ledger = record.match, record.ledger
    backfills = scene.load_matches([*ledger.reserved, *ledger.backfills])
    was = match.status
    match.status, match.reason = status, reason
    match.ended_at = (scene.now_ms if at_ms is None else at_ms) / 1000
    match.backfill_open = False
    ledger.nonces, ledger.tickets, ledger.attempt_until = {}, {}, None
    scene.touch(record)
    scene.emit(record, status, **({"reason": reason} if reason else {}), **data)

    if was == "placing":
        ledger.abort_at = scene.now_ms
    if was in ("proposed", "placing"):
        not_before = str(scene.now_ms + REQUEUE_BACKOFF_MS) if was == "placing" else ""
        scene.moves.append((match.id, match.ticket_ids, "waiting", not_before))
        _release_seats(scene, record)
    for backfill in backfills:
        if backfill and not backfill.match.final:
            close(
                scene,
                backfill,
                status if backfill.match.status == "ready" else "cancelled",
                "parent_ended",
                at_ms,
            )


def _release_seats(scene: Scene, record: MatchRecord) -> None:
    if record.match.backfill_of:
        (parent,) = scene.load_matches([record.match.backfill_of])
        if parent and parent.ledger.reserved.pop(record.match.id, None):
            for ticket_id in record.match.ticket_ids:
                parent.ledger.tickets.pop(ticket_id, None)
            scene.touch(parent)
