"""Figures, and measuring things against each other on a machine whose speed drifts."""

import gc
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from statistics import median

import redis

ROUNDS = 7


@dataclass
class Figure:
    """`at_least` or `at_most` is the project's target, if the figure has one."""

    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)

    def __str__(self) -> str:
        target = f">= {self.at_least:g}" if self.at_least else f"<= {self.at_most:g}" if self.at_most else ""
        verdict = "MISSED" if self.missed else ""
        return f"  {self.name:<70}{shown(self.value):>10} {self.unit:<6}{target:<10}{verdict}"


def shown(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"


def timed(work: Callable[[], object], per: int = 1) -> float:
    """Seconds for each of `per` items."""
    gc.collect()
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) / per


def alternate(*measures: Callable[[], float], rounds: int = ROUNDS) -> list[list[float]]:
    """Each measure's values, taken in turns after one round of warming up."""
    taken = [[measure() for measure in measures] for _ in range(rounds + 1)]
    return [list(values) for values in zip(*taken[1:])]


def ratio(numerators: list[float], denominators: list[float]) -> float:
    """The median of the rounds' own ratios."""
    return median(one / other for one, other in zip(numerators, denominators))


class Rounds:
    """The measures of each round, by name."""

    def __init__(self, taken: list[dict[str, float]]) -> None:
        self._taken = taken

    @classmethod
    def of(cls, load: Generator[dict[str, float], None, None], rounds: int) -> "Rounds":
        """That many of a load's rounds, after one of warming up."""
        with closing(load):
            return cls(*alternate(load.__next__, rounds=rounds))

    def values(self, name: str) -> list[float]:
        return [measures[name] for measures in self._taken]

    def median(self, name: str) -> float:
        return median(self.values(name))

    def over(self, other: "Rounds", name: str) -> float:
        return ratio(self.values(name), other.values(name))


def bare_zadd(connection: redis.Redis, count: int = 2_000) -> float:
    """Seconds for one ZADD round trip: the yardstick."""
    connection.unlink("yardstick")
    return timed(lambda: [connection.zadd("yardstick", {f"p{n}": n}) for n in range(count)], count)
