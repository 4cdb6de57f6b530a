import random
from contextlib import suppress
from itertools import count

import pytest

from matchmaker import Client, Conflict, Invalid, NotFound
from matchmaker.store.ratings import seasons
from tests.builders import match_of, settle, solo
from tests.kills import killed_after
from tests.rating.playing import DAY, beat, leaders, meet, places, ratings, set_ratings


def boards(old=None, new=None):
    return {"ratings": {"r": old or {}, "s": new or old or {}}}


@pytest.mark.parametrize("model", ["elo", "openskill", "glicko2"])
def test_a_season_pulls_everyone_towards_the_mean(realm, model):
    client = realm(boards({"model": model}), rating="r")
    sure = {"games": 40, "xp": 7, "deviation": 50 if model == "glicko2" else None}
    rows = [
        {"player_id": n, "rating": r, "mu": r / 60, "sigma": 1, **sure} for n, r in [("a", 2400), ("b", 1200)]
    ]
    client.import_ratings("r", rows)
    season = client.start_season("r", "s", keep=0.25, by="ops", reason="spring")
    assert (season.mean, season.players, season.queues) == (1800, 2, ["q"])
    assert ratings(client, "ab", "s") + ratings(client, "ab") == [1950, 1650, 2400, 1200]
    carried = client.get_rating("s", "a")
    doubt = {"elo": None, "openskill": 6.5, "glicko2": 275}[model]
    assert (carried.games, carried.xp, carried.sigma or carried.deviation) == (0, 7, pytest.approx(doubt))
    entry = client.audit_trail()[-1]
    assert (entry.action, entry.subject, entry.by, entry.details["keep"]) == (
        "start_season",
        "s",
        "ops",
        0.25,
    )


def test_nothing_is_drained_and_a_match_counts_where_it_began(realm):
    client = realm(boards(), rating="r")
    live = meet(client, "a", "b")
    client.submit(solo("c", None))
    client.start_season("r", "s")
    client.submit(solo("d", None))
    settle(client)
    client.report(live.id, places(live, a=1))
    client.report(match_of(client, "c").id, places(match_of(client, "c"), c=1))
    assert (leaders(client), leaders(client, "s")) == ("ab", "cd")


def stepping(client, *args, **kwargs):
    """Yields after each of `start_season`'s requests."""
    op, reply = seasons.start_season(client._subject, *args, **kwargs), None
    with suppress(StopIteration):
        while True:
            reply = client._driver.run(one_request(op.send(reply)))
            yield


def one_request(request):
    return (yield request)


def has_switched(client):
    return client.get_config().queues["q"].rating == "s"


def assert_carried_exactly(client, before, since=None):
    """`before` are the old board's ratings at the switch, and `since` the points won in the new season."""
    mean = client.start_season("r", "s").mean
    expected = {name: (rating + mean) / 2 + (since or {}).get(name, 0) for name, rating in before.items()}
    assert standings(client, "s") == pytest.approx(expected)


def standings(client, board):
    return {one.player_id: one.rating for one in client.leaderboard(board, 1_000)}


@pytest.mark.parametrize("finisher", ["the caller", "a repeat", "a worker"])
def test_every_result_before_the_switch_is_carried_whoever_finishes(realm, redis, clock, finisher):
    client = realm(boards(), rating="r")
    client.import_ratings("r", [{"player_id": f"p{n}", "rating": 1_000 + n} for n in range(600)])
    rng, starting = random.Random(1), stepping(Client(redis, clock=clock), "r", "s")
    for step, _ in enumerate(starting):
        if has_switched(client):
            break
        clock.advance(1)
        beat(client, [f"p{rng.randrange(500)}"], [f"new{step}"])
        client.erase_rating("r", f"p{599 - step}")
        before = standings(client, "r")
    assert redis.exists("mm:{default}:uncarried:r")
    clock.advance(2)
    if finisher == "the caller":
        list(starting)
    elif finisher == "a repeat":
        client.start_season("r", "s")
    else:
        settle(client)
    assert not redis.exists("mm:{default}:uncarried:r")
    assert not redis.hexists("mm:{default}:meta", "carrying:r")
    assert_carried_exactly(client, before)


def test_a_player_who_plays_on_before_the_copy_has_finished_loses_nothing(realm, redis, clock):
    client = realm(boards(), rating="r")
    set_ratings(client, a=1600, b=1400, c=1500, d=1500)
    for _ in stepping(Client(redis, clock=clock), "r", "s"):
        if has_switched(client):
            break
        beat(client, "a", "b")
        before = standings(client, "r")
    clock.advance(1)
    _, second = client.submit_many([solo("a", None, id="t1"), solo("c", None, id="t2")])
    changes = client.report(second.match_id, [1, 2]).result.changes
    assert redis.hexists("mm:{default}:uncarried:r", "a")
    assert_carried_exactly(client, before, {made.player_id: made.after - made.before for made in changes})


