"""What players' own scores add to a result, on any model.

A score is a noisy reading of skill. Only its place among the scores of the same role counts, so it needs no
units, and a wild value says no more than "the best". A rating moves by how far that place is from the one
that the ratings foretold. Places are in standard deviations.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

from matchmaker.rating.models.protocol import RatingModel
from matchmaker.rating.skill import Skill

# What a newcomer gains for a place one above the expected, on a board with the default keys.
_STEP_POINTS = 80
# A lone player who is rated this far above the rest is expected to be one place above them. The same odds
# take a larger lead from one player of a team, by the root of its size.
_POINTS_PER_PLACE = 180
_FURTHEST_PLACE = 2
# How much evidence it takes to doubt that expectation, in squared places.
_PRIOR_FIT = 0.2
# After this many games a score counts half as much, and so on down: by then the results know the player.
_GAMES_TO_HALVE = 8
# A model with a deviation takes long steps for a newcomer, and gives this share of them up to the score.
_SHARE_OF_RESULT = 0.8
# In return, the score's step is this long.
_LONGER_STEP_POINTS = 115
# Scores that favour the losers are likely to measure something other than skill, and count this much.
_TRUST_IF_CONTRARY = 0.3
# With fewer players than this, the scores count less, since more and more they only repeat the result.
_ENOUGH_SCORES = 12


class Played(NamedTuple):
    """One player's game. `after` is their rating by the result alone, and `team` is an index of the ranks."""

    before: Skill
    after: Skill
    team: int
    score: float
    role: str | None = None


def with_scores(model: RatingModel, players: Sequence[Played], ranks: Sequence[int]) -> list[Skill]:
    """Each player's rating after both the result and their score."""
    size, newcomer = max(len(players) / len(ranks), 1), model.initial()
    places: dict[int, float] = {}
    surprises: dict[int, float] = {}
    for role in dict.fromkeys([player.role for player in players]):
        peers = {number: player for number, player in enumerate(players) if player.role == role}
        found = _places([peer.score for peer in peers.values()])
        ratings = [peer.before.rating for peer in peers.values()]
        places.update(zip(peers, found))
        surprises.update(zip(peers, _surprises(found, ratings, _POINTS_PER_PLACE * model.scale * size**0.5)))
    standing = _places([-rank for rank in ranks]) or [0] * len(ranks)
    contrary = sum([place * standing[players[number].team] for number, place in places.items()]) < 0
    trust = (_TRUST_IF_CONTRARY if contrary else 1) * math.sqrt(min(len(players) / _ENOUGH_SCORES, 1))
    step = model.pace * (_LONGER_STEP_POINTS if newcomer.sigma else _STEP_POINTS)
    rated, best, worst = [player.after for player in players], min(ranks), max(ranks)
    for number, surprise in surprises.items():
        before, after, team, *_ = players[number]
        weight = _weight(before, newcomer) * trust
        given_up = _SHARE_OF_RESULT * weight * size / (size + 1) if newcomer.sigma else 0
        by_result = after.rating - before.rating
        change = (1 - given_up) * by_result + step * weight * surprise
        # A score changes how much is won or lost, but never which of the two it is.
        way = by_result if best < ranks[team] < worst else (ranks[team] == best) - (ranks[team] == worst)
        stays = after._replace(rating=before.rating, mu=before.mu)
        rated[number] = stays if change * way < 0 else model.moved(after, before.rating + change)
    return rated


def _places(scores: Sequence[float]) -> list[float]:
    """Empty if all are equal, which says nothing."""
    order = sorted(scores)
    if order[0] == order[-1]:
        return []
    places = [bisect_left(order, score) + bisect_right(order, score) - len(order) for score in scores]
    deviation = math.sqrt(fmean([place**2 for place in places]))
    return [_bounded(place / deviation) for place in places]


def _surprises(places: Sequence[float], ratings: Sequence[float], points_per_place: float) -> list[float]:
    if not places:
        return []
    middle = median(ratings)
    expected = [_bounded((own - middle) / points_per_place) for own in ratings]
    # Scores that follow the ratings less than expected may be noise, which must not flatten the board.
    fit = (_dot(expected, places) + _PRIOR_FIT) / (_dot(expected, expected) + _PRIOR_FIT)
    gaps = [place - min(fit, 1) * own for place, own in zip(places, expected)]
    # A place among few says less.
    mean, trust = fmean(gaps), 1 - 1 / len(gaps)
    return [trust * (gap - mean) for gap in gaps]


def _dot(ones: Sequence[float], others: Sequence[float]) -> float:
    return sum([one * other for one, other in zip(ones, others)])


def _bounded(place: float) -> float:
    return min(max(place, -_FURTHEST_PLACE), _FURTHEST_PLACE)


def _weight(skill: Skill, newcomer: Skill) -> float:
    weight = _GAMES_TO_HALVE / (_GAMES_TO_HALVE + skill.games)
    return min(weight, skill.sigma / newcomer.sigma) if skill.sigma and newcomer.sigma else weight
