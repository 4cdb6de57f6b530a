"""Who arrives when, and for how long they are willing to wait."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from matchmaker.models.fields import POINTS_PER_MU
from matchmaker.models.tickets import Player, Ticket

# All of them are held in memory.
MAX_TICKETS = 500_000

MAX_DURATION = 7 * 86_400

_HOUR = 3_600
_PEAK_HOUR = 20
# Of the log-normal: four in five players leave between half and twice the median.
_PATIENCE_SIGMA = 0.54
_PAUSE_BETWEEN_GAMES = (5, 30)

Weights = Mapping[str, float]


@dataclass(frozen=True)
class Demand:
    """The command's options of the same names. None leaves the choice to the queue or the file."""

    seed: int = 1
    duration: float | None = None
    rate: float = 2
    daily: float = 0
    start_hour: float = 0
    rate_steps: Sequence[float] | None = None
    patience: float | None = None
    ratings: str | None = None
    rating_mean: float = 1_500
    rating_sd: float = 300
    sigma: float = 3
    parties: Weights | None = None
    roles: Weights | None = None
    flexible: float = 0
    sides: Weights | None = None
    regions: Weights | None = None
    pings: str | None = None
    attributes: Mapping[str, Weights] = field(default_factory=dict)
    allow_bots: float = 1
    again: float = 0
    game: float = 600
    queues: Weights | None = None
    also: float = 0

    def random(self, purpose: str) -> random.Random:
        """A stream for each purpose, so that changing one option leaves the rest of the traffic alone."""
        return random.Random(f"{self.seed} {purpose}")


DEFAULT_DURATION = _HOUR
DEFAULT_PATIENCE = 300


class Arrival(NamedTuple):
    """Seconds from the start; `patience` is `inf` for a ticket that never gives up."""

    at: float
    ticket: Ticket
    patience: float


@dataclass
class Traffic:
    """`notes` tell the reader what was made up or assumed."""

    arrivals: list[Arrival]
    duration: float
    notes: list[str]
    # Says who comes back after a game. Without it, nobody does.
    demand: Demand | None = None


def arrival_times(demand: Demand, duration: float) -> Iterator[float]:
    """A Poisson process, thinned to the daily curve and the steps."""
    rng, at, steps = demand.random("arrivals"), 0.0, demand.rate_steps or [1]
    while (at := at + rng.expovariate(demand.rate * (1 + demand.daily))) < duration:
        hour = demand.start_hour + at / _HOUR
        level = 1 + demand.daily * math.cos(math.tau * (hour - _PEAK_HOUR) / 24)
        if rng.random() * (1 + demand.daily) < level * steps[int(at / duration * len(steps))]:
            yield at


def comeback(demand: Demand, ticket: Ticket, game_ends_at: float) -> Arrival | None:
    """The next ticket of these players, if they play again. The same under every configuration."""
    rng = demand.random(f"again {ticket.id}")
    if rng.random() >= demand.again:
        return None
    first, _, number = ticket.id.partition(".")
    patience = (demand.patience or DEFAULT_PATIENCE) * rng.lognormvariate(0, _PATIENCE_SIGMA)
    again = ticket.model_copy(update={"id": f"{first}.{int(number or 1) + 1}"})
    return Arrival(game_ends_at + rng.uniform(*_PAUSE_BETWEEN_GAMES), again, patience)


def patiences(demand: Demand, median: float) -> Iterator[float]:
    rng = demand.random("patience")
    while True:
        yield median * rng.lognormvariate(0, _PATIENCE_SIGMA)


def describe_arrivals(demand: Demand) -> str:
    curve = f", ±{demand.daily:.0%} over the day, from hour {demand.start_hour:g}" if demand.daily else ""
    rates = ", then ".join(f"{demand.rate * step:g}" for step in demand.rate_steps or [1])
    again = f" After a game of {demand.game:g} s, {demand.again:.0%} queue again." if demand.again else ""
    return f"Arrivals: {rates} a second{curve}.{again}"


def describe_patience(median: float) -> str:
    return "Patience: unlimited." if math.isinf(median) else f"Patience: a median of {median:g} s."


def rating_of(player: Player) -> int:
    return round(POINTS_PER_MU * (player.mu or 0)) if player.rating is None else player.rating


def mean_rating(ticket: Ticket) -> float:
    return fmean([rating_of(player) for player in ticket.players])
