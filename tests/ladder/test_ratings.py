"""A rated duel is a finished match, rated once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from matchmaker import Client, Conflict, NotFound
from tests.builders import events, settle, solo
from tests.ladder.builders import config, layout, ratings, start


def test_a_duel_is_rated_once_however_often_it_is_reported(make):
    client = make(rating="board")
    ladder = start(client, "AB")
    decided = ladder.report(1, "B")
    assert ladder.report(1, "B") == decided == ladder.state().arenas[0]
    ladder.leave("B")
    assert ladder.report(1, "B").match_id == decided.match_id
    assert ratings(client) == {"B": (1516, 1), "A": (1484, 1)}
    [event] = events(client, "ladder.decided")
    expected = {"round": 1, "rank": 1, "winner_id": "B", "loser_id": "A", "match_id": decided.match_id}
    assert event.data == {"ladder": "aim", **expected}
    assert [event.type for event in events(client) if "match" in event.type] == ["match.finished"]


def test_byes_and_time_outs_are_unrated(make, clock):
    client = make(rating="board")
    ladder = start(client, "AB CD E")
    clock.advance(30)
    settle(client)
    assert (layout(ladder), ratings(client), client.list_matches()) == ("AC BE D", {}, [])


def test_leaving_an_open_duel_is_a_rated_forfeit(make):
    client = make(rating="board")
    ladder = start(client, "AB CD")
    ladder.leave("A")
    assert ratings(client) == {"B": (1516, 1), "A": (1484, 1)}
    assert client.get_match(ladder.report(1, "B").match_id).reason == "forfeit"
    ladder.leave("B")
    ladder.advance()
    assert ratings(client) == {"B": (1516, 1), "A": (1484, 1)}


@pytest.mark.parametrize(("heard_after", "expected"), [(6, {"B": (1516, 1), "A": (1484, 1)}), (0.002, {})])
def test_falling_silent_is_a_forfeit_unless_both_do(make, clock, heard_after, expected):
    client = make(rating="board", heartbeat_ttl=10)
    ladder = start(client, "AB")
    clock.advance(heard_after)
    ladder.heartbeat("B")
    for seconds in (10 - heard_after, 10):
        clock.advance(seconds)
        settle(client)
    assert ratings(client) == expected


def test_a_report_rates_a_duel_whose_loser_has_fallen_silent(make, clock):
    client = make(rating="board", heartbeat_ttl=10)
    ladder = start(client, "AB")
    clock.advance(2)
    ladder.heartbeat("B")
    clock.advance(8)
    ladder.report(1, "B")
    assert ratings(client) == {"B": (1516, 1), "A": (1484, 1)}


def test_a_player_in_a_live_rated_match_cannot_join_a_rated_ladder(make):
    client = make(rating="board")
    client.apply(config(rating="board") | {"queues": {"q": {"rating": "board"}}})
    client.submit_many([solo("A"), solo("B")])
    with pytest.raises(Conflict, match="live match"):
        client.ladder("aim").join("A")


def test_a_ladder_without_a_board_stores_no_matches(make):
    client = make()
    assert start(client, "AB").report(1, "B").winner_id == "B"
    assert (ratings(client), client.list_matches()) == ({}, [])


@pytest.mark.parametrize("model", ["elo", "openskill"])
def test_a_moderator_can_find_and_invalidate_a_duel_until_retention(make, clock, model):
    client = make(rating="board", model=model)
    decided = start(client, "AB").report(1, "B")
    [match] = client.list_matches(queue="ladder:aim")
    assert (match.id, match.status, match.result.ranks) == (decided.match_id, "finished", [2, 1])
    assert [(team.name, team.win_probability) for team in match.teams] == [("ct", 0.5), ("t", 0.5)]
    assert match.attributes == {"round": "1", "rank": "1", "arena": decided.name}
    assert ratings(client)["B"][0] > 1500 > ratings(client)["A"][0]

    client.invalidate(match.id, by="mod", reason="aimbot")
    assert [client.get_rating("board", name).rating for name in "AB"] == pytest.approx([1500, 1500])
    clock.advance(3_600)
    settle(client)
    with pytest.raises(NotFound):
        client.get_match(match.id)


def test_racing_reports_rate_a_duel_once(redis_url):
    with Client(redis_url) as client, ThreadPoolExecutor(6) as threads:
        client.apply(config(rating="board"))
        ladder = start(client, "AB")
        for number in range(1, 11):
            assert len({a.match_id for a in threads.map(ladder.report, [number] * 6, "AAAAAA")}) == 1
            ladder.advance()
        assert [games for _, games in ratings(client).values()] == [10, 10]
