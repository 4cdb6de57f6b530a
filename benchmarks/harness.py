"""Figures, and measuring things against each other on a machine whose speed drifts."""

import gc
import time
from collections.abc import Callable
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


def bare_zadd(connection: redis.Redis, count: int = 2_000) -> float:
    """Seconds for one ZADD round trip: the yardstick."""
    connection.unlink("yardstick")
    return timed(lambda: [connection.zadd("yardstick", {f"p{n}": n}) for n in range(count)], count)
