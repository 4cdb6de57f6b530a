import random
from pathlib import Path

import pytest

from matchmaker.client.internal import Internal
from tests.builders import solo

AWKWARD = ["=1+1", "007", "'quoted", 'a,"b";c', " spaced ", "Total", "é漢"]


@pytest.mark.parametrize("file", ["board.csv", "board.jsonl"])
@pytest.mark.parametrize("model", ["elo", "openskill"])
def test_an_export_then_an_import_gives_the_same_board(client, run, model, file):
    client.apply({"ratings": {"old": {"model": model}, "new": {"model": model}}})
    rng, names = random.Random(1), [*AWKWARD, *[f"p{n}" for n in range(50)]]
    rows = [{"player_id": name, "rating": rng.choice([1.5, rng.gauss(0, 900)]), "xp": 3} for name in names]
    client.import_ratings("old", rows)
    run(f"ratings export old {file}")
    run(f"ratings import new {file}")
    assert client.leaderboard("new") == client.leaderboard("old")
    assert run("ratings export old --json").rows == run("ratings top old --limit 100 --json").rows


def test_an_export_has_every_player_once_while_ratings_change(client, run, monkeypatch):
    rng, names, scan = random.Random(1), [f"p{n}" for n in range(1500)], Internal.scan_ratings

    def shuffle():
        client.import_ratings("ranked", [{"player_id": name, "rating": rng.random()} for name in names])

    shuffle()
    monkeypatch.setattr(Internal, "scan_ratings", lambda *arguments: shuffle() or scan(*arguments))
    assert sorted(row["player_id"] for row in run("ratings export ranked --json").rows) == sorted(names)


@pytest.mark.parametrize("last", ["bob,NaN,,", "ann,2,,", "bob,,25,8"])
def test_a_bad_file_imports_nothing(client, run, last):
    error = run("ratings import ranked -", 1, f"player,rating,mu,sigma\nann,1,,\n{last}\n").stderr
    assert "line 3" in error
    assert "nothing was imported" in error
    assert client.leaderboard("ranked") == []


def test_a_failed_export_leaves_the_last_one(client, run):
    Path("board.csv").write_text("kept")
    run("ratings export nope board.csv", 1)
    assert [path.read_text() for path in Path().iterdir()] == ["kept"]


def test_an_erased_player_starts_again(client, run):
    client.import_ratings("ranked", [{"player_id": "ann", "rating": 1700}])
    assert "1700.00" in run("ratings show ranked ann").stdout
    run("ratings erase ranked ann")
    assert "not on the board" in run("ratings show ranked ann").stdout
    run("ratings erase ranked ann", 1)


def test_an_invalidation_shows_in_the_match_the_board_and_the_audit_trail(client, run):
    match_id = client.submit_many([solo("ann"), solo("bob")])[1].match_id
    client.report(match_id, [1, 2])
    assert "+16.0" in run(f"match show {match_id}").stdout
    for _ in range(2):
        assert "(reversed)" in run(f"match invalidate {match_id} --by mod --reason cheating").stdout
    assert "invalidated" in run("match list --status finished").stdout
    assert "1516.0 -> 1500.0" in run("match audit").stdout
    assert [(row["by"], row["reason"]) for row in run("match audit --json").rows] == [("mod", "cheating")]
    assert [row["rating"] for row in run("ratings top ranked --json").rows] == [1500, 1500]
