"""Lower and upper bounds of a rule, which must leave room for a value."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Self

from pydantic import model_validator

from matchmaker.rules.protocol import Clock, Rule
from matchmaker.rules.schedule import AtLeast, AtMost, Schedule
from matchmaker.rules.wording import number

_WORDS = {"min": "at least", "above": "above", "max": "at most", "below": "below"}


class Bounded(Rule):
    """A rule with `min`, `max` or both, on a number that is never negative."""

    min: AtLeast | None = None
    max: AtMost | None = None

    def bounds(self, clock: Clock) -> tuple[float, float]:
        waited_ms = clock.waited_ms
        return self.min.at(waited_ms) if self.min else 0, self.max.at(waited_ms) if self.max else math.inf

    @model_validator(mode="after")
    def _has_bounds(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        check_room(self.schedules())
        return self


def bounds_in_words(bounds: Mapping[str, Schedule], clock: Clock) -> str:
    """Those that bind now, as in "at least 2 and at most 5"."""
    now = {words: bounds[key].at(clock.waited_ms) for key, words in _WORDS.items() if key in bounds}
    return " and ".join(f"{words} {number(value)}" for words, value in now.items() if math.isfinite(value))


def check_room(bounds: Mapping[str, Schedule]) -> None:
    """Bounds only relax, so if their last steps leave no room for a value, no step does."""
    lows, highs = ([key for key in keys if key in bounds] for keys in (("min", "above"), ("max", "below")))
    last = {key: bounds[key].values[-1] for key in lows + highs}
    said = {key: f"{last[key]}{' at last' * (len(bounds[key].values) > 1)}" for key in last}
    for key, value in last.items():
        if value == (math.inf if key in lows else -math.inf):
            raise ValueError(f"{key} is {said[key]}, which no value meets; leave it out for no limit")
    for low, high in product(lows, highs):
        if last[low] > last[high]:
            raise ValueError(
                f"{low} is {said[low]}, above {high}, which is {said[high]}; no value meets both"
            )
        if last[low] == last[high] and (low, high) != ("min", "max"):
            raise ValueError(
                f"{low} is {said[low]} and {high} is {said[high]}, so no value meets both;"
                " min and max include their own value"
            )
