"""Keeps an id as text in a spreadsheet, by a leading apostrophe that reading takes off again."""

import re

TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?|average:?", re.IGNORECASE)

_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# Whatever starts with no letter may be a formula, a number, a date, a time or an amount of money.
_AT_RISK = re.compile(
    rf"[\W\d].*|true|false|(?:{_MONTHS})[a-z]*[-\s./,]*\d[-\d\s./,:]*|{TOTAL.pattern}", re.IGNORECASE
)
_ENDS_IN_SPACE = re.compile(r"\s'*\Z")


def protect(text: str) -> str:
    if _ENDS_IN_SPACE.search(text):
        return f"'{text}'"  # Cells are trimmed, so a last space needs something after it.
    return f"'{text}" if _AT_RISK.fullmatch(text) else text


def unprotect(cell: str) -> str:
    """Undo `protect`, and only that: `'tis` keeps its apostrophe."""
    if cell.startswith("'"):
        for text in (cell[1:-1], cell[1:]):
            if protect(text) == cell:
                return text
    return cell
