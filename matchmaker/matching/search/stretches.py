"""Where a large match could lie: in which shared value, such as a region, and in which stretch of a range.

Each ticket may suit the anchor while too few of them suit each other. A small match finds that out within a
few seats. A large one would try every way to fill its last seats first.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from matchmaker.matching.search.filters.base import Filter


def stretches(
    filters: Sequence[Filter], states: Sequence[Any], candidates: int, players: int
) -> Iterator[int]:
    """Sets of candidates, of which one holds any so many players that the filters allow together."""
    if not (filters and players):
        yield candidates
        return
    # The window is the first filter. It has the most stretches, so it is asked last.
    for part in filters[-1].parts(states[-1], candidates, players):
        yield from stretches(filters[:-1], states[:-1], part, players)
