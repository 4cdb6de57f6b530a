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


@pytest.mark.parametrize(("model", "doubt"), [("glicko2", "deviation"), ("openskill", "sigma")])
def test_an_invalidation_leaves_nobody_less_known_than_a_newcomer(realm, model, doubt):
    client = realm(board(model=model), rating="r")
    match = beat(client, "a", "b")
    set_ratings(client, a=1800)
    client.invalidate(match.id, "mod", "aimbot")
    assert getattr(client.get_rating("r", "a"), doubt) == getattr(client.get_rating("r", "new"), doubt)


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
