"""The bounds on a page of any listing."""

from matchmaker.errors import Invalid, shorten

MAX_PAGE = 1_000
MAX_OFFSET = 10**9


def page(limit: int, offset: int = 0) -> tuple[int, int]:
    """The first and last rank of a page."""
    if type(limit) is not int or not 1 <= limit <= MAX_PAGE:
        raise Invalid(f"limit: must be a whole number from 1 to {MAX_PAGE:,}, not {shorten(limit)}")
    if type(offset) is not int or not 0 <= offset <= MAX_OFFSET:
        raise Invalid(f"offset: must be a whole number from 0 to {MAX_OFFSET:,}, not {shorten(offset)}")
    return offset, offset + limit - 1
