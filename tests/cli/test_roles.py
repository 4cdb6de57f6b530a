import pytest

from tests.rating.test_roles import ROLES, game


@pytest.mark.parametrize("model", ["elo", "glicko2", "openskill"])
@pytest.mark.parametrize("file", ["board.csv", "board.jsonl"])
def test_a_board_of_roles_survives_an_export_and_an_import(client, run, model, file):
    keys = {"by_role": True, "model": model}
    queue = {"rating": "r", "team_size": 2, "roles": ROLES}
    client.apply({"ratings": {"r": keys, "new": keys}, "queues": {"q": queue}}, force=True)
    for teams in (("ab", "cd"), ("ba", "cd"), ("ca", "bd")):
        game(client, *teams)
    run(f"ratings export r {file}")
    run(f"ratings import new {file}")
    for name in "abcd":
        old, new = (run(f"ratings show {board} {name} --json").rows for board in ("r", "new"))
        by_role = {row["role"]: row for row in new}
        assert [by_role[row["role"]] for row in old] == [pytest.approx(row) for row in old]
    assert [row["role"] for row in run("ratings top r --role healer --json").rows] == ["healer"] * 3
    assert "tank" in run("ratings adjust r a 5 --role tank --by mod --reason lag").stdout
