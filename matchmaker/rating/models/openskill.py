"""OpenSkill's Plackett-Luce model, after Weng and Lin.

The library adds up a team's mu, so that one more player outweighs any skill. Here every team counts as if it
had the usual number of players, each of its own mean, and numbers are left to the edge.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from statistics import NormalDist, median_low

from openskill.models import PlackettLuce

from matchmaker.config.boards import BoardConfig
from matchmaker.models.fields import POINTS_PER_MU
from matchmaker.models.ratings import RatingRow
from matchmaker.models.tickets import Player
from matchmaker.rating.models.protocol import (
    LOG_ODDS_PER_POINT,
    RatingModel,
    duel_weight,
    logistic,
    score,
    shares,
)
from matchmaker.rating.skill import Rated, Skill

_DEFAULTS = PlackettLuce()
_NORMAL = NormalDist()
# Near even odds, this many standard deviations do as much as one unit of log odds.
_DEVIATIONS_PER_LOG_ODDS = math.sqrt(2 * math.pi) / 4
_LEAST_CHANCE = 1e-12
# Plackett-Luce's scale grows with the number of teams. In a larger field sigma would hardly fall, and ratings
# would go on spreading for thousands of games.
_MOST_TEAMS_IN_ORDER = 5


class OpenSkill(RatingModel):
    needs_sigma = True

    def __init__(self, board: BoardConfig) -> None:
        self._board = board
        self.pace = self.scale = scale = board.sigma / _DEFAULTS.sigma
        self._beta = board.beta or _DEFAULTS.beta * scale
        self._tau = _DEFAULTS.tau * scale if board.tau is None else board.tau

    def initial(self) -> Skill:
        return _skill(self._board.mu, self._board.sigma)

    def chances(self, teams: Sequence[Sequence[Rated]], edges: Sequence[float]) -> list[float]:
        """The library's `predict_win`, which rebuilds both teams for every pair and knows no edge."""
        totals, wins = _totals(teams), [0.0] * len(teams)
        for (a, (mu_a, variance_a)), (b, (mu_b, variance_b)) in combinations(enumerate(totals), 2):
            lead = (mu_a - mu_b) / math.sqrt(2 * self._beta**2 + variance_a + variance_b)
            if edges[a] != edges[b]:
                between_equals = logistic((edges[a] - edges[b]) * LOG_ODDS_PER_POINT)
                lead += _NORMAL.inv_cdf(min(max(between_equals, _LEAST_CHANCE), 1 - _LEAST_CHANCE))
            chance = _NORMAL.cdf(lead)
            wins[a] += chance
            wins[b] += 1 - chance
        total = sum(wins)
        return [share / total for share in wins]

    def rate(
        self, teams: Sequence[Sequence[Skill]], ranks: Sequence[int], edges: Sequence[float]
    ) -> list[list[Skill]]:
        last = max(ranks)
        above_last = [rank for rank in ranks if rank != last]
        level = len({(len(team), edge) for team, edge in zip(teams, edges)}) == 1
        if len(teams) > _MOST_TEAMS_IN_ORDER:
            after = self._in_pairs(teams, ranks, edges)
        elif level and len(set(above_last)) == len(above_last):
            library = _library(self._beta, self._tau)
            before = [[library.rating(mu=skill.mu, sigma=skill.sigma) for skill in team] for team in teams]
            after = [[(new.mu, new.sigma) for new in team] for team in library.rate(before, list(ranks))]
        else:
            after = self._beyond_the_library(teams, ranks, edges, level)
        return [
            [Skill(POINTS_PER_MU * mu, mu, sigma, *old[3:]) for old, (mu, sigma) in zip(team, rated)]
            for team, rated in zip(teams, after)
        ]

    def imported(self, row: RatingRow) -> Skill:
        mu = (row.rating or 0) / POINTS_PER_MU if row.mu is None else row.mu
        return _skill(mu, row.sigma or self._board.sigma)

    def declared(self, player: Player) -> Skill | None:
        if player.mu is not None:
            return Skill(round(POINTS_PER_MU * player.mu), player.mu, player.sigma or self._board.sigma)
        if player.rating is not None:
            return Skill(player.rating, player.rating / POINTS_PER_MU, self._board.sigma)
        return None

    def moved(self, skill: Skill, rating: float) -> Skill:
        return skill._replace(rating=rating, mu=rating / POINTS_PER_MU)

    def ordinal(self, player: Rated) -> float:
        return (player.mu or 0) - 3 * (player.sigma or 0)

    def points_per_edge(self, players: Sequence[Rated], sizes: Sequence[int]) -> float:
        usual, variance = median_low(sizes), sum([(p.sigma or 0) ** 2 for p in players]) / len(players)
        team_variance = sum([usual**2 * variance / size for size in sizes]) / len(sizes)
        spread = math.sqrt(2 * (self._beta**2 + team_variance))
        return LOG_ODDS_PER_POINT * _DEVIATIONS_PER_LOG_ODDS * spread * POINTS_PER_MU / usual

    def for_scripts(self) -> dict[str, float]:
        return {"beta": self._beta}

    def _beyond_the_library(
        self, teams: Sequence[Sequence[Skill]], ranks: Sequence[int], edges: Sequence[float], level: bool
    ) -> list[list[tuple[float, float]]]:
        """The library's update, for uneven teams and for shared places. Gives each player's mu and sigma."""
        drifted = self._drifted(teams)
        totals = _totals(drifted)
        c = math.sqrt(sum([variance + self._beta**2 for _, variance in totals]))
        if len(teams) == 2 and not level:
            strengths = self.chances(teams, edges)
        else:
            strengths = shares([mu / c + edge * LOG_ODDS_PER_POINT for (mu, _), edge in zip(totals, edges)])
        steps = [
            (surprise / c, math.sqrt(variance) * information / c**3)
            for (_, variance), (surprise, information) in zip(totals, _evidence(strengths, ranks))
        ]
        return _updated(drifted, steps)

    def _in_pairs(
        self, teams: Sequence[Sequence[Skill]], ranks: Sequence[int], edges: Sequence[float]
    ) -> list[list[tuple[float, float]]]:
        """Weng and Lin's Bradley-Terry update, in which every team duels every other."""
        drifted, weight = self._drifted(teams), duel_weight(len(teams))
        totals, pulls, precisions = _totals(drifted), [0.0] * len(teams), [0.0] * len(teams)
        for (a, (mu_a, variance_a)), (b, (mu_b, variance_b)) in combinations(enumerate(totals), 2):
            c = math.sqrt(2 * self._beta**2 + variance_a + variance_b)
            chance = logistic((mu_a - mu_b) / c + (edges[a] - edges[b]) * LOG_ODDS_PER_POINT)
            pull = weight * (score(ranks[a], ranks[b]) - chance) / c
            precision = weight * chance * (1 - chance) / c**3
            pulls[a] += pull
            pulls[b] -= pull
            precisions[a] += precision * math.sqrt(variance_a)
            precisions[b] += precision * math.sqrt(variance_b)
        return _updated(drifted, list(zip(pulls, precisions)))

    def _drifted(self, teams: Sequence[Sequence[Skill]]) -> list[list[Skill]]:
        return [[s._replace(sigma=math.hypot(s.sigma or 0, self._tau)) for s in team] for team in teams]


