import json
import math
import random

import pytest
from click.testing import CliRunner

from matchmaker.cli import main
from matchmaker.errors import Invalid
from matchmaker.files.results import read_results

FIXTURES = "date,home,away,home_score,away_score\n"


def backtest(text, *options):
    result = CliRunner().invoke(main, ["ratings", "backtest", "-", "--json", *options], text)
    assert result.exit_code == 0, result.output
    return {row["board"]: row for row in map(json.loads, result.stdout.splitlines())}


@pytest.fixture
def read(tmp_path):
    def games(text, **columns):
        (tmp_path / "results.csv").write_text(text)
        return read_results(tmp_path / "results.csv", columns)

    return games


def test_each_game_is_called_before_it_is_rated():
    text = FIXTURES + "2024-01-01,a,b,1,0\n2024-01-02,b,a,0,2\n2024-01-03,c,d,1,1\n"
    elo, second = backtest(text)["elo"], 1 / (1 + 10 ** (-32 / 400))
    assert (elo["games"], elo["accuracy"]) == (3, 0.75)
    assert elo["log_loss"] == pytest.approx(-(2 * math.log(0.5) + math.log(second)) / 3, abs=1e-4)
    assert elo["calibration_error"] == pytest.approx((1 - second) / 3, abs=1e-4)
    assert backtest(text, "--skip", "1")["elo"]["accuracy"] == 1


def test_every_model_learns_real_skill_and_none_foretells_a_coin():
    rng = random.Random(1)

    def season(spread):
        skills, rows = [rng.gauss(0, spread) for _ in range(20)], ["game,player,rank"]
        for game in range(600):
            order = sorted(rng.sample(range(20), 3), key=lambda n: rng.gauss(skills[n], 1))
            rows += [f"{game},p{n},{rank}" for rank, n in enumerate(order)]
        return backtest("\n".join(rows)).values()

    assert all(row["accuracy"] > 0.75 and row["log_loss"] < 0.55 for row in season(spread=3))
    assert all(row["accuracy"] < 0.56 and row["log_loss"] > 0.68 for row in season(spread=0))


def test_settings_are_compared(tmp_path):
    (tmp_path / "boards.toml").write_text("[ratings.slow]\nk = 1\n[ratings.fast]\nk = 100\n")
    text = FIXTURES + "2024-01-01,a,b,1,0\n" * 5
    found = backtest(text, "--config", str(tmp_path / "boards.toml"))
    assert found["fast"]["log_loss"] < found["slow"]["log_loss"]
    for rows, option in [
        (FIXTURES + "2024-01-01,a,b,1,0\n", "--home-advantage"),
        ("game,player,team,score\n1,a,x,2\n1,b,x,2\n1,c,y,3\n", "--player-worth"),
    ]:
        losses = [row["log_loss"] for row in backtest(rows, option, "400").values()]
        assert losses == pytest.approx([math.log(1.1)] * 3, abs=1e-4)


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("2024-03-13", "2024-03-01T00:00:00Z"),
        ("13/03/2024", "01/03/2024"),
        ("3/13/24", "3/1/24"),
        ("13 Mar 2024", "2024/03/01"),
        ("1710288000", "1709251200"),
        ("1710288000000", "1709251200000"),
        ("45364", "45352.0"),
        ("20240313", "2024.03.01"),
    ],
)
def test_games_are_put_in_order_however_their_dates_are_spelled(read, later, earlier):
    games = read(f"{FIXTURES}{later},a,b,1,0\n{earlier},c,d,0,1\n")
    assert [(game.at_ms, game.ranks) for game in games] == [
        (1709251200_000, [2, 1]),
        (1710288000_000, [1, 2]),
    ]


def test_a_games_rows_need_not_be_together_and_columns_can_be_named(read):
    games = read(
        "Match;uid;Team;kills\n1;a;x;2\n2;a;x;0\n1;b;y;3\n2;b;y;0\n1;c;x;2\n", player="uid", score="kills"
    )
    assert [(game.teams, game.ranks) for game in games] == [
        ([["a", "c"], ["b"]], [1, 2]),
        ([["a"], ["b"]], [1, 1]),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FIXTURES + "01/03/2024,a,b,1,0\n", "line 2: .* is ambiguous"),
        (FIXTURES + "2024,a,b,1,0\n", "line 2: .* is not a whole date"),
        (FIXTURES + "March 2024,a,b,1,0\n", "line 2: .* is not a whole date"),
        (FIXTURES + "2024-03-01,a,b,,0\n", "line 2: 'home_score' is missing"),
        (FIXTURES + "2024-03-01,,b,1,0\n", "line 2: 'home' is missing"),
        (FIXTURES + "2024-03-01,a,a,1,0\n", "both sides"),
        (FIXTURES + "2024-03-01,a\0,b,1,0\n", "line 2: home .* control character"),
        ("game,player,score\n1,a,1\n#N/A,b,2\n", "line 3: game '#N/A' stands for a missing value"),
        (FIXTURES, "no results"),
        ("player,score\na,1\n", "--column game="),
        ("game,player,score\n1,a,1\n1,a,2\n", "line 3: .* twice"),
        ("game,player,team,rank\n1,a,x,1\n1,b,x,2\n", "two ranks"),
        ("game,user,score\n1,a,1\n", "--column player="),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(Invalid, match=cause):
        read(text)


def test_spaces_around_a_name_are_no_part_of_it(read):
    rows = [{"home": "a ", "away": " b", "home_score": 1, "away_score": 0}]
    assert read("\n".join(map(json.dumps, rows)))[0].teams == [["a"], ["b"]]


@pytest.mark.parametrize(
    ("second", "noted"), [("SÃO TOMÉ", True), ("Sa\u0303o  Tomé", True), ("Peru", False)]
)
def test_names_that_look_alike_are_pointed_out(second, noted):
    text = f"{FIXTURES}2024-01-01,São Tomé,b,1,0\n2024-01-02,{second},b,1,0\n"
    result = CliRunner().invoke(main, ["ratings", "backtest", "-"], text)
    assert (result.exit_code, f"'São Tomé' and '{second}' count as two" in result.stderr) == (0, noted)
