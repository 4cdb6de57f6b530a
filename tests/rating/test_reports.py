"""What a report may say, and correcting it."""

import pytest

from matchmaker import Conflict, Invalid, Match
from matchmaker.rating.models import MODELS
from tests.builders import events
from tests.rating.playing import board, ratings

WHY = {"by": "mod", "reason": "the wrong way round"}


def game(client, *teams):
    return client.create_match("q", [list(team) for team in teams], rated=True).id


def numbers(client, names, on="r"):
    found = [client.get_rating(on, name) for name in names]
    return [n for r in found for n in (r.rating, r.sigma, r.deviation, r.volatility, r.games, r.xp)]


def test_ranks_may_go_by_team_name(realm):
    client = realm(board(), rating="r")
    match_id = game(client, "a", "b")
    assert client.report(match_id, {"orange": 1, "blue": 2}).result.ranks == [2, 1]
    assert client.report(match_id, [2, 1]).result.ranks == [2, 1]
    assert ratings(client, "ab") == [1484, 1516]


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ({"ranks": [13, 7]}, "13 is no place among 2 teams.*not scores"),
        ({"ranks": {"blue": 3, "orange": 1}}, "not scores"),
        ({"ranks": {"blue": 1}}, "'orange' has no rank"),
        ({"ranks": {"blue": 1, "red": 2}}, "no team 'red'; it has 'blue, orange'"),
        ({"ranks": {"blue": "1", "orange": 2}}, "ranks: blue"),
        ({"scores": {"a": 1, "z": 2}}, "scores: player 'z' has no seat"),
        ({"scores": {"a": float("nan")}}, "scores: a"),
        ({"scores": {"a": True}}, "scores: a"),
        ({"scores": [13, 7]}, "scores"),
        ({"stats": {"kills": 3}}, "stats: player 'kills' has no seat"),
        ({"stats": {"a": "x" * 70_000}}, "over the limit of 65,536"),
        ({"stats": {"a": {1, 2}}}, "only JSON"),
    ],
)
def test_a_bad_report_is_refused_alone_or_in_a_batch(realm, report, cause):
    client = realm(board(), rating="r")
    report = {"match_id": game(client, "a", "b"), "ranks": [1, 2], **report}
    with pytest.raises(Invalid, match=cause):
        client.report(**report)
    assert isinstance(client.report_many([report])[0], Invalid)
    assert client.get_match(report["match_id"]).status == "ready"


def test_scores_and_stats_are_kept_as_they_came(realm):
    client = realm(board(), rating="r")
    match_id, scores = game(client, "ab", "cd"), {"a": 0, "b": 12.5, "c": -3}
    stats = {"a": {"items": [], "id": 2**62, "note": "a\n\0\t\u2028", "none": None}, "d": 7}
    client.report_many([(match_id, [1, 2], None, scores, stats)])
    result = client.report(match_id, [1, 2], scores=scores, stats=stats).result
    (event,) = events(client, "match.finished")
    assert (result.scores, result.stats) == (event.data["scores"], event.data["stats"]) == (scores, stats)
    assert ratings(client, "abcd") == [1516, 1516, 1484, 1484]
    with pytest.raises(Conflict, match="other scores"):
        client.report(match_id, [1, 2], scores={"a": 1}, stats=stats)


def test_with_use_scores_they_move_those_who_played_the_whole_game(realm):
    client = realm(board(use_scores=True), rating="r")
    match_id = game(client, "abc", "def")
    client.begin_play(match_id)
    client.leave(match_id, "f")
    client.report(match_id, [1, 2], scores={"a": 9, "b": 5, "d": 6, "e": 1, "f": 99})
    a, b, c, d, e, f = ratings(client, "abcdef")
    assert a > c == 1516 > b >= 1500 >= d > f == 1484 > e
    client.invalidate(match_id, **WHY)
    assert ratings(client, "abcdef") == [1500] * 6


