"""Dates as people write them: `2024-03-01`, `1 Mar 2024`, `13/03/2024 18:05`, or as a number."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import partial

from dateutil import parser

_DAY_AND_MONTH = re.compile(r"(?<![\d:])(\d{1,2})([./-])(\d{1,2})\2\d{2,4}\b")
_NUMBER = re.compile(r"\d+(?:[.,]\d*)?")
# The numbers that can be dates, their unit in ms, and the one that is 1970. Each lies far from the others.
_COUNTS = (
    (range(10**4, 10**5), 86_400_000, 25_569),  # A spreadsheet's days, from 1927.
    (range(10**8, 10**10), 1_000, 0),  # Unix seconds, from 1973.
    (range(10**11, 10**13), 1, 0),  # Unix milliseconds.
)
# A date that reads differently under these two has left out its day, month or year.
_FILLERS = datetime(2000, 1, 1), datetime(2004, 3, 3)
# dateutil reads UTC+3 as POSIX does, which is three hours west.
_UTC_BEFORE_OFFSET = re.compile(r"(?:UTC|GMT)(?=[-+]\d)")
_DAY_SECONDS = 86_400


class _UnknownZone(Exception):
    pass


def _zone(name: str | None, offset: int | None) -> int | None:
    """Left to itself, dateutil takes a name such as EST for UTC, unless it is this machine's own."""
    if (name and offset is None) or abs(offset or 0) >= _DAY_SECONDS:
        raise _UnknownZone
    return offset


class Dates:
    """Reads one column. Whether the day or the month comes first is settled by the column as a whole."""

    def __init__(self, column: Iterable[str]) -> None:
        found = {(int(match[1]), int(match[3])) for match in map(_DAY_AND_MONTH.search, column) if match}
        day_first, month_first = (any(pair[place] > 12 for pair in found) for place in (0, 1))
        self._day_first = day_first if day_first != month_first else None

    def ms(self, text: str) -> int:
        """UTC unless it says otherwise. Raises a `ValueError` that goes after the value in a message."""
        for numbers, unit_ms, epoch in _COUNTS if _NUMBER.fullmatch(text) else ():
            if int(number := float(text[:20].replace(",", "."))) in numbers:
                return round((number - epoch) * unit_ms)
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = self._spelled_out(text)
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)

    def _spelled_out(self, text: str) -> datetime:
        numeric = _DAY_AND_MONTH.search(text)
        if numeric and self._day_first is None:
            raise ValueError(
                "is ambiguous, since the day or the month may come first; write it as 2024-03-01"
            )
        day_first = bool(numeric and self._day_first)
        read = partial(parser.parse, _UTC_BEFORE_OFFSET.sub(" ", text), dayfirst=day_first, tzinfos=_zone)
        try:
            (moment,) = {read(default=filler) for filler in _FILLERS}
        except _UnknownZone:
            raise ValueError("is in an unclear time zone; write it as UTC, or as +02:00") from None
        except (ValueError, ArithmeticError):
            raise ValueError("is not a whole date; write it as 2024-03-01, or in Unix seconds") from None
        return moment
