"""Where a round's duels are played."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from matchmaker.config.ladders import ArenaConfig
from matchmaker.config.spawns import Point


class Venue(NamedTuple):
    name: str
    ct: Point
    t: Point


def draw(arenas: Sequence[ArenaConfig], rng: random.Random) -> list[Venue]:
    """Every arena once, by rank, in a uniformly random order and with a random spawn on each side."""
    shuffled = rng.sample(arenas, len(arenas))
    return [Venue(arena.name, rng.choice(arena.ct), rng.choice(arena.t)) for arena in shuffled]
