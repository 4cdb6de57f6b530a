"""A private match between named players, which is never rated."""

from collections.abc import Sequence

from matchmaker.config.queues import team_names
from matchmaker.errors import Invalid
from matchmaker.lifecycle.backfill import weigh
from matchmaker.lifecycle.loadouts import check_loadouts
from matchmaker.lifecycle.record import Ledger, MatchRecord
from matchmaker.lifecycle.scene import Scene
from matchmaker.models.fields import MAX_MATCH_SIZE
from matchmaker.models.matches import Match, Seat, Team
from matchmaker.models.tickets import Player
from matchmaker.rating.models.protocol import RatingModel
from matchmaker.rating.seats import seat_of
from matchmaker.rating.skill import Skill


def challenge(scene: Scene, match: Match, teams: Sequence[Sequence[Player]]) -> None:
    """Seat the teams, in the order given, in `match`, and start it."""
    queue = scene.config.queues[match.queue]
    players = [player for team in teams for player in team]
    match.player_ids = [player.id for player in players]
    if len(set(match.player_ids)) < len(players):
        raise Invalid("teams: one player is in the match twice")
    if len(players) > MAX_MATCH_SIZE:
        raise Invalid(f"teams: a match has at most {MAX_MATCH_SIZE} players")
    check_loadouts(queue, players)
    model = scene.odds(match).model
    stored = scene.load_skills(queue.rating, match.player_ids) if queue.rating else {}
    names = (
        [team.name for team in queue.layout] if len(queue.layout) == len(teams) else team_names(len(teams))
    )
    for name, team in zip(names, teams):
        seats = [_seat(model, player, None if player.guest else stored.get(player.id)) for player in team]
        match.teams.append(Team(name=name, players=seats, win_probability=0, ordinal=0))
    weigh(scene, match)

    match.created_at = scene.now_ms / 1000
    match.status = "placing" if scene.config.delivery else "ready"
    scene.seated = match
    scene.counts.append(f"{match.queue} private")
    scene.announce(MatchRecord(match, Ledger()))


def _seat(model: RatingModel, player: Player, stored: Skill | None) -> Seat:
    seat = seat_of(player.id, model.declared(player) or stored or model.initial())
    seat.guest, seat.loadout, seat.attributes = player.guest, player.loadout, player.attributes
    seat.role = player.roles[0] if player.roles else None
    return seat
