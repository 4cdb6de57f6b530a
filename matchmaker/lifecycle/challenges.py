"""A private match between named players."""

from collections.abc import Sequence
from statistics import fmean

from matchmaker.config.queues import QueueConfig, team_names
from matchmaker.errors import Invalid, shorten
from matchmaker.lifecycle.backfill import weigh
from matchmaker.lifecycle.loadouts import check_loadouts
from matchmaker.lifecycle.record import Bookkeeping, MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.fields import MAX_MATCH_SIZE, MAX_RATING
from matchmaker.models.matches import Match, Seat, Team
from matchmaker.models.tickets import Player
from matchmaker.rating.models.protocol import RatingModel
from matchmaker.rating.roles import in_role
from matchmaker.rating.seats import seat_of
from matchmaker.rating.skill import Skill, points
from matchmaker.rules.attributes import NUMBER, attributes_of, type_of


def challenge(
    work: UnitOfWork, match: Match, teams: Sequence[Sequence[Player]], names: Sequence[str] | None = None
) -> None:
    """Seat the teams, in the order given, in `match`, and start it."""
    queue = work.config.queues[match.queue]
    players = [player for team in teams for player in team]
    match.player_ids = [player.id for player in players]
    if len(set(match.player_ids)) < len(players):
        raise Invalid("teams: one player is in the match twice")
    if len(players) > MAX_MATCH_SIZE:
        raise Invalid(f"teams: a match has at most {MAX_MATCH_SIZE} players")
    check_loadouts(queue, players)
    match.region = _region(match, queue, players)
    if match.rated:
        match.board = _board(match.queue, queue, teams)
    seats = {seat.id: seat for seat in seats_for(work, match, players)}
    if names is None:
        fits = len(queue.layout) == len(teams)
        names = [team.name for team in queue.layout] if fits else team_names(len(teams))
    for name, team in zip(names, teams):
        own = [seats[player.id] for player in team]
        match.teams.append(Team(name=name, players=own, win_probability=0, ordinal=0))
    weigh(work, match)

    match.created_at = work.now_ms / 1000
    match.status = "placing" if work.config.delivery else "ready"
    work.seated = match
    work.counts.append(f"{match.queue} private")
    work.announce(MatchRecord(match, Bookkeeping()))


def seats_for(work: UnitOfWork, match: Match, players: Sequence[Player]) -> list[Seat]:
    """Each with the rating that the player is seated by."""
    queue, model = work.config.queues[match.queue], work.odds(match).model
    stored = work.load_skills(queue.rating, [player.id for player in players]) if queue.rating else {}
    if queue.rating and work.config.ratings[queue.rating].by_role:
        known = {role for team in queue.layout for role in team.roles}
        roles = {one.id: one.roles[0] for one in players if one.roles and one.roles[0] in known}
        stored = {name: skill and in_role(model, skill, roles.get(name)) for name, skill in stored.items()}
    given = _from_attributes(queue, players)
    return [
        _seat(model, one, given.get(one.id), None if one.guest else stored.get(one.id)) for one in players
    ]


def _region(match: Match, queue: QueueConfig, players: Sequence[Player]) -> str | None:
    """Unless it names one, the queue's region that most players measured, and then the nearest."""
    if not queue.regions or match.region in queue.regions:
        return match.region
    if match.region is not None:
        raise Invalid(f"region: queue {match.queue!r} has servers only in {', '.join(queue.regions)}")

    def rank(region: str) -> tuple[int, float]:
        pings = [player.rtt[region] for player in players if region in player.rtt]
        return -len(pings), max(pings, default=0)

    return min(queue.regions, key=rank)


def _board(name: str, queue: QueueConfig, teams: Sequence[Sequence[Player]]) -> str:
    if queue.rating is None:
        raise Invalid(f"rated: queue {name!r} has no board; give it a rating, or leave the match unrated")
    if len(teams) < 2:
        raise Invalid("rated: a rated match needs two teams or more")
    if guests := [player.id for team in teams for player in team if player.guest]:
        raise Invalid(f"rated: player {shorten(guests[0])} is a guest, and so cannot be rated")
    return queue.rating


def _from_attributes(queue: QueueConfig, players: Sequence[Player]) -> dict[str, float]:
    """The ratings that `rating_from` gives. A player may be a bare id, and then has the others' mean."""
    if (name := queue.rating_from) is None:
        return {}
    found = {}
    for player in players:
        value = attributes_of(player.attributes, queue.defaults).get(name) if name else None
        if value is None:
            continue
        if type_of(value) is not NUMBER or abs(value) > MAX_RATING:
            raise Invalid(
                f"player {shorten(player.id)}: attributes.{name}: is the rating, so it must be a number"
                f" within ±{MAX_RATING:,}, not {shorten(value)}"
            )
        found[player.id] = value
    mean = fmean(found.values()) if found else 0
    return {player.id: found.get(player.id, mean) for player in players}


def _seat(model: RatingModel, player: Player, given: float | None, stored: Skill | None) -> Seat:
    rated = player if given is None else Player(id=player.id, rating=points(given))
    seat = seat_of(player.id, model.declared(rated) or stored or model.initial())
    seat.guest, seat.loadout, seat.attributes = player.guest, player.loadout, player.attributes
    seat.role = player.roles[0] if player.roles else None
    return seat