def test_a_season_that_is_killed_anywhere_is_finished_by_a_repeat_and_counts_once(realm, redis, clock):
    for requests in count(1):
        redis.flushall()
        client = realm(boards(), rating="r")
        set_ratings(client, a=1600, b=1400)
        killed = killed_after(requests, Client(redis, clock=clock), seasons.start_season, "r", "s", 0.5)
        season = client.start_season("r", "s")
        client.adjust_rating("s", "a", 1, by="mod", reason="test")
        assert client.start_season("r", "s") == season
        assert (season.started_at, ratings(client, "ab", "s")) == (clock.now, [1551, 1450])
        assert [entry.action for entry in client.audit_trail()].count("start_season") == 1
        if not killed:
            break


def test_a_copy_that_was_abandoned_stops_costing_anything(realm, redis, clock):
    client = realm(boards(), rating="r")
    starting = stepping(Client(redis, clock=clock), "r", "s")
    while not redis.hexists("mm:{default}:meta", "carrying:r"):
        next(starting)
    beat(client, "a", "b")
    assert redis.exists("mm:{default}:uncarried:r")
    clock.advance(601)
    settle(client)
    beat(client, "a", "b")
    assert not redis.exists("mm:{default}:uncarried:r")
    with pytest.raises(Conflict, match="call again"):
        list(starting)
    assert not has_switched(client)


def test_an_old_file_cannot_point_the_queues_back(realm):
    client = realm(boards(), rating="r")
    before = client.get_config()
    client.start_season("r", "s")
    with pytest.raises(Conflict, match="season 's'"):
        client.apply(before)
    assert client.apply(boards() | {"queues": {"q": {"rating": "s"}}}) == []
    with pytest.raises(Conflict, match="has ended"):
        client.start_season("s", "r")


def test_a_season_brings_placements_again_and_the_final_standings_stay(realm, clock):
    client = realm(boards({"placement_games": 1, "inactive_after": DAY}), rating="r")
    beat(client, "a", "b")
    client.start_season("r", "s")
    clock.advance(2 * DAY)
    settle(client)
    assert (leaders(client), leaders(client, "s")) == ("ab", "")


def test_another_model_needs_an_empty_queue(realm):
    client = realm(boards(None, {"model": "glicko2"}), rating="r")
    beat(client, "a", "b")
    client.submit(solo("c", None))
    with pytest.raises(Conflict, match=r"another model.*drain"):
        client.start_season("r", "s")
    assert leaders(client, "s") == ""
    client.cancel("c")
    client.start_season("r", "s")
    assert (ratings(client, "a", "s"), client.get_rating("s", "a").deviation) == ([1508], 350)


@pytest.mark.parametrize(
    "call", [("r", "r"), ("r", "nope"), ("nope", "s"), ("r", "s", 1.5), ("r", "s", "half")]
)
def test_a_bad_season_changes_nothing(realm, call):
    client = realm(boards(), rating="r")
    set_ratings(client, a=1600)
    with pytest.raises((Invalid, NotFound)):
        client.start_season(*call)
    assert (client.get_config().queues["q"].rating, leaders(client, "s")) == ("r", "")


@pytest.mark.parametrize("models", [("elo", "elo"), ("glicko2", "openskill"), ("openskill", "glicko2")])
def test_a_result_is_also_taken_back_from_the_seasons_that_carried_it(realm, clock, models):
    old, new = ({"model": model} for model in models)
    client = realm({"ratings": {"r": old, "s": new, "t": new}}, rating="r")
    cheated = beat(client, "a", "b")
    client.start_season("r", "s", keep=0.5)
    client.start_season("s", "t", keep=0.8)
    clock.advance(1)
    honest = {made.player_id: made for made in beat(client, "b", "c").result.changes}["b"]

    plan = client.invalidate_player("a", "mod", "aimbot", dry_run=True)
    before = {(one.board, one.player_id): client.get_rating(one.board, one.player_id) for one in plan.refunds}
    client.invalidate(cheated.id, "mod", "aimbot")
    for board in "rst":
        expected = [1500, 1500 + (honest.after - honest.before) * (board == "t")]
        assert ratings(client, "ab", board) == pytest.approx(expected)
    assert [(client.get_rating("t", n).games, client.get_rating("t", n).xp) for n in "ab"] == [
        (0, 0),
        (1, 100),
    ]
    assert len(plan.refunds) == len(client.audit_trail()[-1].changes) == 6
    for one in plan.refunds:
        was, now = before[one.board, one.player_id], client.get_rating(one.board, one.player_id)
        assert (one.rating, one.xp) == pytest.approx((now.rating - was.rating, now.xp - was.xp))


def test_a_result_after_the_switch_is_neither_carried_nor_taken_from_the_new_season(realm, redis, clock):
    client = realm(boards(), rating="r")
    set_ratings(client, a=1500, b=1500)
    live = meet(client, "a", "b")
    for _ in stepping(Client(redis, clock=clock), "r", "s"):
        clock.advance(1)
        if has_switched(client):
            client.report(live.id, places(live, a=1))
    assert ratings(client, "ab") + ratings(client, "ab", "s") == [1516, 1484, 1500, 1500]
    client.invalidate(live.id, "mod", "aimbot")
    assert ratings(client, "ab") + ratings(client, "ab", "s") == [1500] * 4
