"""A history that a game's own screens can show."""

from tests.builders import settle
from tests.history.losing import go_back
from tests.history.playing import CONFIG, outlive_retention, play, start


def test_a_history_is_filtered_by_queue_page_by_page(client, clock):
    played = [play(client, clock, "ann", "bob", queue=queue).id for queue in ["elo", "glicko2"] * 3]
    settle(client)
    for read in (client.match_history, client.match_summaries):
        first = read("ann", 2, queue="elo")
        assert [one.id for one in first + read("ann", 2, first[-1].id, queue="elo")] == played[4::-2]


def test_a_summary_has_the_scoreboard_and_nothing_hidden(client, clock):
    start(client, "ann", "cy", queue="checked")
    client.decline(client.get_player("ann").ticket.id, "ann")
    match = client.create_match("elo", [["ann"], ["bob"]], rated=True)
    client.report(match.id, [2, 1], scores={"ann": 7, "bob": 13}, stats={"ann": {"assists": 2}})
    outlive_retention(client, clock)
    (summary,) = client.match_summaries("ann")
    assert (summary.outcome, summary.team, summary.xp) == ("lost", "blue", 25)
    board = [(team.place, seat.id, seat.score, seat.stats) for team in summary.teams for seat in team.players]
    assert board == [(2, "ann", 7, {"assists": 2}), (1, "bob", 13, None)]
    shown = summary.model_dump_json(exclude_none=True, exclude={"id", "started_at", "ended_at"})
    assert [word for word in ("rating", "1484", "1500", "1516", "assignment") if word in shown] == []
    client.apply(CONFIG | {"queues": CONFIG["queues"] | {"elo": {"rating": "elo", "reveal": ["ratings"]}}})
    assert client.match_summaries("ann")[0].rating_after == 1484


def test_an_archived_match_is_corrected_and_that_outlives_redis(client, clock, redis_url):
    match = play(client, clock, "ann", "bob")
    outlive_retention(client, clock)
    client.correct(match.id, match.result.ranks[::-1], by="mod", reason="the wrong way round")
    settle(client)
    go_back(redis_url, None)
    settle(client)
    assert [client.get_rating("elo", name).rating for name in ("ann", "bob")] == [1484, 1516]
    assert client.match_summaries("ann")[0].outcome == "lost"
    assert client.rating_history("elo", "ann")[0].cause == "correct"
