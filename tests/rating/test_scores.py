"""What `use_scores` does to ratings."""

import random
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchmaker.config.boards import BoardConfig
from matchmaker.rating.backtest import Game, backtest
from matchmaker.rating.models import MODELS, model_of
from matchmaker.rating.scores import Played, with_scores

pytestmark = pytest.mark.parametrize("name", MODELS)


def gains(model, teams, ranks, scores=None, roles=None):
    """Each player's points, team after team."""
    rated = model.rate(teams, ranks, [0] * len(teams))
    pairs = [(*pair, n) for n in range(len(teams)) for pair in zip(teams[n], rated[n])]
    after = [new for _, new, _ in pairs]
    if scores:
        players = [Played(*pair, *own) for pair, *own in zip(pairs, scores, roles or [None] * len(scores))]
        after = with_scores(model, players, ranks)
    return [new.rating - old.rating for (old, *_), new in zip(pairs, after)]


def newcomers(name, size=3):
    model = model_of(BoardConfig(model=name))
    return model, [[model.initial()] * size] * 2


def test_a_higher_score_wins_more_and_loses_less_in_any_units(name):
    model, teams = newcomers(name)
    plain = gains(model, teams, [1, 2], [9, 7, 5, 6, 4, 1])
    assert plain[0] > plain[1] > plain[2] >= 0 >= plain[3] > plain[4] > plain[5]
    assert gains(model, teams, [1, 2], [1e300, 0.007, 0.005, 0.006, 0.004, -1e300]) == plain


def test_equal_scores_say_nothing(name):
    model, teams = newcomers(name)
    assert gains(model, teams, [1, 2], [0] * 6) == gains(model, teams, [1, 2])


def test_a_score_is_compared_within_its_role(name):
    model, teams = newcomers(name, 2)
    healer, damage, *_ = gains(model, teams, [1, 2], [20, 9000, 10, 8000], ["healer", "damage"] * 2)
    assert healer == pytest.approx(damage)


@settings(deadline=None, derandomize=True, max_examples=60)
@given(sizes=st.lists(st.integers(1, 8), min_size=2, max_size=8), rng=st.randoms(use_true_random=True))
def test_a_win_never_lowers_a_rating_and_a_loss_never_raises_one(name, sizes, rng):
    model = model_of(BoardConfig(model=name))
    teams = [[model.moved(model.initial(), rng.gauss(1500, 500)) for _ in range(size)] for size in sizes]
    found = gains(model, teams, list(range(len(sizes))), [rng.randrange(5) for _ in range(sum(sizes))])
    assert min(found[: sizes[0]]) >= -1e-9
    assert max(found[-sizes[-1] :]) <= 1e-9


def test_a_smurf_needs_at_most_half_as_many_games(name):
    model, rng = model_of(BoardConfig(model=name)), random.Random(1)
    fresh = model.initial()

    def games(use_scores):
        """Until a 2200 is within 100 points, among settled players of the rating that they have."""
        smurf = fresh
        while smurf.rating < 2100 and smurf.games < 200:
            other = model.moved(fresh, smurf.rating)._replace(
                games=100, sigma=fresh.sigma and fresh.sigma / 4
            )
            scores = [rng.gauss(true, 270) for true in [2200, *[other.rating] * 9]]
            teams, ranks = [[smurf, *[other] * 4], [other] * 5], [2 * (sum(scores[5:]) > sum(scores[:5])), 1]
            gain = gains(model, teams, ranks, scores if use_scores else None)[0]
            after = model.rate(teams, ranks, [0, 0])[0][0]
            smurf = model.moved(after, smurf.rating + gain)._replace(games=smurf.games + 1)
        return smurf.games

    assert fmean(games(True) for _ in range(40)) <= fmean(games(False) for _ in range(40)) / 2


@pytest.mark.parametrize("size", [1, 2, 5])
def test_true_scores_help_a_team_game_and_noise_costs_little(name, size):
    def costs(seed):
        """What real scores and what noise add to the log loss."""
        rng = random.Random(seed)
        true, real, noise = {f"p{n}": rng.gauss(0, 200) for n in range(20 * size)}, [], []
        for _ in range(400):
            players = rng.sample(sorted(true), 2 * size)
            scores, teams = {p: rng.gauss(true[p], 250) for p in players}, [players[:size], players[size:]]
            real.append(Game(0, teams, [-sum(map(scores.get, team)) for team in teams], scores=scores))
            noise.append(real[-1]._replace(scores={player: rng.random() for player in players}))
        board, without = BoardConfig(model=name, use_scores=True), backtest(real, BoardConfig(model=name), 0)
        return [backtest(games, board, 0).log_loss - without.log_loss for games in (real, noise)]

    of_real, of_noise = map(fmean, zip(*map(costs, range(5))))
    assert of_noise < 0.01
    # A duel's scores only repeat its result.
    assert of_real < (0.01 if size == 1 else -0.01)
