"""Turns a CSV cell, or a loosely typed JSON value, into what its column holds.

Each reader raises a `ValueError` that goes after the value in a message. What it does not recognise, it
passes on for the model to refuse.
"""

import re
from collections.abc import Callable
from typing import Any

from pydantic_core import from_json

from matchmaker.files.numbers import AMBIGUOUS, read_number

Reader = Callable[[Any], Any]

_YES_OR_NO = {
    **dict.fromkeys(["true", "yes", "y", "1", "1.0"], True),
    **dict.fromkeys(["false", "no", "n", "0", "0.0"], False),
}
_LIST_SEPARATOR = re.compile(r"[|;,]")
_NO_NUMBER = re.compile(r"[^\W\deE]|[\d\s][-:\u2013\u2014]|[*/]")
_EXACT_DIGITS = 15


def text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def player_id(value: Any) -> Any:
    """Text that a spreadsheet may have needed protecting from; the table takes the protection off."""
    return text(value)


def whole(value: Any, groups: Callable[[str], bool] = lambda mark: mark == ",") -> Any:
    """`groups` says whether the mark in a number such as 1,200 sets off its thousands."""
    if isinstance(value, str):
        if value.isdecimal() and len(value) <= _EXACT_DIGITS:
            return int(value)
        value = points(value, groups=groups)
    if isinstance(value, float):
        if not value.is_integer():
            raise ValueError("is not a whole number; round it")
        return int(value)
    return value


def measure(value: Any, is_decimal_mark: Callable[[str], bool] = lambda mark: mark == ".") -> Any:
    """A number that often has three decimals, and is seldom in the thousands."""
    return read_number(value, is_decimal_mark) if isinstance(value, str) else value


def points(
    value: Any,
    is_decimal_mark: Callable[[str], bool] = lambda mark: False,
    groups: Callable[[str], bool] = lambda mark: False,
) -> Any:
    """A number that may have decimals, and is often in the thousands."""
    if isinstance(value, str) and (unclear := AMBIGUOUS.fullmatch(value)) and groups(unclear[1]):
        value = value.replace(unclear[1], "")
    return measure(value, is_decimal_mark)


def score(value: Any, **marks: Callable[[str], bool]) -> Any:
    """Points, or text such as `2-1`."""
    return value if isinstance(value, str) and _NO_NUMBER.search(value) else points(value, **marks)


def yes_or_no(value: Any) -> bool:
    answer = _YES_OR_NO.get(str(value).strip().lower())
    if answer is None:
        raise ValueError("is neither true nor false; write one of them")
    return answer


def names(value: Any) -> Any:
    if not isinstance(value, str):
        return [text(item) for item in value] if isinstance(value, list) else value
    if value.startswith('["'):
        return nested(value)
    return [name for part in _LIST_SEPARATOR.split(value) if (name := part.strip())]


def attribute(value: Any) -> Any:
    if isinstance(value, str) and "|" in value:
        return [choice for part in value.split("|") if (choice := part.strip())]
    return text(value)


def nested(value: Any) -> Any:
    try:
        return from_json(value) if isinstance(value, str) else value
    except ValueError as error:
        raise ValueError(f"is not JSON ({error})") from None
