"""Finds a table's header and its separator, below any title."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from matchmaker.errors import shorten
from matchmaker.files.columns import Layout, plain
from matchmaker.files.source import Source

HEADER_WITHIN_LINES = 50

_SEPARATORS = ",;\t"
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n ])"?[,;\s]*', re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[0-9][0-9.,]*")


class Header(NamedTuple):
    line: int
    separator: str
    headings: list[str]


def find_header(source: Source, opening: Sequence[str], layout: Layout) -> Header:
    """The earliest of the opening lines that names the most known columns."""
    first = next(number for number, line in enumerate(opening, 1) if line.strip())
    hint = _EXCEL_HINT.fullmatch(opening[first - 1])
    candidates = [
        Header(number, separator, _split(line, separator))
        for number, line in enumerate(opening, 1)
        for separator in (hint[1] if hint else _SEPARATORS)
    ]
    header = max(candidates, key=lambda candidate: layout.likeness(candidate.headings))
    if not layout.likeness(header.headings):
        raise source.error(
            first,
            f"found {shorten(opening[first - 1].strip())} and no header with a 'player' column; "
            f"start the file with a line such as {layout.example}{layout.hint}",
        )
    if header.line > 1 and _is_data(_split(opening[header.line - 2], header.separator), header, layout):
        raise source.error(
            header.line - 1,
            f"{shorten(opening[header.line - 2].strip())} looks like a row, but is above the header; "
            "move it down or, if it is a title, put an empty line after it",
        )
    return header


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _is_data(cells: list[str], header: Header, layout: Layout) -> bool:
    """Sorting a whole sheet moves its header down among the rows, which must not pass for a title."""
    return len(cells) == len(header.headings) and any(
        layout.aliases.get(plain(heading)) in layout.values and _NUMBER.fullmatch(cell.strip())
        for heading, cell in zip(header.headings, cells)
    )
