"""Seats of a live match that other tickets take."""

import json
import zlib
from collections.abc import Mapping

from matchmaker.config.queues import STRUCTURE, QueueConfig
from matchmaker.errors import Invalid
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.scene import Scene
from matchmaker.models.matches import Match
from matchmaker.rating.odds import PLACES
from matchmaker.rating.seats import skill_of


def structure_digest(queue: QueueConfig) -> int:
    structure = queue.model_dump(include=set(STRUCTURE), exclude_defaults=True)
    return zlib.crc32(json.dumps(structure, sort_keys=True).encode())


def has_open_seats(queue: QueueConfig, record: MatchRecord) -> bool:
    match = record.match
    if match.status != "ready" or not match.backfill_open:
        return False
    reserved = sum(len(team.players) for teams in record.ledger.reserved.values() for team in teams)
    if reserved + sum(seat.state != "left" for seat in match.seats) >= queue.match_size:
        return False
    # A live match does not stop its queue from changing, and the new teams and roles are not its own.
    return record.ledger.structure in (None, structure_digest(queue))


def set_backfill(scene: Scene, record: MatchRecord, is_open: bool) -> None:
    if is_open == record.match.backfill_open:
        return
    record.require("change its backfill", "proposed", "placing", "ready")
    if record.ledger.pool is None:
        raise Invalid(f"match {record.match.id} was not made by a queue with backfill = true")
    record.match.backfill_open = is_open
    scene.tell(record, "backfill_opened" if is_open else "backfill_closed")


def reserve(scene: Scene, parent: MatchRecord, backfill: Match, tickets: Mapping[str, str]) -> None:
    parent.ledger.reserved[backfill.id] = backfill.teams
    parent.ledger.tickets.update(tickets)
    scene.touch(parent)


def take_seats(scene: Scene, parent: MatchRecord, backfill: Match) -> None:
    """A ready backfill's players join the parent. Teams keep their order, which results rely on."""
    match = parent.match
    teams = {team.name: team for team in match.teams}
    for team in parent.ledger.reserved.pop(backfill.id):
        if team.name in teams:
            teams[team.name].players += team.players
        else:
            match.teams.append(team.model_copy(deep=True))
    match.player_ids += backfill.player_ids
    match.ticket_ids += backfill.ticket_ids
    match.rated = is_rated(match)
    weigh(scene, match)
    parent.ledger.backfills.append(backfill.id)
    scene.tell(parent, "backfilled", backfill=backfill.id, player_ids=backfill.player_ids)


def is_rated(match: Match) -> bool:
    everyone_counts = not any(seat.bot or seat.guest for seat in match.seats)
    return match.board is not None and len(match.teams) > 1 and everyone_counts


def weigh(scene: Scene, match: Match) -> None:
    """Work out each team's strength from those who are still there."""
    odds = scene.odds(match)
    skills = [
        [skill_of(seat) for seat in [seat for seat in team.players if seat.state != "left"] or team.players]
        for team in match.teams
    ]
    chances = odds.chances(skills, [team.name for team in match.teams])
    for team, present, chance in zip(match.teams, skills, chances):
        team.win_probability, team.ordinal = round(chance, PLACES), odds.ordinal(present)
