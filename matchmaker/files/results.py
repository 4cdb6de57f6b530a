"""Files of past results: a row for each player of a game, or a row for each game of two sides."""

import math
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from matchmaker.errors import Invalid, shorten
from matchmaker.files import cells
from matchmaker.files.columns import PLAYER, Layout
from matchmaker.files.dates import Dates
from matchmaker.files.records import Record, Records
from matchmaker.files.source import Source
from matchmaker.models.fields import MAX_MATCH_SIZE
from matchmaker.rating.backtest import Game

# What a file with a row for each game calls these fields.
_OF_A_FIXTURE = {PLAYER: "home", "score": "home_score"}
# Rows with one of these would pass for one game.
_NO_VALUE = re.compile(r"n/?a|nan|null|none|-|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_Rows = Sequence[tuple[int, Record]]


def _name(value: Any) -> str:
    if type(value) not in (str, int):
        raise ValueError("is neither text nor a whole number")
    return unicodedata.normalize("NFKC", str(value))


def _game_id(value: Any) -> str:
    if _NO_VALUE.fullmatch(name := _name(value)):
        raise ValueError("stands for a missing value, and names no game; fill it in, or remove the row")
    return name


_LAYOUT = Layout(
    fields={
        PLAYER: cells.player_id,
        "game": _game_id,
        "team": _name,
        "score": cells.points,
        "rank": cells.whole,
        "away": cells.player_id,
        "away_score": cells.points,
        "date": str,
    },
    aliases={
        **dict.fromkeys(["playerid", "home", "hometeam"], PLAYER),
        **dict.fromkeys(["gameid", "match", "matchid"], "game"),
        **dict.fromkeys(["at", "ended", "endedat", "time", "timestamp"], "date"),
        "homescore": "score",
        "awayteam": "away",
        "place": "rank",
    },
    values=("score", "rank", "away_score"),
    example="game,player,team,score or home,away,home_score,away_score",
    hint=", or say which column is which, as in --column player=profile_id",
)


def read_results(path: str | os.PathLike[str], columns: Mapping[str, str] | None = None) -> list[Game]:
    """The file's games, oldest first, or in its own order if it has no dates. A bad row raises `Invalid`."""
    records = Records(path, _LAYOUT.naming(columns or {}))
    rows, source = list(records), records.source
    if not rows:
        raise Invalid(f"{source.name}: the file has no results")
    _read_dates(source, rows)
    if any("away" in row or "away_score" in row for _, row in rows):
        games = [_fixture(source, line, row) for line, row in rows]
    else:
        by_game: dict[str, list[tuple[int, Record]]] = {}
        for line, row in rows:
            by_game.setdefault(_text(source, line, row, "game"), []).append((line, row))
        outcome = "rank" if any("rank" in row for _, row in rows) else "score"
        games = [_game(source, own, outcome) for own in by_game.values()]
    return sorted(games, key=lambda game: game.at_ms)


def _read_dates(source: Source, rows: _Rows) -> None:
    if written := {row["date"] for _, row in rows if "date" in row}:
        dates, known = Dates(written), dict[str, int]()
        for line, row in rows:
            text = _text(source, line, row, "date")
            try:
                row["at_ms"] = known[text] = known.get(text) or dates.ms(text)
            except ValueError as error:
                raise source.error(line, f"the date {shorten(text)} {error}") from None


def _fixture(source: Source, line: int, row: Record) -> Game:
    row = {_OF_A_FIXTURE.get(field, field): value for field, value in row.items()}
    home, away = (_text(source, line, row, field) for field in ("home", "away"))
    if home == away:
        raise source.error(line, f"{shorten(home)} is on both sides; correct the row")
    scores = [_number(source, line, row, field) for field in ("home_score", "away_score")]
    return Game(row.get("at_ms", 0), [[home], [away]], _ranks([-score for score in scores]), at_home=True)


def _game(source: Source, rows: _Rows, outcome: str) -> Game:
    """Without teams, each player is one. The higher sum of scores wins, or the lower rank."""
    first_line, first = rows[0]
    game, in_teams = shorten(first["game"]), any("team" in row for _, row in rows)
    if len(rows) > MAX_MATCH_SIZE:
        raise source.error(first_line, f"game {game} has over {MAX_MATCH_SIZE} players; check its column")
    teams: dict[str, dict[str, float]] = {}
    for line, row in rows:
        player = _text(source, line, row, PLAYER)
        if any(player in team for team in teams.values()):
            raise source.error(line, f"player {shorten(player)} is in game {game} twice; keep one row")
        team = teams.setdefault(_text(source, line, row, "team").casefold() if in_teams else player, {})
        team[player] = _number(source, line, row, outcome)
        if outcome == "rank" and len(set(team.values())) > 1:
            raise source.error(line, f"a team in game {game} has two ranks; give its players the same")
    order = [
        min(team.values()) if outcome == "rank" else -math.fsum(team.values()) for team in teams.values()
    ]
    return Game(
        max(row.get("at_ms", 0) for _, row in rows), [[*team] for team in teams.values()], _ranks(order)
    )


def _ranks(lowest_wins: Sequence[float]) -> list[int]:
    places = sorted(lowest_wins)
    return [places.index(own) + 1 for own in lowest_wins]


def _text(source: Source, line: int, row: Record, field: str) -> str:
    if not (isinstance(value := row.get(field), str) and value.strip()):
        raise _lacks(source, line, field, "is missing or is not text")
    if _CONTROL.search(value := value.strip()):
        raise source.error(line, f"{field} {shorten(value)} has a control character; remove it")
    return value


def _number(source: Source, line: int, row: Record, field: str) -> float:
    value = row.get(field)
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e15:
        raise _lacks(source, line, field, "is missing or is no number")
    return value


def _lacks(source: Source, line: int, field: str, how: str) -> Invalid:
    fix = f"fill it in or remove the row, or if no row has it, name its column with --column {field}=HEADING"
    return source.error(line, f"{field!r} {how}; {fix}")


def lookalikes(games: Iterable[Game]) -> list[list[str]]:
    """The groups of names that differ only in case, inner spaces or Unicode's spelling."""
    groups: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for game in games for team in game.teams for name in team):
        groups.setdefault(" ".join(_name(name).casefold().split()), []).append(name)
    return [names for names in groups.values() if len(names) > 1]
