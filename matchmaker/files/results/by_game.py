"""Results with a row for each game of two sides."""

import re
from collections.abc import Sequence

from matchmaker.errors import shorten
from matchmaker.files.columns import PLAYER
from matchmaker.files.results.rows import SHARES, Row, ranks_of, word
from matchmaker.rating.backtest import Game

_FIRSTS = ("home", "white", "team1", PLAYER)
_SECONDS = ("away", "black", "team2", "opponent")
_WINNERS, _LOSERS = ("winner", "winners"), ("loser", "losers")
# The first side's share of the win, by the word for the side that won.
_SIDES = {
    **dict.fromkeys(["1", "h", "home", "w", "white", "p1", "player1", "team1", "playera", "teama"], 1.0),
    **dict.fromkeys(["2", "away", "b", "black", "p2", "player2", "team2", "playerb", "teamb"], 0.0),
}
_UNFINISHED = "*"
_SCORE = re.compile(
    r"(1/2|[0-9]{1,9}(?:[.,][0-9]{1,9})?) *[-:\u2013\u2014\u2212] *(1/2|[0-9]{1,9}(?:[.,][0-9]{1,9})?)"
)


def has_two_sides(row: Row) -> bool:
    return bool(row.first_of(*_SECONDS, *_LOSERS, "away_score") or row.values.keys() <= {*_WINNERS, "date"})


def games_of_sides(rows: Sequence[Row]) -> list[Game]:
    fields = {field for row in rows for field in row.values}
    by_outcome = fields.isdisjoint(_FIRSTS + _SECONDS) or not fields.isdisjoint(_LOSERS)
    firsts, seconds = (_WINNERS, _LOSERS) if by_outcome else (_FIRSTS, _SECONDS)
    # A side that is missing is named after the other, so that `black` asks for `white`.
    usual = next(
        (pair for pair in zip(firsts, seconds) if not fields.isdisjoint(pair)), (firsts[0], seconds[0])
    )
    first, second = (
        next((field for field in side if field in fields), own) for side, own in zip((firsts, seconds), usual)
    )
    said = {word(row.values[field]) for row in rows if (field := row.first_of("result", "winner"))}
    words = _words(said, of_winner="result" not in fields, at_home=second == "away")
    # Players may be called 1 and 2. Their names count only if the column never means a side.
    by_name = all(_named(row, first, second) is not None or not _names_a_side(row) for row in rows)
    games, seen = [], set()
    for row in rows:
        teams = [row.names(first), row.names(second)]
        everyone = teams[0] + teams[1]
        if twice := [player for player in everyone if everyone.count(player) > 1]:
            raise row.error(f"{shorten(twice[0])} is on both sides, or on one twice; correct the row")
        # Each player's own log has the same game, from their side.
        if second == "opponent" and "game" in row.values:
            if (row.values["game"], row.at_ms, *teams[1], *teams[0]) in seen:
                continue
            seen.add((row.values["game"], row.at_ms, *everyone))
        named = _named(row, first, second) if by_name or not _names_a_side(row) else None
        share = _winners_share(row) if by_outcome else _share(row, words, first) if named is None else named
        at_home = second == "away" and not row.values.get("neutral")
        game = Game(row.at_ms, teams, ranks_of([1 - share, share]), at_home) if share is not None else None
        games.append(game or Game(row.at_ms, [], []))
    return games


def _words(said: set[str], *, of_winner: bool, at_home: bool) -> dict[str, float]:
    words = SHARES | _SIDES | {"a": 0.0 if at_home else 1.0}
    # Beside a 2, a 0 may be a draw or a loss. As a winner, it may be the first side or nobody.
    if "2" in said or of_winner:
        del words["0"]
    return words


def _names_a_side(row: Row) -> bool:
    return word(row.values.get("winner", "")) in ("0", "1", "2")


def _named(row: Row, first: str, second: str) -> float | None:
    """The first side's share, if the row's winner is one of the two by name."""
    if (winner := row.values.get("winner")) is not None:
        for spelled in (str, word):
            for field, share in ((first, 1.0), (second, 0.0)):
                if spelled(winner) == spelled(row.values.get(field)):
                    return share
    return None


def _winners_share(row: Row) -> float:
    values = row.values
    level = isinstance(values.get("score"), int | float) and values["score"] == values.get("away_score")
    return 0.5 if values.get("draw") or level or SHARES.get(word(values.get("result"))) == 0.5 else 1


def _share(row: Row, words: dict[str, float], first: str) -> float | None:
    """The first side's share of the win, or None for a game that was not finished."""
    if row.values.get("draw"):
        return 0.5
    field = row.first_of("away_score", "result", "winner")
    if field is None and isinstance(row.values.get("score"), str):
        field = "score"
    if field is None or field == "away_score":
        called = "home_score" if first == "home" else "score"
        return _by_scores(row.number("score", called), row.number("away_score"))
    if (said := word(row.values[field])) == _UNFINISHED:
        return None
    if scores := _SCORE.fullmatch(said):
        return _by_scores(*[float(part.replace("1/2", ".5").replace(",", ".")) for part in scores.groups()])
    if (share := words.get(said.replace(" ", "").replace("_", ""))) is None:
        cause = "is ambiguous" if said == "0" else "is unknown"
        fix = "write the winner's name, or draw" if field == "winner" else "write 1-0, 0-1 or 1/2-1/2"
        raise row.error(f"the {field} {shorten(row.values[field])} {cause}; {fix}")
    return share


def _by_scores(own: float, other: float) -> float:
    return 0.5 if own == other else float(own > other)
