"""Which of a match's seats make up each team's strength, after leavers and backfills."""

from itertools import takewhile

from matchmaker.models.matches import Match, Seat

Lineups = list[list[Seat]]


def as_made(match: Match) -> Lineups:
    return [[seat for seat in team.players if not seat.backfilled] for team in match.teams]


def as_played(match: Match) -> Lineups:
    """The teams when play began."""
    if match.started_at is None:
        return [_without_replacements(team.players) for team in match.teams]
    joined, left = set(), set()
    for entry in takewhile(lambda entry: entry.type != "started", match.timeline):
        if entry.type == "backfilled":
            joined.update(entry.detail["player_ids"])
        elif entry.type == "player_left":
            left.add(entry.player_id)
    present = [
        [seat for seat in team.players if seat.id not in left and (seat.id in joined or not seat.backfilled)]
        for team in match.teams
    ]
    # A team that never turned up has forfeited, and is rated as it was made.
    return [seats or starters for seats, starters in zip(present, as_made(match))]


def _without_replacements(seats: list[Seat]) -> list[Seat]:
    """For a game that never said when play began: those who started, and those who made the team larger."""
    starters = [seat for seat in seats if not seat.backfilled]
    newcomers = [seat for seat in seats if seat.backfilled and seat.state != "left"]
    return starters + newcomers[sum(seat.state == "left" for seat in starters) :]
