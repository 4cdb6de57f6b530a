"""Figures and limits, as `explain` says them to a player."""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.schedule import Schedule

_VALUES_SHOWN = 5
_SECONDS_UP_TO = 120
_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60), ("s", 1))


def number(value: float) -> str:
    return f"{round(value, 2):.12g}"


def seconds(ms: float) -> str:
    """A time to come. It is rounded up, so that nothing is promised early."""
    return duration(math.ceil(ms / 1000))


def duration(total_seconds: float) -> str:
    """In seconds up to two minutes, and then in its two largest units."""
    if total_seconds < _SECONDS_UP_TO:
        return f"{number(total_seconds)} s"
    whole = int(total_seconds)
    large, small = next(pair for pair in pairwise(_UNITS) if whole >= pair[0][1])
    many, rest = divmod(whole, large[1])
    return f"{many} {large[0]}" + (f" {rest // small[1]} {small[0]}" if rest >= small[1] else "")


def whose_ping(ticket: Candidate, region: str) -> str:
    """A party's ping is its worst member's, who is named so that the others are not blamed."""
    if len(ticket.members) == 1:
        return "Your ping"
    worst = max(ticket.members, key=lambda member: (member.rtt or {}).get(region, 0))
    return f"{worst.id}'s ping"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def values_in_words(values: Iterable[object]) -> list[str]:
    """A party's values of one attribute: each once, and only the first few."""
    items: dict[str, None] = {}
    for value in values:
        if isinstance(value, Mapping):
            value = [f"{key} {number(figure)}" for key, figure in value.items()]
        for item in value if isinstance(value, list | tuple) else [value]:
            items[number(item) if isinstance(item, int | float) else str(item)] = None
    return [*list(items)[:_VALUES_SHOWN], *["more"] * (len(items) > _VALUES_SHOWN)] or ["empty"]


def limit_in_words(limit: Schedule, waited_ms: int) -> str:
    """Completes "the limit is …", with its next step."""
    now = limit.at(waited_ms)
    for step_ms, value in zip(limit.steps_ms, limit.values):
        if step_ms > waited_ms and value != now:
            change = "is lifted" if value == math.inf else f"rises to {number(value)}"
            return f"{number(now)}, and {change} in {seconds(step_ms - waited_ms)}"
    return number(now)
