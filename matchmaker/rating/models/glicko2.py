"""Glicko-2, after Mark Glickman's "Example of the Glicko-2 system", whose names for the terms are kept.

Each match is rated at once, as a period in which every team has played every other, and which counts as
three games at most. A team is one opponent, with its members' mean rating and mean variance. A skill's
`sigma` is the deviation.
"""

import math
from collections.abc import Sequence

from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.models.ratings import RatingRow
from matchmaker.rating.models.protocol import (
    LOG_ODDS_PER_POINT,
    RatingModel,
    duel_weight,
    logistic,
    mean_rating,
    score,
    shares,
)
from matchmaker.rating.skill import Rated, Skill

# The paper's 173.7178.
_SCALE = 1 / LOG_ODDS_PER_POINT
_DEFAULT_TAU = 0.5
_TOLERANCE = 1e-6
_MOST_ITERATIONS = 100
# A result that was certain carries no information, and the formulas divide by it.
_LEAST_INFORMATION = 1e-9
# An upset across thousands of points would otherwise send the volatility, and then the rating, to infinity.
_MOST_VOLATILITY = 1.0


class Glicko2(RatingModel):
    counts_absence = True

    def __init__(self, board: BoardConfig) -> None:
        self._board = board
        self._tau = board.tau or _DEFAULT_TAU

    def initial(self) -> Skill:
        board = self._board
        return Skill(float(board.initial), sigma=float(board.deviation), volatility=float(board.volatility))

    def chances(self, teams: Sequence[Sequence[Rated]], edges: Sequence[float]) -> list[float]:
        g = _g(2 * sum([_variance(team) for team in teams]) / len(teams))
        return shares([(g * mean_rating(team) + edge) / _SCALE for team, edge in zip(teams, edges)])

    def rate(
        self, teams: Sequence[Sequence[Skill]], ranks: Sequence[int], edges: Sequence[float]
    ) -> list[list[Skill]]:
        means, gs = [mean_rating(team) for team in teams], [_g(_variance(team)) for team in teams]
        rated, weight = [], duel_weight(len(teams))
        for own, team in enumerate(teams):
            information = surprise = 0.0
            for other, g in enumerate(gs):
                if other != own:
                    expected = logistic(
                        (g * (means[own] - means[other]) + edges[own] - edges[other]) / _SCALE
                    )
                    information += g * g * expected * (1 - expected)
                    surprise += g * (score(ranks[own], ranks[other]) - expected)
            v = 1 / max(weight * information, _LEAST_INFORMATION)
            rated.append([self._updated(skill, v, weight * surprise) for skill in team])
        return rated

    def imported(self, row: RatingRow) -> Skill:
        if row.rating is None:
            raise ValueError("needs a rating, since the board is Glicko-2")
        return Skill(
            float(row.rating),
            sigma=float(row.deviation or self._board.deviation),
            volatility=float(row.volatility or self._board.volatility),
        )

    def rested(self, skill: Skill, absent_ms: int) -> Skill:
        """Each whole period without a game widens the deviation, up to a newcomer's."""
        periods, deviation = absent_ms // ms(self._board.period), skill.sigma or 0
        if periods < 1 or deviation >= self._board.deviation:
            return skill
        grown = math.sqrt(deviation**2 + periods * (_SCALE * (skill.volatility or 0)) ** 2)
        return skill._replace(sigma=min(grown, float(self._board.deviation)))

    def points_per_edge(self, players: Sequence[Rated], sizes: Sequence[int]) -> float:
        return 1 / _g(2 * _variance(players))

    def _updated(self, skill: Skill, v: float, surprise: float) -> Skill:
        phi_squared = _variance([skill])
        volatility = self._volatility(
            skill.volatility or self._board.volatility, phi_squared + v, v * surprise
        )
        phi_squared = 1 / (1 / (phi_squared + volatility**2) + 1 / v)
        return skill._replace(
            rating=skill.rating + _SCALE * phi_squared * surprise,
            sigma=_SCALE * math.sqrt(phi_squared),
            volatility=volatility,
        )

    def _volatility(self, old: float, variance: float, delta: float) -> float:
        """Step 5: the root of f, by the Illinois algorithm. `variance` is phi squared plus v."""
        start, tau, excess = 2 * math.log(old), self._tau, delta**2 - variance

        def f(x: float) -> float:
            power = math.exp(x)
            return power * (excess - power) / (2 * (variance + power) ** 2) - (x - start) / tau**2

        a, b = start, math.log(excess) if excess > 0 else start - tau
        while excess <= 0 and f(b) < 0:
            b -= tau
        f_a, f_b = f(a), f(b)
        for _ in range(_MOST_ITERATIONS):
            if abs(b - a) <= _TOLERANCE:
                break
            c = a + (a - b) * f_a / (f_b - f_a)
            f_c = f(c)
            a, f_a = (b, f_b) if f_c * f_b <= 0 else (a, f_a / 2)
            b, f_b = c, f_c
        return min(math.exp(a / 2), _MOST_VOLATILITY)


def _variance(team: Sequence[Rated]) -> float:
    """The mean of phi squared. A rating that a ticket brought has no deviation, and is taken as sure."""
    return sum([((player.sigma or 0) / _SCALE) ** 2 for player in team]) / len(team)


def _g(variance: float) -> float:
    return 1 / math.sqrt(1 + 3 * variance / math.pi**2)
