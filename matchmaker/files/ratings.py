"""Files of ratings, to import into a board or exported from one."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import IO

from matchmaker.errors import Invalid, shorten
from matchmaker.files import cells
from matchmaker.files.columns import PLAYER, Layout
from matchmaker.files.dates import Dates
from matchmaker.files.numbers import write_number
from matchmaker.files.records import Records
from matchmaker.files.spreadsheet import protect
from matchmaker.models.ratings import Rating, RatingRow

FORMATS = ("csv", "jsonl")

_LAYOUT = Layout(
    fields={
        PLAYER: cells.player_id,
        "id": cells.text,
        "rating": cells.points,
        "mu": cells.measure,
        "sigma": cells.measure,
        "games": cells.whole,
        "xp": cells.whole,
        "deviation": cells.measure,
        "volatility": cells.measure,
        "last_played": str,
        "role": cells.player_id,
    },
    aliases={"playerid": PLAYER, "gamesplayed": "games", "rd": "deviation"},
    hint=", or say which column is which, as in --column player=profile_id",
)
_NUMBERS = ("rating", "mu", "sigma", "games", "xp", "rank", "percentile")
# Written only for a board that has them.
OPTIONAL_COLUMNS = ("deviation", "volatility", "last_played", "tier", "role")


class RatingFile:
    """Each line and rating of a CSV or JSON Lines file; `-` is standard input. A bad row raises `Invalid`.

    Every pass streams the same rows.
    """

    def __init__(self, path: str | os.PathLike[str], columns: Mapping[str, str] | None = None) -> None:
        self._records = Records(path, _LAYOUT.naming(columns or {}))
        self.name = self._records.source.name

    def __iter__(self) -> Iterator[tuple[int, RatingRow]]:
        for line, record in self._records:
            if PLAYER not in record:
                raise self._records.source.error(line, "the player is empty; fill it in, or remove the row")
            record["player_id"] = record.pop(PLAYER)
            record.pop("id", None)  # Beside a player column, it is a database's row number.
            if (played := record.pop("last_played", "0")) not in ("0", "0.0"):
                record["last_played"] = self._seconds(line, played)
            yield line, self._records.validate(line, RatingRow, record)

    @cached_property
    def _dates(self) -> Dates:
        return Dates(record.get("last_played", "") for _, record in self._records)

    def _seconds(self, line: int, text: str) -> float:
        dates = self._dates  # Its pass may refuse another row, which is no fault of this one.
        try:
            return dates.ms(text) / 1000
        except ValueError as error:
            raise self._records.source.error(line, f"last_played {shorten(text)} {error}") from None


def write_ratings(rows: Iterable[Rating], stream: IO[str], format: str, optional: Sequence[str] = ()) -> int:
    """Write `csv` or `jsonl` that `RatingFile` reads back exactly, and return the number of rows."""
    if format not in FORMATS:
        raise Invalid(f"format: {shorten(format)} is unknown; use {' or '.join(FORMATS)}")
    if format == "csv":
        stream.write(",".join(["player_id", *_NUMBERS, *optional]) + "\n")
    count = 0
    for row in rows:
        stream.write((_csv_line(row, optional) if format == "csv" else json.dumps(row.model_dump())) + "\n")
        count += 1
    return count


def _csv_line(row: Rating, optional: Sequence[str]) -> str:
    return ",".join([_cell(getattr(row, field)) for field in ("player_id", *_NUMBERS, *optional)])


def _cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else write_number(value)
    text = protect(value)
    # The csv module leaves a semicolon bare, where some spreadsheets start a cell, and so a formula.
    return '"' + text.replace('"', '""') + '"' if any(char in text for char in ',;"') else text
