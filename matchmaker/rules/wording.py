"""Figures and limits, as `explain` says them to a player."""

import math
from collections.abc import Iterable, Mapping

from matchmaker.rules.schedule import Schedule

_VALUES_SHOWN = 5


def number(value: float) -> str:
    return f"{round(value, 2):.12g}"


def seconds(ms: float) -> str:
    """Rounded up, so that nothing is promised early."""
    return f"{math.ceil(ms / 1000)} s"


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
