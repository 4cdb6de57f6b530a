"""Placements, tiers, inactivity, decay, leaderboards and changes by hand."""

import pytest

from matchmaker import Invalid, NotFound
from matchmaker.store.ratings import upkeep
from tests.builders import events, settle
from tests.rating.playing import DAY, beat, board, leaders, ratings, set_ratings

TIERS = {"gold": 1510, "bronze": 0, "silver": 1490}
DECAY = {"after": 10 * DAY, "every": DAY, "points": 20, "floor": 1600}


def test_a_newcomer_has_no_rank_or_tier_until_their_placement_games_are_played(realm):
    client = realm(board(placement_games=2, tiers=TIERS), rating="r")
    beat(client, "a", "b")
    placing = client.get_rating("r", "a")
    assert (placing.provisional, placing.rank, placing.tier, leaders(client)) == (True, None, None, "")
    match = beat(client, "a", "c")
    assert [(c.tier_before, c.tier_after) for c in match.result.changes] == [(None, "gold"), (None, None)]
    placed = client.get_rating("r", "a")
    assert (placed.provisional, placed.rank, placed.tier, leaders(client)) == (False, 1, "gold", "a")
    client.invalidate(match.id, by="mod", reason="test")
    assert leaders(client) == ""


def test_a_result_says_who_changed_tier(realm):
    client = realm(board(tiers=TIERS), rating="r")
    beat(client, "a", "b")
    changes = events(client, "match.finished")[0].data["changes"]
    assert [(c["before"], c["after"], c["tier_before"], c["tier_after"]) for c in changes] == [
        (1500, 1516, "silver", "gold"),
        (1500, 1484, "silver", "bronze"),
    ]


def test_a_player_who_never_returns_leaves_the_board_until_they_do(realm, clock):
    client = realm(board(inactive_after=30 * DAY), rating="r")
    set_ratings(client, i=1000)
    beat(client, "a", "b")
    clock.advance(30 * DAY - 1)
    beat(client, "b", "c")
    assert leaders(client) == "abci"
    clock.advance(1)
    gone = client.get_rating("r", "a")
    assert (gone.rating, gone.rank, gone.inactive, leaders(client)) == (1516, None, True, "bc")
    assert client.get_rating("r", "b").rank == 1
    beat(client, "a", "c")
    assert leaders(client) == "abc"


def test_a_plain_board_knows_the_last_game(realm, redis, clock):
    client = realm(board(), rating="r")
    beat(client, "a", "b")
    client.adjust_rating("r", "a", 4, by="mod", reason="test")
    assert client.get_rating("r", "a").last_played == clock.now
    for name in "ab":
        client.erase_rating("r", name)
    assert list(redis.scan_iter("*:r*")) == []


def test_new_settings_reach_the_players_who_are_on_the_board(realm, redis, clock, monkeypatch):
    monkeypatch.setattr(upkeep, "_PAGES_PER_READ", 1)
    client = realm(board(), rating="r")
    beat(client, "a", "b")
    client.import_ratings("r", [{"player_id": f"p{n}", "rating": n, "games": n % 2} for n in range(1_200)])
    clock.advance(2 * DAY)
    for keys, ranked in [({"placement_games": 1}, 602), ({"inactive_after": DAY}, 1_200), ({}, 1_202)]:
        client.apply(board(**keys))
        assert client.check().violations == []
        settle(client)
        assert redis.zcard("mm:{default}:ranks:r") == ranked
        assert client.check().violations == []
    assert client.get_rating("r", "a").last_played == clock.now - 2 * DAY


def test_check_finds_a_board_that_is_out_of_step(realm, redis):
    client = realm(board(placement_games=1, inactive_after=DAY), rating="r")
    set_ratings(client, n=1500)
    beat(client, "a", "b")
    redis.zadd("mm:{default}:ranks:r", {"n": 1500})
    redis.zrem("mm:{default}:ranks:r", "a")
    redis.zrem("mm:{default}:reviews:r", "b")
    found = " ".join(client.check().violations)
    assert all(text in found for text in ("n, who is short", "not rank player a", "find player b"))
    for name in "abn":
        client.erase_rating("r", name)


