import pytest

from matchmaker import Conflict, Invalid, NotFound, Unavailable
from matchmaker.store.ratings import seasons
from tests.builders import match_of, settle, solo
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


def test_what_happens_during_the_copy_is_not_lost(realm, monkeypatch):
    client = realm(boards(), rating="r")
    set_ratings(client, a=1500, b=1500, c=1500, e=1500)
    carry, meanwhile = seasons._carry, [lambda: beat(client, "c", "a"), lambda: beat(client, "b", "n")]

    def busy(*args):
        if len(meanwhile) == 1:
            meanwhile.pop()()
        yield from carry(*args)
        if meanwhile:
            beat(client, "c", "e")
            meanwhile.pop()()

    monkeypatch.setattr(seasons, "_carry", busy)
    client.start_season("r", "s", keep=1)
    # c has played in the new season, which stands. The others get their last result in the old one.
    assert ratings(client, "abcen", "s") == [1484, 1516, 1516, 1484, 1484]


def test_a_season_that_was_cut_short_is_finished_by_a_repeat_and_counts_once(realm, monkeypatch):
    client = realm(boards(), rating="r")
    client.import_ratings("r", [{"player_id": f"p{n}", "rating": n} for n in range(1_101)])
    carry_page, pages = seasons._carry_page, iter([True, False])

    def fails(*args):
        if not next(pages, True):
            raise Unavailable("cut")
        yield from carry_page(*args)

    monkeypatch.setattr(seasons, "_carry_page", fails)
    with pytest.raises(Unavailable):
        client.start_season("r", "s")
    assert client.get_config().queues["q"].rating == "r"
    season = client.start_season("r", "s")
    client.adjust_rating("s", "p0", 1, by="mod", reason="test")
    assert client.start_season("r", "s") == season
    assert ratings(client, ["p0", "p1100"], "s") == [276, 825]
    assert client.get_rating("s", "p0").rank > 1_090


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


def test_a_result_after_the_switch_is_neither_carried_nor_taken_from_the_new_season(
    realm, clock, monkeypatch
):
    client = realm(boards(), rating="r")
    set_ratings(client, a=1500, b=1500)
    live, carry = meet(client, "a", "b"), seasons._carry

    def late(*args):
        if client.get_config().queues["q"].rating == "s":
            clock.advance(1)
            client.report(live.id, places(live, a=1))
        yield from carry(*args)

    monkeypatch.setattr(seasons, "_carry", late)
    client.start_season("r", "s")
    assert ratings(client, "ab") + ratings(client, "ab", "s") == [1516, 1484, 1500, 1500]
    client.invalidate(live.id, "mod", "aimbot")
    assert ratings(client, "ab") + ratings(client, "ab", "s") == [1500] * 4