def _updated(
    teams: Sequence[Sequence[Skill]], steps: Sequence[tuple[float, float]]
) -> list[list[tuple[float, float]]]:
    """A team's step is what each unit of variance adds to mu, and the share of variance that it takes."""
    usual, rated = median_low(map(len, teams)), []
    for team, (pull, precision) in zip(teams, steps):
        weight, own = usual / len(team), []
        for skill in team:
            sigma = skill.sigma or 0
            kept = max(1 - (weight * sigma) ** 2 * precision, _DEFAULTS.kappa)
            own.append(((skill.mu or 0) + weight * sigma**2 * pull, sigma * math.sqrt(kept)))
        rated.append(own)
    return rated


@lru_cache(maxsize=64)
def _library(beta: float, tau: float) -> PlackettLuce:
    return PlackettLuce(beta=beta, tau=tau)


def _skill(mu: float, sigma: float) -> Skill:
    return Skill(float(POINTS_PER_MU * mu), float(mu), float(sigma))


def _totals(teams: Sequence[Sequence[Rated]]) -> list[tuple[float, float]]:
    """Each team's mu and variance, at the usual team size."""
    usual = median_low(map(len, teams))
    return [
        (
            usual / len(team) * sum([player.mu or 0 for player in team]),
            (usual / len(team)) ** 2 * sum([(player.sigma or 0) ** 2 for player in team]),
        )
        for team in teams
    ]


def _evidence(strengths: Sequence[float], ranks: Sequence[int]) -> list[tuple[float, float]]:
    """For each team, how much better it did than expected, and how much that tells.

    Places are drawn one at a time among the teams that are left. The library draws once for a shared place,
    which can pay it less than the place below. Here it has a draw for each of its teams, who leave in equal
    parts (Efron's method), so that among equals it pays the mean of the places that it covers.
    """
    surprise, information = [0.0] * len(ranks), [0.0] * len(ranks)
    left = {team: max(strength, _LEAST_CHANCE) for team, strength in enumerate(strengths)}
    for rank in sorted(set(ranks)):
        tied = {team: strength for team, strength in left.items() if ranks[team] == rank}
        # Those who are last have beaten nobody, and only draw with each other.
        for _ in range(1 if len(tied) == len(left) else len(tied)):
            total = sum(left.values())
            for team, strength in left.items():
                chance = strength / total
                surprise[team] += (team in tied) / len(tied) - chance
                information[team] += chance * (1 - chance)
            for team, strength in tied.items():
                left[team] -= strength / len(tied)
        for team in tied:
            del left[team]
    return list(zip(surprise, information))
