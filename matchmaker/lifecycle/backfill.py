"""Seats of a live match that other tickets take."""

import json
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence

from matchmaker.config.queues import STRUCTURE, QueueConfig
from matchmaker.errors import Invalid
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.fields import MAX_MATCH_SIZE
from matchmaker.models.matches import Match, Seat, Team
from matchmaker.rating.odds import PLACES
from matchmaker.rating.seats import skill_of


def structure_digest(queue: QueueConfig) -> int:
    structure = queue.model_dump(include=set(STRUCTURE), exclude_defaults=True)
    return zlib.crc32(json.dumps(structure, sort_keys=True).encode())


def seats_taken(record: MatchRecord) -> list[tuple[str, Seat]]:
    """With their teams' names. Reserved seats count, and bots that may be replaced do not."""
    reserved = [team for teams in record.books.reserved.values() for team in teams]
    replaced = {seat.replaces for team in reserved for seat in team.players}
    return [
        (team.name, seat)
        for team in (*record.match.teams, *reserved)
        for seat in team.players
        if seat.state != "left"
        and seat.id not in replaced
        and not (record.match.replace_bots and seat.bot and not seat.out)
    ]


def has_free_seats(queue: QueueConfig, record: MatchRecord) -> bool:
    if record.match.status != "ready" or len(seats_taken(record)) >= queue.match_size:
        return False
    # A live match does not stop its queue from changing, and the new teams and roles are not its own.
    return record.books.structure in (None, structure_digest(queue))


def has_open_seats(queue: QueueConfig, record: MatchRecord) -> bool:
    """To strangers."""
    return record.match.backfill_open and has_free_seats(queue, record)


def set_backfill(work: UnitOfWork, record: MatchRecord, is_open: bool) -> None:
    if is_open == record.match.backfill_open:
        return
    record.require("change its backfill", "proposed", "placing", "ready")
    if record.books.pool is None:
        raise Invalid(f"match {record.match.id} was not made by a queue with backfill = true")
    record.match.backfill_open = is_open
    work.tell(record, "backfill_opened" if is_open else "backfill_closed")


def update(
    work: UnitOfWork,
    record: MatchRecord,
    is_open: bool,
    attributes: Mapping[str, str],
    replace_bots: bool | None,
) -> None:
    """`attributes` are added to the match's own."""
    match = record.match
    wanted = match.attributes | dict(attributes), match.replace_bots if replace_bots is None else replace_bots
    if changes := wanted != (match.attributes, match.replace_bots):
        record.require("change what it offers", "ready")
        if len(wanted[0]) > MAX_MATCH_SIZE:
            raise Invalid(f"attributes: a match has at most {MAX_MATCH_SIZE}")
    set_backfill(work, record, is_open)
    if changes:
        match.attributes, match.replace_bots = wanted
        work.tell(record, "updated", attributes=dict(attributes), replace_bots=match.replace_bots)


def reserve(work: UnitOfWork, parent: MatchRecord, backfill: Match, tickets: Mapping[str, str]) -> None:
    if parent.match.replace_bots:
        for team in backfill.teams:
            _displace_bots(work, parent, team)
    parent.books.reserved[backfill.id] = backfill.teams
    parent.books.tickets.update(tickets)
    work.touch(parent)


def _displace_bots(work: UnitOfWork, parent: MatchRecord, newcomers: Team) -> None:
    """An empty seat of a newcomer's role goes first."""
    reserved = [team for teams in parent.books.reserved.values() for team in teams]
    teams = [team for team in (*parent.match.teams, *reserved) if team.name == newcomers.name]
    staying = {seat.id: seat for team in teams for seat in team.players if seat.state != "left"}
    for seat in list(staying.values()):
        staying.pop(seat.replaces or "", None)
    (layout,) = [team for team in work.queue(parent).layout if team.name == newcomers.name]
    empty = Counter(layout.seats) - Counter(seat.role for seat in staying.values())
    for seat in newcomers.players:
        empty[seat.role] -= 1
        if empty[seat.role] < 0:
            bots = [bot.id for bot in staying.values() if bot.bot and not bot.out and bot.role == seat.role]
            seat.replaces = staying.pop(bots[-1]).id


def take_seats(work: UnitOfWork, parent: MatchRecord, backfill: Match) -> None:
    """A ready backfill's players join the parent. Teams keep their order, which results rely on."""
    match, arriving = parent.match, parent.books.reserved.pop(backfill.id)
    _make_way(work, parent, [seat for team in arriving for seat in team.players])
    teams = {team.name: team for team in match.teams}
    for team in arriving:
        if team.name in teams:
            teams[team.name].players += team.players
        else:
            match.teams.append(team.model_copy(deep=True))
    match.player_ids = list(dict.fromkeys(match.player_ids + backfill.player_ids))
    match.ticket_ids += backfill.ticket_ids
    # One that a player has left and returned to must not become rated.
    match.rated = is_rated(match) and not parent.books.rejoined
    weigh(work, match)
    parent.books.backfills.append(backfill.id)
    work.tell(parent, "backfilled", backfill=backfill.id, player_ids=backfill.player_ids)


def _make_way(work: UnitOfWork, parent: MatchRecord, newcomers: Sequence[Seat]) -> None:
    """Their bots leave, and those who return give up their old seats."""
    ids, bots = {seat.id for seat in newcomers}, {seat.replaces for seat in newcomers}
    for team in parent.match.teams:
        for seat in team.players:
            if seat.id in bots and seat.state != "left":
                seat.state, seat.reconnect_by, parent.books.departures[seat.id] = "left", None, work.now_ms
                parent.books.nonces.pop(seat.id, None)
                work.tell(parent, "player_left", seat.id, reason="replaced")
            elif seat.id in ids:
                parent.books.rejoined = True
                del parent.books.departures[seat.id]
        team.players = [seat for seat in team.players if seat.id not in ids]


def is_rated(match: Match) -> bool:
    everyone_counts = not any(seat.bot or seat.guest for seat in match.seats)
    return match.board is not None and len(match.teams) > 1 and everyone_counts


def weigh(work: UnitOfWork, match: Match) -> None:
    """Work out each team's strength from those who are still there."""
    odds = work.odds(match)
    skills = [
        [skill_of(seat) for seat in [seat for seat in team.players if seat.state != "left"] or team.players]
        for team in match.teams
    ]
    chances = odds.chances(skills, [team.name for team in match.teams])
    for team, present, chance in zip(match.teams, skills, chances):
        team.win_probability, team.ordinal = round(chance, PLACES), odds.ordinal(present)
