"""Elo: one number for each player, and a team is as strong as its mean."""

from collections.abc import Sequence
from itertools import combinations

from matchmaker.config.boards import BoardConfig
from matchmaker.models.ratings import RatingRow
from matchmaker.rating.models.protocol import (
    LOG_ODDS_PER_POINT,
    RatingModel,
    logistic,
    mean_rating,
    score,
    shares,
)
from matchmaker.rating.skill import Rated, Skill

_DEFAULT_K = BoardConfig().k


class Elo(RatingModel):
    def __init__(self, board: BoardConfig) -> None:
        self._board = board
        self.pace = board.k / _DEFAULT_K

    def initial(self) -> Skill:
        return Skill(float(self._board.initial))

    def chances(self, teams: Sequence[Sequence[Rated]], edges: Sequence[float]) -> list[float]:
        return shares(_strengths(teams, edges))

    def rate(
        self, teams: Sequence[Sequence[Skill]], ranks: Sequence[int], edges: Sequence[float]
    ) -> list[list[Skill]]:
        """Each team duels every other, with k shared among its duels."""
        strengths, gains = _strengths(teams, edges), [0.0] * len(teams)
        for one, other in combinations(range(len(teams)), 2):
            surprise = score(ranks[one], ranks[other]) - logistic(strengths[one] - strengths[other])
            gain = self._board.k * surprise / (len(teams) - 1)
            gains[one] += gain
            gains[other] -= gain
        return [
            [Skill(skill.rating + gain, *skill[1:]) for skill in team] for team, gain in zip(teams, gains)
        ]

    def imported(self, row: RatingRow) -> Skill:
        if row.rating is None:
            raise ValueError("needs a rating, since the board is Elo")
        return Skill(float(row.rating))


def _strengths(teams: Sequence[Sequence[Rated]], edges: Sequence[float]) -> list[float]:
    return [(mean_rating(team) + edge) * LOG_ODDS_PER_POINT for team, edge in zip(teams, edges)]
