"""Files of past results: a row for each player of a game, a row for each game, or JSON matches."""

import os
from collections.abc import Iterable, Mapping

from matchmaker.errors import Invalid, shorten
from matchmaker.files.dates import Dates
from matchmaker.files.records import Records
from matchmaker.files.results.by_game import games_of_sides, has_two_sides
from matchmaker.files.results.by_player import games_of_players
from matchmaker.files.results.documents import game_of_document
from matchmaker.files.results.rows import LAYOUT, Row, name
from matchmaker.rating.backtest import Game


def read_results(path: str | os.PathLike[str], columns: Mapping[str, str] | None = None) -> list[Game]:
    """The file's games, oldest first, or in its own order if it has no dates. A bad row raises `Invalid`.

    A game that has no result, such as an unfinished one, has no teams.
    """
    records = Records(path, LAYOUT.naming(columns or {}), verbatim="teams")
    rows = [Row(records.source, line, record) for line, record in records]
    if not rows:
        raise Invalid(f"{records.source.name}: the file has no results")
    _read_dates(rows)
    if "teams" in rows[0].values:
        games = [game_of_document(records, row) for row in rows]
    else:
        games = games_of_sides(rows) if any(map(has_two_sides, rows)) else games_of_players(rows)
    return sorted(games, key=lambda game: game.at_ms)


def _read_dates(rows: list[Row]) -> None:
    for row in rows:
        if "teams" in row.values and (field := row.first_of("date", "ended_at", "created_at")):
            row.values["date"] = str(row.values[field])
    if written := {row.values["date"] for row in rows if "date" in row.values}:
        dates, known = Dates(written), dict[str, int]()
        for row in rows:
            text = row.text("date")
            try:
                row.at_ms = known[text] = known.get(text) or dates.ms(text)
            except ValueError as error:
                raise row.error(f"the date {shorten(text)} {error}") from None


def lookalikes(games: Iterable[Game]) -> list[list[str]]:
    """The groups of names that differ only in case, inner spaces or Unicode's spelling."""
    groups: dict[str, list[str]] = {}
    for player in dict.fromkeys(player for game in games for team in game.teams for player in team):
        groups.setdefault(" ".join(name(player).casefold().split()), []).append(player)
    return [names for names in groups.values() if len(names) > 1]
