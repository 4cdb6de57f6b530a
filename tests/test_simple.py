"""MatchMaker, with a mock game server."""

from unittest.mock import Mock, call

import fakeredis
import pytest

from matchmaker import AlreadyQueued, Client, Conflict, GameServer, Invalid, MatchMaker


@pytest.fixture
def game_server():
    return Mock(spec=GameServer)


@pytest.mark.parametrize(
    ("ratings", "games"),
    [
        ({"Alice": 100, "Bob": 120, "Carol": 105, "Dave": 115}, [("Alice", "Carol"), ("Bob", "Dave")]),
        ({"a": 100, "b": 100}, [("a", "b")]),
        ({"a": -5, "b": 5}, [("a", "b")]),
        ({"a": 100, "b": 111}, []),
        ({"a": 91, "b": 104, "c": 100}, [("b", "c")]),
        ({"a": 110, "b": 90, "c": 100}, [("a", "c")]),
    ],
    ids=["example", "same rating", "edge", "none", "several", "tie"],
)
def test_a_player_meets_the_closest_within_the_threshold(game_server, redis, ratings, games):
    mm = MatchMaker(10, game_server=game_server, redis=redis)
    matches = [mm.add_player(name, rating) for name, rating in ratings.items()]
    assert [tuple(match.player_ids) for match in matches if match] == games
    assert game_server.start_game.call_args_list == [call(*game) for game in games]
    assert {name for name, _ in mm.waiting()} == set(ratings).difference(*games)


def test_a_player_who_leaves_is_not_matched(game_server):
    mm = MatchMaker(10, game_server=game_server)
    mm.add_player("a", 100)
    assert [mm.remove_player(name) for name in ("a", "a", "stranger")] == [True, False, False]
    assert mm.add_player("b", 100) is None
    game_server.start_game.assert_not_called()


def test_waiting_is_by_rating_then_arrival():
    mm = MatchMaker(0, match_size=3)
    for name, rating in {"z": 5, "low": -3, "a": 5}.items():
        mm.add_player(name, rating)
    assert mm.waiting() == [("low", -3), ("z", 5), ("a", 5)]
    assert mm.add_player("m", 5).player_ids == ["z", "a", "m"]


def test_ties_can_go_to_the_lowest_rating():
    mm = MatchMaker(10, tie_break="lowest_rating")
    mm.add_player("high", 110)
    mm.add_player("low", 90)
    assert mm.add_player("new", 100).player_ids == ["low", "new"]


def test_a_game_servers_error_carries_the_match(game_server):
    game_server.start_game.side_effect = OSError("no room")
    mm = MatchMaker(10, game_server=game_server)
    mm.add_player("a", 1)
    with pytest.raises(OSError, match="no room") as failure:
        mm.add_player("b", 1)
    assert (failure.value.match.player_ids, mm.waiting()) == (["a", "b"], [])


def test_bad_input_changes_nothing():
    mm = MatchMaker(10)
    mm.add_player("a", 1)
    with pytest.raises(AlreadyQueued):
        mm.add_player("a", 2)
    for rating in (1.5, True, None, float("nan")):
        with pytest.raises(Invalid):
            mm.add_player("b", rating)
    assert mm.waiting() == [("a", 1)]
    for arguments in (
        {"threshold": -1},
        {"threshold": 1, "match_size": 1},
        {"threshold": 1, "tie_break": "x"},
    ):
        with pytest.raises(Invalid):
            MatchMaker(**arguments)


def test_a_realm_is_shared_only_on_the_same_terms():
    redis = fakeredis.FakeRedis(server=fakeredis.FakeServer())
    MatchMaker(10, redis=redis).add_player("a", 1)
    assert MatchMaker(10, redis=redis).waiting() == [("a", 1)]
    with pytest.raises(Conflict):
        MatchMaker(11, redis=redis)
    assert MatchMaker(10).waiting() == []
    years_later = Client(redis, "simple", clock=lambda: 4e9)
    years_later.tick()
    assert years_later.get_player("a").ticket.status == "waiting"
