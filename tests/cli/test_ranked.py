import pytest

from tests.rating.playing import beat


@pytest.mark.parametrize("heading", ["profile_id", "user_id", "username", "name"])
def test_the_refusal_of_another_id_column_says_how_to_name_it(client, run, heading):
    text = f"{heading},elo\nann,1700\n"
    assert "--column player=" in run("ratings import ranked -", 1, text).stderr
    assert (
        "--column" in run("ratings import ranked - --column player=typo --column rating=elo", 1, text).stderr
    )
    run(f"ratings import ranked - --column player={heading} --column rating=ELO", 0, text)
    assert client.get_rating("ranked", "ann").rating == 1700


def test_a_named_column_wins_over_one_that_has_the_usual_name(client, run):
    run(
        "ratings import ranked - --column player=profile_id",
        0,
        "id,player,profile_id,rating\n1,Ann,p7,1700\n",
    )
    assert [row.player_id for row in client.leaderboard("ranked")] == ["p7"]


@pytest.mark.parametrize("file", ["board.csv", "board.jsonl"])
def test_a_glicko2_board_survives_an_export_and_an_import(client, run, file):
    keys = {"model": "glicko2", "tiers": {"=gold": 1500}, "placement_games": 2}
    client.apply({"ratings": {"old": keys, "new": keys}, "queues": {"q": {"rating": "old"}}})
    matches = [beat(client, "a", loser) for loser in "bbc"]
    assert "now =gold" in run(f"match show {matches[1].id}").stdout
    run(f"ratings export old {file}")
    run(f"ratings import new {file}")
    assert [client.get_rating("new", name) for name in "abc"] == [client.get_rating("old", n) for n in "abc"]
    assert "=gold" in run("ratings top new").stdout
    assert "placement games" in run("ratings show new c").stdout


def test_a_moderator_adjusts_a_rating_and_an_operator_starts_a_season(client, run):
    client.apply({"ratings": {"ranked": {}, "next": {}}, "queues": {"q": {"rating": "ranked"}}})
    beat(client, "a", "b")
    run("ratings adjust ranked a -100", 2)
    assert "1416.00" in run("ratings adjust ranked a -100 --by mod --reason boosted").stdout
    assert "1516.0 -> 1416.0" in run("match audit a").stdout
    assert 'rating = "next" for q' in run("ratings start-season ranked next --keep 0.5").stdout
    for options in ("--around a --limit 1", "--player a"):
        assert [row["rating"] for row in run(f"ratings top next {options} --json").rows] == [1433]
