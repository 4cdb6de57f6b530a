"""Results with a row for each player of a game."""

import math
from collections.abc import Callable, Sequence

from matchmaker.errors import shorten
from matchmaker.files.columns import PLAYER
from matchmaker.files.results.rows import SHARES, Row, ranks_of, word
from matchmaker.models.fields import MAX_MATCH_SIZE
from matchmaker.rating.backtest import Game


def games_of_players(rows: Sequence[Row]) -> list[Game]:
    by_game: dict[str, list[Row]] = {}
    for row in rows:
        by_game.setdefault(row.text("game"), []).append(row)
    fields = {field for row in rows for field in row.values}
    outcome = next((field for field in _PLACES if field in fields), "score")
    return [_game(own, outcome) for own in by_game.values()]


def _by_word(row: Row) -> float:
    if (share := SHARES.get(word(said := row.text("result")))) is None:
        raise row.error(f"the result {shorten(said)} is unknown; write win, loss or draw")
    return -share


def _by_winner(row: Row) -> float:
    return word(row.text("winner")) != word(row.text(row.first_of("team") or PLAYER))


# The columns that can give a team's place, the surest first. Lower is better.
_PLACES: dict[str, Callable[[Row], float]] = {
    "rank": lambda row: row.number("rank"),
    "result": _by_word,
    "winner": _by_winner,
}


def _game(rows: Sequence[Row], outcome: str) -> Game:
    """With no other outcome, the higher sum of scores wins."""
    first, game = rows[0], shorten(rows[0].values["game"])
    if len(rows) > MAX_MATCH_SIZE:
        raise first.error(f"game {game} has over {MAX_MATCH_SIZE} players; check its column")
    places = [_PLACES[outcome](row) if outcome in _PLACES else -row.number("score") for row in rows]
    if outcome == "winner" and all(places) and SHARES.get(word(first.values["winner"])) != 0.5:
        raise first.error(f"the winner {shorten(first.values['winner'])} is no team of game {game}")
    in_teams = any("team" in row.values for row in rows)
    # Without teams each player is one, unless several won together.
    by_result = outcome == "result" and places.count(-1) > 1
    teams: dict[str, dict[str, float]] = {}
    players: dict[str, Row] = {}
    for row, place in zip(rows, places):
        if players.setdefault(player := row.text(PLAYER), row) is not row:
            raise row.error(f"player {shorten(player)} is in game {game} twice; keep one row")
        label = row.text("team").casefold() if in_teams else str(place) if by_result else player
        team = teams.setdefault(label, {})
        if outcome != "score" and team and place not in team.values():
            raise row.error(f"a team in game {game} has two {outcome}s; give its players the same")
        team[player] = place
    order = [math.fsum(t.values()) if outcome == "score" else min(t.values()) for t in teams.values()]
    return Game(
        max([row.at_ms for row in rows]),
        [[*team] for team in teams.values()],
        ranks_of(order),
        scores={player: row.number("score") for player, row in players.items() if "score" in row.values},
        roles={player: word(row.values["role"]) for player, row in players.items() if "role" in row.values},
    )
