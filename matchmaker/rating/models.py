"""The rating models. Each takes teams and their ranks, and returns the teams with their new ratings."""

from collections.abc import Sequence
from functools import cache
from statistics import fmean

from openskill.models import PlackettLuce

from matchmaker.config.boards import BoardConfig
from matchmaker.models.fields import POINTS_PER_MU
from matchmaker.rating.skill import Skill

Teams = Sequence[Sequence[Skill]]

ELO_SCALE = 400
# 10 to a larger power overflows, and the expected score is 0 or 1 long before.
_LARGEST_EXPONENT = 300


def rate(board: BoardConfig, teams: Teams, ranks: Sequence[int]) -> list[list[Skill]]:
    return _elo(board.k, teams, ranks) if board.model == "elo" else _openskill(teams, ranks)


def _elo(k: float, teams: Teams, ranks: Sequence[int]) -> list[list[Skill]]:
    """Each team duels every other on mean ratings, with k shared among its duels."""
    means = [fmean(skill.rating for skill in team) for team in teams]
    gains = [0.0] * len(teams)
    for one in range(len(teams)):
        for other in range(one):
            score = 0.5 if ranks[one] == ranks[other] else float(ranks[one] < ranks[other])
            expected = 1 / (1 + 10 ** min((means[other] - means[one]) / ELO_SCALE, _LARGEST_EXPONENT))
            gain = k * (score - expected) / (len(teams) - 1)
            gains[one] += gain
            gains[other] -= gain
    return [
        [skill._replace(rating=skill.rating + gain) for skill in team] for team, gain in zip(teams, gains)
    ]


@cache
def _plackett_luce() -> PlackettLuce:
    return PlackettLuce()


def _openskill(teams: Teams, ranks: Sequence[int]) -> list[list[Skill]]:
    model = _plackett_luce()
    before = [[model.rating(mu=skill.mu, sigma=skill.sigma) for skill in team] for team in teams]
    after = model.rate(before, ranks=list(ranks))
    return [
        [
            old._replace(rating=POINTS_PER_MU * new.mu, mu=new.mu, sigma=new.sigma)
            for old, new in zip(team, rated)
        ]
        for team, rated in zip(teams, after)
    ]
