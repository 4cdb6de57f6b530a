"""How strong teams are, and how likely each is to win."""

import math
from collections.abc import Sequence
from itertools import combinations

from openskill.models import PlackettLuce

from matchmaker.matching.pool.entries import Member
from matchmaker.rating.models import ELO_SCALE

# The published probabilities have this many places, and `max_imbalance` is held to those.
PLACES = 4
# The library rebuilds both teams for every ordered pair, which would stall a match of many squads.
_MAX_LIBRARY_TEAMS = 4
_MODEL = PlackettLuce()


def win_probabilities(teams: Sequence[Sequence[Member]]) -> list[float]:
    """Each team's chance, unrounded: OpenSkill's if all have `mu`, else Elo's. An empty team has none."""
    if not all(teams):
        chances = iter(win_probabilities([team for team in teams if team]))
        return [next(chances) if team else 0.0 for team in teams]
    if len(teams) < 2:
        return [1.0] * len(teams)
    if teams[0][0].mu is not None and all(member.mu is not None for team in teams for member in team):
        return _openskill(teams)
    means = [sum([member.rating for member in team]) / len(team) for team in teams]
    # Relative to the best, since 10^(mean/400) overflows at high ratings.
    best = max(means)
    weights = [10 ** ((mean - best) / ELO_SCALE) for mean in means]
    total = sum(weights)
    return [weight / total for weight in weights]


def ordinal(members: Sequence[Member]) -> float:
    """The team's median of mu - 3 * sigma, or of its ratings. An empty team has 0."""
    values = [m.rating if m.mu is None or m.sigma is None else m.mu - 3 * m.sigma for m in members]
    if not values:
        return 0.0
    values.sort()
    middle = len(values) // 2
    return (values[middle] + values[~middle]) / 2


def imbalance(teams: Sequence[Sequence[Member]]) -> float:
    chances = win_probabilities(teams)
    return round((round(max(chances), PLACES) - round(min(chances), PLACES)) / 2, PLACES + 1)


def _openskill(teams: Sequence[Sequence[Member]]) -> list[float]:
    # The model sees a team as the sum of its means and of its variances.
    sums = [(sum([m.mu or 0 for m in team]), sum([(m.sigma or 0) ** 2 for m in team])) for team in teams]
    if len(teams) <= _MAX_LIBRARY_TEAMS:
        return _MODEL.predict_win([[_MODEL.rating(mu, math.sqrt(variance))] for mu, variance in sums])
    noise = 2 * _MODEL.beta**2
    wins = [0.0] * len(teams)
    for (a, (mu_a, variance_a)), (b, (mu_b, variance_b)) in combinations(enumerate(sums), 2):
        chance = math.erfc((mu_b - mu_a) / math.sqrt(2 * (noise + variance_a + variance_b))) / 2
        wins[a] += chance
        wins[b] += 1 - chance
    total = sum(wins)
    return [share / total for share in wins]