@pytest.mark.parametrize("model", ["elo", "openskill"])
def test_decay_takes_each_step_once_down_to_the_floor(realm, clock, model):
    client = realm(board(model=model, decay=DECAY), rating="r")
    set_ratings(client, a=1680, b=1500)
    for days, expected in [(9, 1680), (1, 1660), (0, 1660), (2, 1620), (50, 1600)]:
        clock.advance(days * DAY)
        settle(client)
        assert ratings(client, "ab") == pytest.approx([expected, 1500])
    steps = [entry.changes[0]["after"]["rating"] for entry in client.audit_trail() if entry.action == "decay"]
    assert steps == pytest.approx([1660, 1620, 1600])
    won = beat(client, "a", "b").result.changes[0]
    clock.advance(9 * DAY)
    assert (won.before, ratings(client, "a")) == (pytest.approx(1600), [won.after])


def test_a_worker_decays_ratings_that_nobody_reads(realm, clock):
    client = realm(board(decay=DECAY), rating="r")
    set_ratings(client, a=1680)
    clock.advance(10 * DAY)
    settle(client)
    assert client.audit_trail()[-1].action == "decay"


def test_a_leaderboard_is_read_around_a_player_or_for_friends(realm):
    client = realm(board(placement_games=1))
    set_ratings(client, games=1, a=70, b=60, c=50, d=40, e=30, f=20, g=10)
    set_ratings(client, x=35)
    pages = [leaders(client, limit=3, around=name) for name in "adgx"]
    assert pages == ["abc", "cde", "efg", "def"]
    friends = client.leaderboard("r", players=["f", "b", "x", "nobody", "b"])
    assert [(row.player_id, row.rank) for row in friends] == [("b", 2), ("f", 6)]
    assert (leaders(client, players=[]), leaders(client, limit=1, offset=1, players=["a", "g"])) == ("", "g")
    for bad in [{"around": "a", "offset": 1}, {"players": "ab"}, {"players": ["a"] * 1_001}, {"around": ""}]:
        with pytest.raises(Invalid):
            client.leaderboard("r", **bad)


@pytest.mark.parametrize("model", ["elo", "openskill", "glicko2"])
def test_an_adjustment_moves_the_rating_and_keeps_the_rest(realm, model):
    client = realm(board(model=model), rating="r")
    beat(client, "a", "b")
    before = client.get_rating("r", "a")
    after = client.adjust_rating("r", "a", -600, by="mod", reason="boosted")
    moved = {"rating", "mu", "rank", "percentile"}
    assert after.model_dump(exclude=moved) == before.model_dump(exclude=moved)
    assert (after.rating, after.rank) == (pytest.approx(before.rating - 600), 2)
    assert {c.player_id: c.before for c in beat(client, "a", "b").result.changes}["a"] == after.rating


def test_every_change_by_hand_is_audited(realm, clock):
    client = realm(board())
    client.import_ratings("r", [{"player_id": "a", "rating": 1700, "games": 9}], by="ops", reason="move")
    client.adjust_rating("r", "a", -50, by="mod", reason="boosted")
    for _ in range(2):
        client.erase_rating("r", "a")
    client.import_ratings("r", [{"player_id": f"p{n}", "rating": n} for n in range(450)])
    *single, bulk = client.audit_trail()
    assert [
        (e.action, e.subject, e.by, e.at, e.changes[0]["before"]["rating"], e.changes[0]["after"]["rating"])
        for e in single
    ] == [
        ("import_ratings", "r", "ops", clock.now, 1500, 1700),
        ("adjust_rating", "a", "mod", clock.now, 1700, 1650),
        ("erase_rating", "a", "", clock.now, 1650, 1500),
    ]
    assert (bulk.details, bulk.changes) == ({"players": 450}, [])


@pytest.mark.parametrize("delta", [float("nan"), float("inf"), "5", True, 10**9])
def test_a_bad_adjustment_changes_nothing(realm, delta):
    client = realm(board())
    set_ratings(client, a=1500)
    before = client.leaderboard("r"), client.audit_trail()
    with pytest.raises(Invalid):
        client.adjust_rating("r", "a", delta, by="mod", reason="test")
    with pytest.raises(NotFound):
        client.adjust_rating("nope", "a", 1, by="mod", reason="test")
    with pytest.raises(NotFound, match="'A' has no rating"):
        client.adjust_rating("r", "A", 900, by="mod", reason="a mistyped id")
    assert (client.leaderboard("r"), client.audit_trail()) == before


def test_an_adjustment_that_is_sent_twice_counts_once(realm, monkeypatch):
    client = realm(board())
    set_ratings(client, a=1500)
    run = type(client._subject).run

    def twice(*args, **options):
        yield from run(*args, **options)
        return (yield from run(*args, **options))

    monkeypatch.setattr(type(client._subject), "run", twice)
    assert client.adjust_rating("r", "a", 10, by="mod", reason="test").rating == 1510
    assert len(client.audit_trail()) == 2
