import random

import pytest
from openskill.models import PlackettLuce

from matchmaker.matching.pool.entries import Member
from matchmaker.matching.teams.strength import ordinal, win_probabilities


@pytest.mark.parametrize("count", [2, 3, 5, 25])
def test_openskill_odds_are_the_librarys(count):
    rng, model = random.Random(count), PlackettLuce()
    teams = [
        [Member("p", 0, rng.uniform(10, 40), rng.uniform(1, 8)) for _ in range(1 + n % 4)]
        for n in range(count)
    ]
    expected = model.predict_win([[model.rating(m.mu, m.sigma) for m in team] for team in teams])
    assert win_probabilities(teams) == pytest.approx(expected)


def test_elo_odds_follow_team_means_at_any_rating():
    assert win_probabilities([[Member("a", 1800), Member("b", 2000)], [Member("c", 1500)]]) == pytest.approx(
        [10 / 11, 1 / 11]
    )
    assert win_probabilities([[Member("a", 10**9)], [Member("b", -(10**9))]]) == [1, 0]


def test_a_team_without_opponents_is_sure_to_win():
    assert win_probabilities([[], [Member("a", 1)]]) == [0, 1]


def test_the_ordinal_is_a_median():
    assert ordinal([Member("p", rating) for rating in (9000, 10, 20, 0)]) == 15
    assert ordinal([Member("p", 0, mu, 2) for mu in (10, 40, 20)]) == 14
