"""Which of a match's seats make up each team's strength, after leavers and backfills."""

from itertools import takewhile

from matchmaker.models.matches import Match, Seat

Lineups = list[list[Seat]]


def as_made(match: Match) -> Lineups:
    return [[seat for seat in team.players if not seat.backfilled] for team in match.teams]


def as_played(match: Match) -> Lineups:
    """The teams when play began. A team that never turned up has forfeited, and is rated as it was made."""
    if match.started_at is None:
        return [_without_replacements(team.players) for team in match.teams]
    return [seats or starters for seats, starters in zip(at_the_start(match), as_made(match))]


def at_the_start(match: Match) -> Lineups:
    """Those who had a seat when play began, and took it."""
    joined = {
        player_id
        for entry in takewhile(lambda entry: entry.type != "started", match.timeline)
        if entry.type == "backfilled"
        for player_id in entry.detail["player_ids"]
    }
    absent = absentees(match)
    return [
        [
            seat
            for seat in team.players
            if seat.id not in absent and (seat.id in joined or not seat.backfilled)
        ]
        for team in match.teams
    ]


def absentees(match: Match) -> set[str]:
    """Those who were gone or cut off when play began, and never came. Without `begin_play`, nobody."""
    if match.started_at is None:
        return set()
    away, begun = set(), False
    for entry in match.timeline:
        begun = begun or entry.type == "started"
        if entry.type == "player_reconnected":
            away.discard(entry.player_id)
        elif entry.type in ("player_left", "player_disconnected") and not begun:
            away.add(entry.player_id)
    return {seat.id for seat in match.seats if seat.id in away and seat.state != "present"}


def let_down(match: Match, came: Lineups) -> list[bool]:
    """By team, whether an absence spoiled its game. With more than two teams, it spoils only its own."""
    short = [len(seats) < len(starters) for seats, starters in zip(came, as_made(match))]
    return short if len(short) > 2 else [any(short)] * len(short)


def _without_replacements(seats: list[Seat]) -> list[Seat]:
    """For a game that never said when play began: those who started, and those who made the team larger."""
    starters = [seat for seat in seats if not seat.backfilled]
    newcomers = [seat for seat in seats if seat.backfilled and seat.state != "left"]
    return starters + newcomers[sum(seat.state == "left" for seat in starters) :]