def test_a_change_in_doubt_is_named_as_one_and_old_matches_still_have_it(realm):
    client = realm(board(model="openskill"), rating="r")
    match = client.report(game(client, "a", "b"), [1, 2])
    made = match.result.changes[0].model_dump(exclude_none=True)
    assert made.keys() == {"player_id", "before", "after", "xp", "mu_change", "sigma_change"}
    assert Match.model_validate_json(match.model_dump_json().replace('_change"', '"')) == match


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("invalidated", [False, True])
def test_a_correction_ends_where_the_true_report_would_have(realm, model, invalidated):
    client = realm(board(model=model, use_scores=True), rating="r")
    for one, other in (("ab", "cd"), ("AB", "CD")):
        client.report(game(client, one, other), [1, 2])
    client.report(game(client, "AC", "BD"), [2, 1], scores=dict(zip("ABCD", [1, 4, 2, 3])))
    match_id = game(client, "ac", "bd")
    client.report(match_id, [1, 2], scores=dict(zip("abcd", [1, 4, 2, 3])))
    if invalidated:
        client.invalidate(match_id, **WHY)
    for _ in range(2):
        result = client.correct(match_id, {"blue": 2, "orange": 1}, **WHY).result
        assert numbers(client, "abcd") == pytest.approx(numbers(client, "ABCD"))
    assert (result.ranks, result.corrected, result.invalidated) == ([2, 1], True, False)
    (entry,) = [entry for entry in client.audit_trail() if entry.action == "correct"]
    assert (entry.by, entry.ranks, entry.details, len(entry.changes)) == ("mod", [1, 2], {"ranks": [2, 1]}, 4)
    (event,) = events(client, "match.corrected")
    assert (event.data["previous_ranks"], event.data["ranks"]) == ([1, 2], [2, 1])


@pytest.mark.parametrize("model", MODELS)
def test_a_correction_goes_by_the_ratings_of_its_time_and_leaves_later_games(realm, clock, model):
    client = realm(board(model=model), rating="r")
    first = client.report(game(client, "a", "b"), [1, 2])
    clock.advance(1)
    later = client.report(game(client, "a", "c"), [1, 2]).result.changes[0]
    gain = first.result.changes[0].after - 1500
    client.correct(first.id, [2, 1], **WHY)
    assert ratings(client, "ab") == pytest.approx([later.after - 2 * gain, 1500 + gain])
    client.invalidate(first.id, **WHY)
    assert ratings(client, "ab") == pytest.approx([later.after - gain, 1500])


def test_a_correction_reaches_the_next_season(realm, clock):
    client = realm({"ratings": {"r": {}, "next": {}}}, rating="r")
    match_id = client.report(game(client, "a", "b"), [1, 2]).id
    clock.advance(1)
    client.start_season("r", "next")
    client.correct(match_id, [2, 1], **WHY)
    assert (ratings(client, "ab"), ratings(client, "ab", "next")) == ([1484, 1516], [1492, 1508])
    assert [client.get_rating("next", name).xp for name in "ab"] == [25, 100]


def test_only_a_result_can_be_corrected(realm):
    client = realm(board(), rating="r")
    match_id = game(client, "a", "b")
    with pytest.raises(Conflict, match="must be finished"):
        client.correct(match_id, [1, 2], **WHY)
    client.report(match_id, [1, 2])
    with pytest.raises(Invalid, match="not scores"):
        client.correct(match_id, [7, 13], **WHY)
    assert ratings(client, "ab") == [1516, 1484]


@pytest.mark.parametrize("in_play", [False, True])
def test_an_erased_player_stays_out_of_scores_stats_and_corrections(realm, in_play):
    client = realm(board(), rating="r")
    match_id = game(client, ["ann", "b"], "cd")
    report = {"scores": {"ann": 1, "b": 2}, "stats": {"ann": {"ip": "private"}, "b": {"killed_by": "ann"}}}
    if not in_play:
        client.report(match_id, [1, 2], **report)
    client.erase_player("ann")
    client.report(match_id, [1, 2], **report)
    match = client.correct(match_id, [2, 1], **WHY)
    assert '"ann"' not in match.model_dump_json()
    assert ([*match.result.stats], match.result.scores["b"]) == (["b"], 2)
    assert [row.player_id for row in client.leaderboard("r")] == ["d", "c", "b"]
