import pytest

from matchmaker import Invalid, Player, Ticket
from matchmaker.rating.models import MODELS
from tests.builders import match_of, settle, solo
from tests.rating.playing import beat, board, meet, places, ratings, set_ratings

HUNT = [{"name": "monster", "size": 1}, {"name": "hunters", "size": 4}]


def sides(match):
    return sorted("".join(sorted(seat.id for seat in team.players)) for team in match.teams)


def test_two_are_the_favourite_against_one_in_the_odds_and_in_the_result(realm):
    client = realm(board(), rating="r", team_size=2, min_players=3)
    match = beat(client, "ab", "c")
    assert {len(team.players): team.win_probability for team in match.teams} == {2: 0.5715, 1: 0.4285}
    assert ratings(client, "ac") == pytest.approx([1500 + 32 * 0.4285, 1500 - 32 * 0.4285], abs=0.01)


@pytest.mark.parametrize("sigma", [3, 25 / 3])
def test_three_against_two_on_openskill_is_near_even(realm, sigma):
    client = realm(board(model="openskill"), rating="r", team_size=3, min_players=5)
    client.submit_many(
        [solo(name, None, mu=mu, sigma=sigma) for name, mu in zip("abcde", [30, 30, 20, 20, 20])]
    )
    settle(client)
    assert [team.win_probability for team in match_of(client, "a").teams] == pytest.approx(
        [0.5, 0.5], abs=0.1
    )


@pytest.mark.parametrize(("worth", "expected"), [(0, ["ac", "b"]), (150, ["a", "bc"])])
def test_the_split_gives_the_smaller_team_the_better_players(realm, worth, expected):
    client = realm(board(), rating="r", team_size=2, min_players=3, player_worth=worth)
    set_ratings(client, a=1600, b=1500, c=1400)
    match = meet(client, *"abc")
    assert (sides(match), match.teams[0].win_probability) == (expected, 0.5)


def test_the_split_makes_up_for_a_sides_advantage(realm):
    teams = [{"name": "attack", "size": 2}, {"name": "defence", "size": 2}]
    client = realm(board(), rating="r", teams=teams, advantage={"defence": 200})
    set_ratings(client, a=1650, b=1550, c=1450, d=1350)
    attack = meet(client, *"abcd").teams[0]
    assert ({seat.id for seat in attack.players}, attack.win_probability) == ({"a", "b"}, 0.5)
    with pytest.raises(Invalid, match="advantage"):
        client.apply({"queues": {"other": {"advantage": {"blue": 10}}}})


@pytest.mark.parametrize("model", MODELS)
def test_neither_the_monster_nor_the_hunters_drift(realm, model):
    client = realm(board(model=model), rating="r", teams=HUNT)
    for game in range(20):
        beat(client, *(["m", "abcd"] if game % 4 in (0, 3) else ["abcd", "m"]))
    assert ratings(client, "ma") == pytest.approx([1500, 1500], abs=25)


def test_a_match_is_rated_as_designed_after_its_queue_has_gone(realm):
    client = realm(board(), rating="r", teams=HUNT)
    match = meet(client, "m", "abcd")
    client.apply(board())
    client.report(match.id, [1, 2])
    assert ratings(client, "ma") == [1516, 1484]


def backfilled(realm, model, begin):
    client = realm(board(model=model), rating="r", team_size=4, min_players=7, backfill=True)
    match = meet(client, "abcd", "efg")
    if begin == "before":
        client.begin_play(match.id)
    client.submit(Ticket(queue="q", players=[Player(id="h")]))
    settle(client)
    if begin == "after":
        client.begin_play(match.id)
    client.report(match.id, places(match, a=1))
    return [rating - 1500 for rating in ratings(client, "aeh")]


@pytest.mark.parametrize("model", MODELS)
def test_a_team_that_is_filled_before_play_is_rated_as_it_played(realm, model):
    won, lost, late = backfilled(realm, model, "after")
    assert won > 0
    assert (lost, late) == pytest.approx((-won, -won))


@pytest.mark.parametrize(("begin", "expected"), [("before", [13.71, -13.71, 0]), ("never", [16, -16, 0])])
def test_one_who_may_have_joined_in_play_is_not_rated(realm, begin, expected):
    assert backfilled(realm, "elo", begin) == pytest.approx(expected, abs=0.01)


def test_one_who_leaves_before_play_takes_the_loss_alone_and_adds_no_strength(realm):
    client = realm(board(), rating="r", team_size=2)
    match = meet(client, "ab", "cd")
    client.leave(match.id, "d")
    client.begin_play(match.id)
    client.report(match.id, places(match, a=1))
    assert ratings(client, "acd") == pytest.approx([1513.71, 1500, 1484], abs=0.01)


@pytest.mark.parametrize("model", MODELS)
def test_a_leavers_teammates_are_spared_a_share_of_their_loss(realm, model):
    client = realm(board(model=model, leaver_relief=0.75), rating="r", team_size=2)
    match = meet(client, "ab", "cd")
    client.begin_play(match.id)
    client.leave(match.id, "d")
    client.report(match.id, places(match, a=1))
    won, spared, left = (rating - 1500 for rating in ratings(client, "acd"))
    assert won > 0
    assert (spared, left) == pytest.approx((-won / 4, -won))
    client.invalidate(match.id, by="mod", reason="test")
    assert ratings(client, "acd") == pytest.approx([1500] * 3)
