"""A private challenge's seats and odds go by the same ratings as its queue's matches."""

import pytest

from matchmaker import Invalid, Player
from tests.builders import match_of, settle, solo
from tests.rating.playing import board


def seen(match):
    return {seat.id[0]: (seat.rating, team.win_probability) for team in match.teams for seat in team.players}


@pytest.mark.parametrize(
    ("model", "rating_from"), [("elo", "skill"), ("openskill", "skill"), ("glicko2", "skill"), (None, False)]
)
def test_a_challenge_is_rated_like_the_queues_own_match(realm, model, rating_from):
    client = realm(
        model and board(model=model), rating=model and "r", rating_from=rating_from, defaults={"skill": 90}
    )
    client.submit({"queue": "q", "id": "a", "players": [{"id": "a", "attributes": {"skill": 120.6}}]})
    client.submit(solo("b", 3000))
    settle(client)
    teams = [[Player(id="a2", attributes={"skill": 120.6})], [Player(id="b2", rating=3000)]]
    found = seen(client.create_match("q", teams))
    assert found == seen(match_of(client, "a"))
    assert [found[name][0] for name in "ab"] == ([121, 90] if rating_from else [0, 0])


def test_a_friend_without_the_attribute_counts_as_the_mean_of_the_others(realm):
    client = realm(rating_from="skill")
    known = [Player(id=name, attributes={"skill": skill}) for name, skill in (("a", 10), ("b", 30))]
    assert [seat.rating for seat in client.create_match("q", [known, ["c"]]).seats] == [10, 30, 20]
    assert [team.win_probability for team in client.create_match("q", [["d"], ["e"]]).teams] == [0.5, 0.5]


@pytest.mark.parametrize("skill", ["high", ["1"], 1e50])
def test_an_attribute_that_is_no_rating_is_refused(realm, skill):
    with pytest.raises(Invalid, match=r"player 'a': attributes\.skill"):
        realm(rating_from="skill").create_match("q", [[Player(id="a", attributes={"skill": skill})], ["b"]])
