"""One player's stored rating."""

import math
from typing import NamedTuple

from matchmaker.config.boards import BoardConfig
from matchmaker.models.fields import POINTS_PER_MU


class Skill(NamedTuple):
    rating: float
    mu: float | None = None
    sigma: float | None = None
    games: int = 0
    xp: int = 0


def initial_skill(board: BoardConfig) -> Skill:
    if board.model == "elo":
        return Skill(float(board.initial))
    return Skill(float(POINTS_PER_MU * board.mu), float(board.mu), float(board.sigma))


def points(rating: float) -> int:
    """The integer by which a stored rating is matched."""
    return math.floor(rating + 0.5)
