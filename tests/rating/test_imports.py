import pytest
from click.testing import CliRunner

from matchmaker import Client, Invalid
from matchmaker.cli import main
from tests.rating.playing import beat, board, leaders, ratings, set_ratings


@pytest.mark.parametrize("model", ["elo", "openskill"])
@pytest.mark.parametrize("field", ["deviation", "volatility"])
def test_glickos_numbers_are_refused_on_another_board(realm, model, field):
    client = realm(board(model=model), rating="r")
    rows = [{"player_id": "a", "rating": 1600}, {"player_id": "b", "rating": 1400, field: 0.5}]
    with pytest.raises(Invalid, match=f"'b' has a {field}.*{model}"):
        client.import_ratings("r", rows)
    assert leaders(client) == ""


@pytest.mark.parametrize("players", [2, 300])
def test_a_player_who_is_given_twice_has_their_last_row_and_counts_once(realm, players):
    client = realm(board(), rating="r")
    rows = [{"player_id": f"p{n}", "rating": 1} for n in range(players)] + [{"player_id": "p0", "rating": 9}]
    assert client.import_ratings("r", rows) == players
    assert ratings(client, ["p0"]) == [9]


@pytest.mark.parametrize("model", ["elo", "glicko2", "openskill"])
@pytest.mark.parametrize("others", [0, 300])
def test_what_a_row_leaves_out_stays_and_every_old_value_is_recorded(realm, model, others):
    client = realm(board(model=model), rating="r")
    beat(client, "a", "b")
    before = client.get_rating("r", "a")
    rows = [{"player_id": f"p{n}", "rating": n} for n in range(others)] + [{"player_id": "a", "rating": 1800}]
    client.import_ratings("r", rows)
    after, moved = client.get_rating("r", "a"), {"rating", "mu", "percentile"}
    assert (after.rating, after.games) == (1800, 1)
    assert after.model_dump(exclude=moved) == before.model_dump(exclude=moved)
    (change,) = [made for entry in client.audit_trail() for made in entry.changes]
    assert (change["before"]["rating"], change["after"]["rating"]) == (before.rating, 1800)
    client.import_ratings("r", [{"player_id": "a", "rating": 1800, "games": 0}])
    assert (client.get_rating("r", "a").games, client.get_rating("r", "a").xp) == (0, before.xp)


@pytest.mark.parametrize("model", ["elo", "glicko2", "openskill"])
@pytest.mark.parametrize("pause", [0, 1])
def test_an_imported_rating_stays_when_an_older_match_is_invalidated(realm, clock, model, pause):
    client = realm(board(model=model), rating="r")
    older = beat(client, "b", "a")
    clock.advance(pause)
    set_ratings(client, a=1400)
    client.invalidate(older.id, "mod", "aimbot")
    assert ratings(client, "ab") == pytest.approx([1400, 1500])
    client.invalidate(beat(client, "b", "a").id, "mod", "aimbot")
    assert ratings(client, "ab") == pytest.approx([1400, 1500])


def test_so_does_a_rating_that_was_earned_afresh_and_one_that_a_season_carried(realm, clock):
    top = board()
    client = realm(top | {"ratings": top["ratings"] | {"next": {}}}, rating="r")
    older = beat(client, "a", "b")
    clock.advance(1)
    client.erase_rating("r", "a")
    set_ratings(client, b=1400)
    beat(client, "a", "c")
    client.start_season("r", "next")
    before = [client.leaderboard(name) for name in ("r", "next")]
    client.invalidate(older.id, "mod", "aimbot")
    assert [client.leaderboard(name) for name in ("r", "next")] == before


def test_an_imported_doubt_above_a_newcomers_comes_back(realm):
    client = realm(board(model="openskill"), rating="r")
    client.import_ratings("r", [{"player_id": "a", "mu": 25, "sigma": 20}])
    client.invalidate(beat(client, "a", "b").id, "mod", "aimbot")
    assert client.get_rating("r", "a").sigma == pytest.approx(20)


def test_the_command_skips_glickos_columns_on_another_board_and_says_so(redis_url):
    client = Client(redis_url)
    client.apply(board())
    command = ["--redis", redis_url, "ratings", "import", "r", "-"]
    result = CliRunner().invoke(main, command, "player,rating,rd\na,1600,80\n")
    assert result.stderr == "note: deviation is skipped, since the board's model is elo\n"
    assert ratings(client, "a") == [1600]
