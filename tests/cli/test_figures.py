"""The command's figures mean what they say."""

import re

import pytest

from matchmaker.cli.wording import outcome
from tests.builders import match_of, solo


@pytest.fixture(autouse=True)
def wide(monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")


def test_a_match_has_the_boards_rating_before_and_after_and_no_epoch_time(client, run):
    client.apply({"ratings": {"ranked": {}}, "queues": {"q": {"rating": "ranked", "reconnect_grace": 60}}})
    client.submit_many([solo("ann", 1520), solo("bob", 1520)])
    match = match_of(client, "ann")
    client.disconnect(match.id, "bob")
    client.report(match.id, [1, 2])
    shown = run(f"match show {match.id}").stdout
    assert re.search(r"won .* 1520 .* 1500\.0 -> 1516\.0 \(\+16\.0\)", shown)
    assert re.search(r"lost .* 1500\.0 -> 1484\.0 \(-16\.0\)", shown)
    assert "reconnect_by" in shown
    assert not re.search(r"\b\d{10}\b", shown)
    client.invalidate(match.id, "mia", "boosting")
    assert "(+16.0), invalidated" in run(f"match show {match.id}").stdout


@pytest.mark.parametrize(
    ("ranks", "words"),
    [
        ([1, 1], ["drawn", "drawn"]),
        ([7, 0], ["lost", "won"]),
        ([1], ["finished"]),
        ([5, 1, 5], ["lost, place 2 of 3", "won, place 1 of 3", "lost, place 2 of 3"]),
    ],
)
def test_a_result_is_in_words(ranks, words):
    assert [outcome(ranks, team) for team in range(len(ranks))] == words


def test_a_failed_match_is_not_waiting_for_a_server_and_cancels_are_counted(client, run):
    client.apply({"delivery": {}, "queues": {"q": {"window": 10}}})
    client.submit_many([solo("a", 1), solo("b", 1), solo("c", 100), solo("d", 100), solo("lone", 900)])
    client.cancel("lone")
    client.internal.begin_attempts(client.internal.lease_placements(10, 30))
    client.fail_placement(match_of(client, "a").id)
    for command in ("status", "top --once"):
        assert "1 live, 1 waiting for a server; 1 ended" in run(command).stdout
    titles, _, row = [line.split() for line in run("status").stdout.splitlines()[:3]]
    assert (titles[-1], row[-1]) == ("Cancelled", "1")
