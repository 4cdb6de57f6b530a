"""A live match: the start of play, leavers, disconnects, forfeits and flags."""

import hmac
from collections.abc import Sequence
from typing import Any

from matchmaker.config.durations import ms
from matchmaker.errors import Conflict, Invalid, shorten
from matchmaker.lifecycle import offences
from matchmaker.lifecycle.closing import close
from matchmaker.lifecycle.ending import finish
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.scene import Scene
from matchmaker.lifecycle.turnover import forget_early_leavers
from matchmaker.models.matches import Seat

MAX_FLAGS = 500


def begin_play(scene: Scene, record: MatchRecord) -> None:
    if record.match.started_at is None:
        record.require("begin play", "ready")
        record.match.started_at = scene.now_ms / 1000
        scene.tell(record, "started")
        _end_if_deserted(scene, record, scene.now_ms)


def leave(scene: Scene, record: MatchRecord, player_id: str) -> None:
    seat = record.seat(player_id)
    # Leaving a match that is over is no early quit.
    if seat.state != "left" and not record.match.final:
        record.require("leave it", "ready")
        offences.left(scene, record, [seat], scene.now_ms)
        depart(scene, record, [seat], "left", scene.now_ms)


def disconnect(scene: Scene, record: MatchRecord, player_id: str, nonce: str) -> tuple[str, int]:
    """The token's one-time part and its deadline. A repeat gets the same, and no more time."""
    seat = record.seat(player_id)
    record.require("disconnect from it", "ready")
    if seat.state == "left":
        raise Conflict(f"player {shorten(player_id)} has left match {record.match.id} for good")
    if seat.reconnect_by is None:
        seat.state = "disconnected"
        seat.reconnect_by = (scene.now_ms + ms(scene.queue(record).reconnect_grace)) / 1000
        record.ledger.nonces[player_id] = nonce
        scene.tell(record, "player_disconnected", player_id, reconnect_by=seat.reconnect_by)
    return record.ledger.nonces[player_id], ms(seat.reconnect_by)


def reconnect(scene: Scene, record: MatchRecord, player_id: str, nonce: str, until_ms: int) -> None:
    seat = record.seat(player_id)
    if until_ms <= scene.now_ms:
        raise Conflict("the reconnect token has expired with its grace period")
    record.require("reconnect to it", "ready")
    if not hmac.compare_digest(record.ledger.nonces.get(player_id, ""), nonce):
        raise Conflict(
            "the reconnect token has been used, or its player has left; each disconnect gives a new one"
        )
    del record.ledger.nonces[player_id]
    seat.state, seat.reconnect_by = "present", None
    scene.tell(record, "player_reconnected", player_id)


def flag(scene: Scene, record: MatchRecord, player_id: str, kind: str, detail: dict[str, Any]) -> None:
    record.seat(player_id)
    if sum(entry.type == "flagged" for entry in record.match.timeline) >= MAX_FLAGS:
        raise Invalid(f"match {record.match.id} has its limit of {MAX_FLAGS} flags; send summaries")
    scene.tell(record, "flagged", player_id, kind=kind, evidence=detail)


def depart(scene: Scene, record: MatchRecord, seats: Sequence[Seat], reason: str, at_ms: int) -> None:
    for seat in seats:
        seat.state, seat.reconnect_by = "left", None
        record.ledger.nonces.pop(seat.id, None)
        record.ledger.departures[seat.id] = at_ms
        scene.tell(record, "player_left", seat.id, reason=reason)
    forget_early_leavers(scene, record)
    _end_if_deserted(scene, record, at_ms)


def _end_if_deserted(scene: Scene, record: MatchRecord, at_ms: int) -> None:
    match = record.match
    deserted = all(seat.state == "left" for seat in match.seats if not seat.bot)
    if match.started_at is None:
        if deserted:
            close(scene, record, "cancelled", "abandoned", at_ms)
        return
    # A team is out when its last member goes, and ranks above those that went before it.
    out_at = [
        max(record.ledger.departures.get(seat.id, at_ms + 1) for seat in team.players) for team in match.teams
    ]
    standing = out_at.count(at_ms + 1)
    if standing == 1 and len(match.teams) > 1:
        order = sorted(set(out_at), reverse=True)
        finish(scene, record, [order.index(at) + 1 for at in out_at], None, "forfeit", at_ms)
    elif deserted:
        close(scene, record, "void", "abandoned", at_ms)
