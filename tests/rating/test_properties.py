"""What every model must do, from a duel to 200 players."""

import random
from itertools import pairwise
from statistics import correlation, fmean, pstdev

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchmaker.config.boards import BoardConfig
from matchmaker.config.queues import QueueConfig
from matchmaker.rating.models import MODELS
from matchmaker.rating.odds import Odds

pytestmark = pytest.mark.parametrize("name", MODELS)

SHAPES = {
    "duel": [1, 1],
    "5v5": [5, 5],
    "1v4": [1, 4],
    "3 of 3": [3] * 3,
    "5 alone": [1] * 5,
    "6 alone": [1] * 6,
    "mixed squads": [1, 2, 3, 4] * 3,
    "25 of 4": [4] * 25,
    "200 alone": [1] * 200,
    "4 of 50": [50] * 4,
    "100v100": [100, 100],
}


def odds_of(name):
    return Odds(QueueConfig(player_worth=0), BoardConfig(model=name))


def rounds(name, sizes, true, rng, luck=200):
    """The ratings after each round, in which everyone plays once, with anyone."""
    odds = odds_of(name)
    skills = [odds.model.initial()] * len(true)
    while True:
        waiting = rng.sample(range(len(true)), len(true))
        while waiting:
            teams = [[waiting.pop() for _ in range(size)] for size in sizes]
            shown = [fmean(rng.gauss(true[n], luck) for n in team) for team in teams]
            order = sorted(shown, reverse=True)
            rated = odds.rate([[skills[n] for n in team] for team in teams], list(map(order.index, shown)))
            for team, after in zip(teams, rated):
                for number, skill in zip(team, after):
                    skills[number] = skill
        yield [skill.rating for skill in skills]


@pytest.mark.parametrize("shape", SHAPES)
def test_ratings_settle_in_the_order_of_true_skill(name, shape):
    sizes, rng = SHAPES[shape], random.Random(shape)
    true = [rng.gauss(1500, 200) for _ in range(sum(sizes) * -(-40 // sum(sizes)))]
    # One result says less about each player of a larger team.
    count = min(30 * max(sizes), 400)
    seen = [ratings for _, ratings in zip(range(count), rounds(name, sizes, true, rng))]
    assert max(abs(rating - 1500) for ratings in seen for rating in ratings) < 2_500
    # Between uneven teams, what one side gains is not what the other loses.
    assert fmean(seen[-1]) == pytest.approx(1500, abs=100 if len(set(sizes)) == 1 else 400)
    assert correlation(seen[-1], true) > (0.85 if max(sizes) <= 5 else 0.4)
    # A random walk would spread by 1.41 times in the second half, and a drift by twice.
    if name != "elo" and max(sizes) <= 5:
        assert pstdev(seen[-1]) < 1.3 * pstdev(seen[count // 2])


@pytest.mark.parametrize("luck", [0, 200, 10**6])
def test_a_hundred_newcomers_stay_in_a_sane_range_through_six_free_for_alls(name, luck):
    rng = random.Random(luck)
    for _, ratings in zip(range(6), rounds(name, [1] * 100, range(1000, 2000, 10), rng, luck)):
        assert 0 < min(ratings) < max(ratings) < 3_000


@settings(deadline=None, derandomize=True, max_examples=40)
@given(
    count=st.integers(2, 12) | st.sampled_from([40, 100, 200]),
    size=st.integers(1, 100),
    doubt=st.floats(0.05, 1),
    rng=st.randoms(use_true_random=True),
)
def test_a_better_place_never_pays_less_among_equals(name, count, size, doubt, rng):
    odds = odds_of(name)
    skill = odds.model.initial()
    team = [skill._replace(sigma=skill.sigma and skill.sigma * doubt)] * min(size, 200 // count)
    ranks = rng.choices(range(rng.randint(1, 2 * count)), k=count)
    paid = sorted(zip(ranks, [own[0].rating for own in odds.rate([team] * count, ranks)]))
    for (rank, rating), (next_rank, next_rating) in pairwise(paid):
        assert next_rating == pytest.approx(rating) if rank == next_rank else next_rating < rating


@settings(deadline=None, derandomize=True, max_examples=40)
@given(sizes=st.lists(st.integers(1, 6), min_size=2, max_size=30), rng=st.randoms(use_true_random=True))
def test_among_anyone_the_first_never_lose_and_the_last_never_gain(name, sizes, rng):
    odds = odds_of(name)
    teams = [[odds.model.moved(odds.model.initial(), rng.gauss(1500, 600)) for _ in range(n)] for n in sizes]
    rated = odds.rate(teams, list(range(len(sizes))))
    assert all(new.rating >= old.rating - 1e-9 for old, new in zip(teams[0], rated[0]))
    assert all(new.rating <= old.rating + 1e-9 for old, new in zip(teams[-1], rated[-1]))
