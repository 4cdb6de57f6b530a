import pytest


@pytest.mark.parametrize("ranks", ["2 1", "2,1", "orange=1 blue=2"])
def test_a_moderator_corrects_a_result(client, run, ranks):
    match_id = client.create_match("q", [["a"], ["b"]], rated=True).id
    client.report(match_id, [1, 2], scores={"a": 7, "b": 13}, stats={"b": {"mvp": True}})
    assert "each team's place once" in run(f"match correct {match_id} blue=1 2 --by m --reason r", 1).stderr
    shown = run(f"match correct {match_id} {ranks} --by mod --reason typo").stdout
    assert [text for text in ("corrected", "1500.0 -> 1484.0", "13", '"mvp"') if text not in shown] == []
