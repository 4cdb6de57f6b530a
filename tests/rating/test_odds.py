import random

import pytest
from openskill.models import PlackettLuce

from matchmaker.config.boards import BoardConfig
from matchmaker.config.queues import QueueConfig
from matchmaker.rating.models import MODELS
from matchmaker.rating.odds import Odds
from matchmaker.rating.skill import Skill

HUNT = [{"name": "monster", "size": 1}, {"name": "hunters", "size": 4}]
every_model = pytest.mark.parametrize("model", MODELS)


def odds_of(model="elo", **queue):
    return Odds(QueueConfig(**queue), BoardConfig(model=model))


def equals(odds, *sizes, certainty=1):
    newcomer = odds.model.initial()
    return [[newcomer._replace(sigma=newcomer.sigma and newcomer.sigma / certainty)] * size for size in sizes]


@pytest.mark.parametrize("count", [2, 3, 5, 25])
def test_openskill_odds_of_even_teams_are_the_librarys(count):
    rng, model = random.Random(count), PlackettLuce()
    teams = [[Skill(0, rng.uniform(10, 40), rng.uniform(1, 8)) for _ in range(3)] for _ in range(count)]
    expected = model.predict_win([[model.rating(m.mu, m.sigma) for m in team] for team in teams])
    assert odds_of("openskill").chances(teams) == pytest.approx(expected)


def test_elo_odds_follow_team_means_at_any_rating():
    teams = [[Skill(1800), Skill(2000)], [Skill(1500), Skill(1500)]]
    assert odds_of().chances(teams) == pytest.approx([10 / 11, 1 / 11])
    assert odds_of().chances([[Skill(10**9)], [Skill(-(10**9))]]) == [1, 0]


def test_a_team_without_opponents_is_sure_to_win():
    assert odds_of().chances([[], [Skill(1)]]) == [0, 1]


def test_the_ordinal_is_a_median():
    assert odds_of().ordinal([Skill(rating) for rating in (9000, 10, 20, 0)]) == 15
    assert odds_of("openskill").ordinal([Skill(0, mu, 2) for mu in (10, 40, 20)]) == 14


@every_model
@pytest.mark.parametrize("certainty", [1, 5])
@pytest.mark.parametrize(
    ("sizes", "scored"), [((2, 1), 0.58), ((8, 7), 0.58), ((5, 3), 0.64), ((8, 6), 0.64)]
)
def test_more_players_are_worth_what_they_were_in_halo_2(model, certainty, sizes, scored):
    odds = odds_of(model, team_size=8)
    assert odds.chances(equals(odds, *sizes, certainty=certainty))[0] == pytest.approx(scored, abs=0.02)


@every_model
def test_a_queue_sets_what_a_player_and_a_side_are_worth(model):
    for keys, sizes, chance in [
        ({"team_size": 2, "player_worth": 400}, (2, 1), 10 / 11),
        ({"team_size": 2, "player_worth": 0}, (2, 1), 0.5),
        ({"teams": HUNT}, (1, 4), 0.5),
        ({"teams": HUNT, "player_worth": 400}, (1, 3), 10 / 11),
        ({"teams": HUNT, "advantage": {"hunters": 400}}, (1, 4), 1 / 11),
    ]:
        odds = odds_of(model, **keys)
        assert odds.chances(equals(odds, *sizes))[0] == pytest.approx(chance)


@every_model
@pytest.mark.parametrize("sizes", [(2, 1), (5, 4), (3, 5)])
def test_teams_that_are_level_after_their_handicaps_have_even_odds(model, sizes):
    odds = odds_of(model, team_size=5)
    teams = equals(odds, *sizes, certainty=2)
    handicaps = odds.handicaps(sizes, teams[0] + teams[1])
    level = [[odds.model.moved(s, s.rating - points) for s in team] for team, points in zip(teams, handicaps)]
    assert odds.chances(level)[0] == pytest.approx(0.5, abs=0.005)


@every_model
@pytest.mark.parametrize(("keys", "sizes"), [({"teams": HUNT}, (1, 4)), ({"team_size": 4}, (4, 2))])
def test_sides_that_win_as_often_as_published_gain_nothing(model, keys, sizes):
    odds = odds_of(model, **keys)
    teams = equals(odds, *sizes)
    chance = odds.chances(teams)[0]
    won, lost = odds.rate(teams, [1, 2]), odds.rate(teams, [2, 1])
    for side in (0, 1):
        assert won[side][0].rating != 1500
        assert chance * won[side][0].rating + (1 - chance) * lost[side][0].rating == pytest.approx(1500)
