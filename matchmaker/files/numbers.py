"""Numbers as people write them: `1500.0`, `1500,5`, `1 500`, `1,500.5`, `1.5E+03`."""

import re
import unicodedata
from collections.abc import Callable

# Either fifteen hundred or one and a half.
AMBIGUOUS = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")

_PLAIN = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([., '\u2019])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")


def read_number(text: str, is_decimal_mark: Callable[[str], bool] = lambda mark: False) -> float:
    """A number, or a `ValueError` that goes after the value in a message."""
    if not text.isascii() and not any(char.isdigit() and not char.isdecimal() for char in text):
        text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if (unclear := AMBIGUOUS.fullmatch(text)) and not is_decimal_mark(unclear[1]):
        large, small = text.replace(unclear[1], ""), text.replace(",", ".")
        raise ValueError(f"is ambiguous; write {large} if it has thousands, or {small}0 if it has decimals")
    if _PLAIN.fullmatch(text):
        return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped[1], "").replace(",", "."))
    raise ValueError("is not a number; write it in digits, such as 1500")


def write_number(number: float) -> str:
    """Every digit of a float, in a form that is never ambiguous."""
    text = repr(number)
    return text + "0" if AMBIGUOUS.fullmatch(text) else text
