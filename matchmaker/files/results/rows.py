"""The columns that a file of results may have, and one row of them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matchmaker.errors import Invalid, shorten
from matchmaker.files import cells
from matchmaker.files.columns import PLAYER, Layout
from matchmaker.files.records import Record
from matchmaker.files.source import Source

# A game's own share of the win, by the word for it.
SHARES = {
    **dict.fromkeys(["1", "1.0", "1,0", "w", "win", "won", "winner", "victory", "true", "yes", "y"], 1.0),
    **dict.fromkeys(
        ["0", "0.0", "0,0", "l", "loss", "lose", "lost", "loser", "defeat", "false", "no", "n"], 0.0
    ),
    **dict.fromkeys(["0.5", "0,5", ".5", "1/2", "=", "d", "x", "t", "draw", "drawn", "tie", "tied"], 0.5),
}

# Rows with one of these would pass for one game.
_NO_VALUE = re.compile(r"n/?a|nan|null|none|-|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def name(value: Any) -> str:
    if type(value) not in (str, int):
        raise ValueError("is neither text nor a whole number")
    return unicodedata.normalize("NFKC", str(value))


def word(value: Any) -> str:
    return unicodedata.normalize("NFKC", str(value)).replace("\N{FRACTION SLASH}", "/").strip().casefold()


def _game_id(value: Any) -> str:
    if _NO_VALUE.fullmatch(found := name(value)):
        raise ValueError("stands for a missing value, and names no game; fill it in, or remove the row")
    return found


def _headings(field: str, headings: str) -> dict[str, str]:
    return dict.fromkeys(headings.split(), field)


def _of_side(field: str, sides: str, endings: str = "name id") -> dict[str, str]:
    return {side + ending: field for ending in ("", *endings.split()) for side in sides.split()}


_FIRST, _SECOND = "player1 playera p1", "player2 playerb p2"
LAYOUT = Layout(
    fields={
        PLAYER: cells.player_id,
        "game": _game_id,
        "team": name,
        "role": name,
        "score": cells.score,
        "rank": cells.whole,
        "result": str,
        **dict.fromkeys(["home", "away", "white", "black", "opponent", "winner", "loser"], cells.player_id),
        **dict.fromkeys(["team1", "team2"], cells.attribute),
        **dict.fromkeys(["winners", "losers"], cells.names),
        "away_score": cells.score,
        "draw": cells.yes_or_no,
        "neutral": cells.yes_or_no,
        "date": str,
    },
    aliases={
        "playerid": PLAYER,
        **_headings("game", "gameid match matchid"),
        **_headings("date", "ended endedat timestamp"),
        "hometeam": "home",
        "homescore": "score",
        "awayteam": "away",
        "place": "rank",
    },
    also={
        **_of_side(PLAYER, f"player {_FIRST}"),
        **_of_side("opponent", f"opponent {_SECOND}"),
        **_of_side("white", "white", "player name id"),
        **_of_side("black", "black", "player name id"),
        **_of_side("winner", "winner winningteam"),
        **_of_side("loser", "loser losingteam"),
        **_of_side("team1", "team1 teama"),
        **_of_side("team2", "team2 teamb"),
        **_of_side("away", "visitor"),
        **_headings("team", "teamid teamname"),
        **_headings("score", "score1 scorea homegoals fthg winnerscore playerscore whitescore"),
        **_headings("away_score", "score2 scoreb awaygoals ftag loserscore opponentscore blackscore"),
        **{f"{side}score": "score" for side in f"{_FIRST} team1 teama".split()},
        **{f"{side}score": "away_score" for side in f"{_SECOND} team2 teamb visitor".split()},
        **_headings("rank", "placement"),
        **_headings("result", "outcome won win ftr"),
        **_headings("draw", "tie isdraw"),
        **_headings("date", "datetime playedat utcdate tourneydate gamedate matchdate createdat at time"),
    },
    players=(PLAYER, "home", "white", "team1", "loser", "losers"),
    values=("score", "rank", "away_score", "result", "winner", "winners"),
    example="game,player,team,score or winner,loser or home,away,home_score,away_score",
    hint=", or say which column is which, as in --column player=profile_id",
)


@dataclass(slots=True)
class Row:
    source: Source
    line: int
    values: Record
    at_ms: int = 0

    def error(self, cause: str) -> Invalid:
        return self.source.error(self.line, cause)

    def first_of(self, *fields: str) -> str | None:
        return next((field for field in fields if self.values.get(field) is not None), None)

    def text(self, field: str) -> str:
        return self._text(field, self.values.get(field))

    def names(self, field: str) -> list[str]:
        value = self.values.get(field)
        listed = value if isinstance(value, list) and value else [value]
        return [self._text(field, cells.text(one)) for one in listed]

    def number(self, field: str, called: str | None = None) -> float:
        value = self.values.get(field)
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e15:
            raise self._lacks(called or field, "is missing or is no number")
        return value

    def _text(self, field: str, value: Any) -> str:
        if not (isinstance(value, str) and value.strip()):
            raise self._lacks(field, "is missing or is not text")
        if _CONTROL.search(text := value.strip()):
            raise self.error(f"{field} {shorten(text)} has a control character; remove it")
        return text

    def _lacks(self, field: str, how: str) -> Invalid:
        fix = f"or if no row has it, name its column with --column {field}=HEADING"
        return self.error(f"{field!r} {how}; fill it in or remove the row, {fix}")


def ranks_of(lowest_wins: Sequence[float]) -> list[int]:
    places = sorted(lowest_wins)
    return [places.index(own) + 1 for own in lowest_wins]
