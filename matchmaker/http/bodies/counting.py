"""Counts a body's JSON values before it is parsed. Parsed, the three bytes of `{},` take seventy."""

import re
from collections.abc import Iterator
from itertools import islice

from matchmaker.errors import Invalid

# Twice what fits in the 65,536 bytes of a ticket or an assignment.
MAX_VALUES = 65_536

_TEXT_OR_MARK = re.compile(rb'"[^"]*"|([\[\]{},])')


def most_values(body: bytes) -> int:
    """Quick, and never too low. Commas and brackets inside text count too."""
    return body.count(b",") + body.count(b"[") + body.count(b"{")


def marks(body: bytes) -> Iterator[re.Match[bytes]]:
    """The commas and brackets that are not inside text."""
    unescaped = body.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    return (found for found in _TEXT_OR_MARK.finditer(unescaped) if found[1])


def limit_values(body: bytes, name: str = "body") -> None:
    if most_values(body) <= MAX_VALUES:
        return
    openings = (mark for mark in marks(body) if mark[1] in b",[{")
    # A zero byte means UTF-16 or UTF-32, which the parser takes but `marks` would misread.
    if b"\0" in body or next(islice(openings, MAX_VALUES, None), None):
        raise Invalid(
            f"{name}: has over {MAX_VALUES:,} JSON values, counting nested ones; send less at a time"
        )
