"""Who is to blame for a spoiled match. `include/offences.lua` keeps the count, and sets the lock-out."""

from collections.abc import Iterable, Sequence
from typing import Literal

from matchmaker.config.durations import ms
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.scene import Scene
from matchmaker.models.matches import Seat


def declined(scene: Scene, record: MatchRecord, player_id: str) -> None:
    _blame(scene, record, "decline", [record.seat(player_id)], scene.now_ms)


def cancelled(scene: Scene, record: MatchRecord, ticket_id: str) -> None:
    """A cancel does not say which member of a party wanted it. Those who have yet to accept are to blame."""
    party = [seat for seat in record.match.seats if seat.ticket_id == ticket_id]
    _blame(scene, record, "decline", _silent(record, party) or party, scene.now_ms)


def stayed_silent(scene: Scene, record: MatchRecord, at_ms: int) -> None:
    _blame(scene, record, "decline", _silent(record, record.match.seats), at_ms, ms(record.match.created_at))


def left(scene: Scene, record: MatchRecord, seats: Sequence[Seat], at_ms: int, since_ms: int = 0) -> None:
    if penalty := scene.queue(record).quit_penalty:
        scene.penalties |= {seat.id: at_ms + ms(penalty) for seat in _answerable(record, seats)}
    _blame(scene, record, "leave", seats, at_ms, since_ms)


def stayed_away(scene: Scene, record: MatchRecord, seats: Sequence[Seat], at_ms: int) -> None:
    """The same as leaving, unless several players are cut off and nobody is left: then the server failed."""
    states = [seat.state for seat in record.match.seats if not seat.bot]
    if "present" in states or states.count("disconnected") + len(_never_returned(record)) < 2:
        left(scene, record, seats, at_ms, at_ms - ms(scene.queue(record).reconnect_grace))


def excuse(scene: Scene, record: MatchRecord) -> None:
    """The server has owned up to a failure, so those who could not return are not to blame after all."""
    for player_id in _never_returned(record):
        if scene.queue(record).quit_penalty:
            scene.penalties[player_id] = scene.now_ms
        if scene.config.penalties:
            forgive_ms = ms(scene.config.penalties.forgive_after)
            scene.offences.append({"player": player_id, "match": record.match.id, "forgive_ms": forgive_ms})


def _never_returned(record: MatchRecord) -> list[str]:
    return [
        entry.player_id
        for entry in record.match.timeline
        if entry.type == "player_left" and entry.player_id and entry.detail["reason"] == "reconnect_grace"
    ]


def _silent(record: MatchRecord, seats: Iterable[Seat]) -> list[Seat]:
    return [seat for seat in seats if seat.id not in record.match.accepted]


def _answerable(record: MatchRecord, seats: Iterable[Seat]) -> list[Seat]:
    return [] if record.match.private else [seat for seat in seats if not seat.bot]


def _blame(
    scene: Scene,
    record: MatchRecord,
    kind: Literal["decline", "leave"],
    seats: Iterable[Seat],
    at_ms: int,
    since_ms: int = 0,
) -> None:
    """`since_ms` is when the time to answer began, for an offence that is a missed deadline."""
    rules = scene.config.penalties
    if rules and (steps := getattr(rules, kind)):
        offence = {
            "kind": kind,
            "match": record.match.id,
            "at_ms": at_ms,
            "since_ms": since_ms,
            "steps_ms": [ms(step) for step in steps],
            "forgive_ms": ms(rules.forgive_after),
        }
        scene.offences += [{"player": seat.id, **offence} for seat in _answerable(record, seats)]
