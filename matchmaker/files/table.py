"""The rows of a CSV file."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from matchmaker.errors import shorten
from matchmaker.files import cells
from matchmaker.files.columns import Column, Layout
from matchmaker.files.header import Header
from matchmaker.files.numbers import AMBIGUOUS
from matchmaker.files.source import Source
from matchmaker.files.spreadsheet import TOTAL, unprotect

_DECIMALS = re.compile(r"[-+]?[0-9]*([.,])[0-9]+")
_THREE_DECIMALS = re.compile(r"[-+]?[0-9]*([.,])[0-9]{3,}")
_HUNDREDS = re.compile(r"[-+]?[1-9][0-9]{2,}")
_SPLIT_NUMBER = re.compile(r"(?:^|,)-?[0-9]+,[0-9]+(?:,|$)")


class Table:
    def __init__(self, source: Source, header: Header, layout: Layout) -> None:
        self._source = source
        self._header = header
        self._players, self._values = layout.players, layout.values
        try:
            self._found = layout.columns(header.headings)
        except ValueError as error:
            raise source.error(header.line, error) from None
        self.columns = [column and self._for_cells(column) for column in self._found]
        self._marks: dict[cells.Reader, set[str]] = {}
        self._grouping: dict[tuple[cells.Reader, str], bool] = {}

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's first line and trimmed cells, which line up with `columns`."""
        places = {column.field: index for index, column in enumerate(self.columns) if column}
        player = next(places[field] for field in self._players if field in places)
        needed = max([player, *[index for field, index in places.items() if field in self._values]])
        named = [index for index, heading in enumerate(self._header.headings) if heading.strip()]
        # Columns before the first heading are row numbers; later ones may hold the rest of a split value.
        gaps = [index for index in range(named[0], named[-1]) if index not in named]
        width = len(self.columns)
        line, row = 0, None
        for line, row in self._split():
            if len(row) <= needed:
                raise self._misfit(line, row, "has too few cells; check its separators")
            if (
                any(row[named[-1] + 1 :])
                or (gaps and any(any(row[index : index + 1]) for index in gaps))
                or (len(row) > width and _SPLIT_NUMBER.search(self._header.separator.join(row)))
            ):
                fix = f"name its column, or put quotes around a value that holds {self._header.separator!r}"
                raise self._misfit(line, row, f"has a cell with no heading; {fix}")
            yield line, row
        if row and TOTAL.fullmatch(name := row[player]):
            raise self._misfit(line, row, f"looks like a total; remove it, or write '{name} for a player")

    def _split(self) -> Iterator[tuple[int, list[str]]]:
        above = self._header.line
        lines = islice(self._source.lines(), above, None)
        reader = csv.reader(lines, delimiter=self._header.separator, skipinitialspace=True, strict=True)
        line = above + 1
        try:
            for raw in reader:
                if any(row := [cell.strip() for cell in raw]):
                    yield line, row
                line = above + reader.line_num + 1
        except csv.Error as error:
            raise self._source.error(line, f"cannot be split ({error}); check its quotes") from None

    def _misfit(self, line: int, row: list[str], cause: str) -> ValueError:
        return self._source.error(line, f"{shorten(self._header.separator.join(row))} {cause}")

    def _for_cells(self, column: Column) -> Column:
        if column.read is cells.player_id:
            return column._replace(read=unprotect)
        kind, marks = column.read, {}
        if kind in (cells.measure, cells.points, cells.score):
            marks["is_decimal_mark"] = partial(self._is_decimal, kind)
        if kind in (cells.whole, cells.points, cells.score):
            marks["groups"] = partial(self._groups, kind)
        return column._replace(read=partial(kind, **marks)) if marks else column

    def _cells(self, kind: cells.Reader) -> Iterator[str]:
        places = [index for index, column in enumerate(self._found) if column and column.read is kind]
        return (row[index] for _, row in self._split() for index in places if index < len(row))

    def _groups(self, kind: cells.Reader, mark: str) -> bool:
        """Whether the file settles that a number such as 1,200 is in the thousands, and the rest whole."""
        separator = self._header.separator
        if mark == "." and separator != ";":
            return False
        if (kind, mark) not in self._grouping:
            settled = mark == separator
            for cell in self._cells(kind):
                if AMBIGUOUS.fullmatch(cell):
                    settled = settled or (kind is cells.whole and not cell.endswith("000"))
                elif (number := _DECIMALS.fullmatch(cell)) and number[1] == mark:
                    settled = False
                    break
                else:
                    settled = settled or bool(_HUNDREDS.fullmatch(cell))
            self._grouping[kind, mark] = settled
        return self._grouping[kind, mark]

    def _is_decimal(self, kind: cells.Reader, mark: str) -> bool:
        """Whether the file settles that the mark in a number such as 8.333 starts its decimals."""
        if kind is cells.measure and mark == "." and self._header.separator == ",":
            return True  # Where a point marks thousands, commas mark decimals and so cannot separate cells.
        if kind not in self._marks:
            proof = _DECIMALS if kind is cells.measure else _THREE_DECIMALS
            self._marks[kind] = {
                number[1]
                for cell in self._cells(kind)
                if (number := proof.fullmatch(cell)) and not AMBIGUOUS.fullmatch(cell)
            }
        return self._marks[kind] == {mark}
