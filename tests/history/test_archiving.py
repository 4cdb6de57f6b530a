"""Every final match reaches the history once, whatever fails on the way."""

import asyncio
import sqlite3

import pytest

from matchmaker import AsyncClient, Client, Invalid, NotFound, Unavailable
from tests.builders import settle
from tests.history.playing import CONFIG, keys, outlive_retention, play, sql, start, win


def ids(matches):
    return [match.id for match in matches]


def test_a_match_comes_back_whole_after_retention_and_its_rows_are_plain(client, clock, history, redis_url):
    match = start(client, "ann", "b'ö/b\\")
    client.assign(match.id, {"host": "a\0b"})
    client.flag(match.id, "ann", "aimbot", {"score": 0.5})
    final = win(client, match, "ann")
    outlive_retention(client, clock)
    assert keys(redis_url).keys().isdisjoint({"matches", "unarchived", "overdue"})
    assert client.get_match(match.id) == final
    assert client.match_history("b'ö/b\\") == [final]
    assert sql(history, "SELECT id, queue, status, board FROM matches") == [
        (match.id, "elo", "finished", "elo")
    ]
    assert sql(
        history, "SELECT player_id, rank, rating_before, rating_after, xp FROM seats ORDER BY rank"
    ) == [
        ("ann", 1, 1500, 1516, 100),
        ("b'ö/b\\", 2, 1500, 1484, 25),
    ]
    assert sql(history, "SELECT type, player_id FROM timeline WHERE position = 1") == [("flagged", "ann")]
    with pytest.raises(NotFound):
        client.get_match("never")


def test_pages_miss_nothing_even_among_matches_of_one_moment(client, clock):
    played = [win(client, start(client, "ann", "bob"), "ann") for _ in range(4)]
    played += [play(client, clock, "ann", "cy") for _ in range(3)]
    void = client.void(start(client, "ann", "cy").id)
    settle(client)
    seen = []
    while page := client.match_history("ann", limit=3, before=seen[-1].id if seen else None):
        seen += page
    assert ids(seen) == ids(reversed([*played, void]))
    assert ids(client.match_history("ann", status="void")) == [void.id]
    assert client.match_history("nobody") == []
    with pytest.raises(NotFound, match="before"):
        client.match_history("ann", before="never")
    for bad in ({"limit": 0}, {"limit": 1001}, {"before": ""}, {"status": "won"}):
        with pytest.raises(Invalid):
            client.match_history("ann", **bad)


def test_a_rating_over_time_has_results_and_corrections(client, clock):
    first, second = play(client, clock, "ann", "bob"), play(client, clock, "ann", "cy")
    play(client, clock, "ann", "bob", queue="glicko2")
    clock.advance(1)
    client.invalidate(second.id, "mod", "cheating")
    settle(client)
    points = client.rating_history("elo", "ann")
    assert [(p.cause, p.match_id, p.invalidated) for p in points] == [
        ("invalidate", second.id, False),
        ("result", second.id, True),
        ("result", first.id, False),
    ]
    assert points[0].rating == client.get_rating("elo", "ann").rating == points[1].before
    assert client.rating_history("elo", "ann", limit=1, before=points[1].at) == points[2:]


def test_a_backfilled_player_has_one_match_and_a_reused_id_has_two(client, clock):
    match = start(client, *"abcd", queue="teams")
    client.leave(match.id, "a")
    start(client, "e", queue="teams")
    client.report(match.id, [1, 2])
    for rival in ("x", "y"):
        client.report(client.create_match("elo", [["e"], [rival]], match_id="final").id, [1, 2])
        outlive_retention(client, clock)
    assert ids(client.match_history("e")) == ["final", "final", match.id]
    assert client.get_match("final").player_ids == ["e", "y"]


def test_realms_share_a_database_and_see_only_their_own(client, clock, redis_url, history):
    match = play(client, clock, "ann", "bob")
    settle(client)

    async def look(realm):
        async with AsyncClient(redis_url, realm, history=history) as other:
            return await other.match_history("ann")

    assert (asyncio.run(look("default")), asyncio.run(look("other"))) == ([match], [])


def test_matches_from_before_the_history_are_archived_and_no_process_purges_them_early(
    client, clock, redis_url
):
    plain = Client(redis_url, clock=clock, history="")
    before = play(plain, clock, "ann", "bob")
    client.tick()
    after = play(plain, clock, "ann", "bob")
    outlive_retention(plain, clock)
    assert plain.status().history.overdue == 2
    assert "wait for the history" in str(plain.check().warnings)
    assert plain.check().violations == []
    settle(client)
    assert client.match_history("ann") == [after, before]
    assert "matches" not in keys(redis_url)
    with pytest.raises(Invalid, match="MATCHMAKER_HISTORY_URL"):
        plain.match_history("ann")


def test_a_worker_that_dies_or_stalls_with_a_batch_changes_nothing(client, clock, redis_url, history):
    settle(client)
    plain = Client(redis_url, clock=clock, history="")
    match = play(plain, clock, "ann", "bob")
    with Client(redis_url, clock=clock, history=history) as dying:
        while not sql(history, "SELECT id FROM matches"):
            dying.tick()
            for job in dying._subject.archiver._jobs:
                job.future.result()
    assert client.status().history.unarchived == 1
    clock.advance(11)
    settle(client)
    client.invalidate(match.id, "mod", "cheating")
    settle(client)
    client._subject.history.writer.store([match])
    assert sql(history, "SELECT count(*) FROM seats") == [(2,)]
    assert [one.result.invalidated for one in client.match_history("ann")] == [True]


def test_matching_goes_on_without_the_database_and_the_backlog_has_a_cap(postgres, redis_url, clock, caplog):
    url = postgres.new_database().replace("postgres@", "postgres:secret@")
    with Client(redis_url, clock=clock, history=url) as client:
        client.apply(CONFIG | {"max_unarchived": 2}, force=True)
        postgres.kill()
        try:
            played = [play(client, clock, "ann", "bob") for _ in range(3)]
            outlive_retention(client, clock)
            assert client.status().history.model_dump(exclude={"changes", "starting"}) == {
                "unarchived": 2,
                "overdue": 2,
                "dropped": 1,
            }
            with pytest.raises(Unavailable) as refusal:
                client.match_history("ann")
            assert "secret" not in str(refusal.value) + caplog.text
            assert "wait in Redis" in caplog.text
        finally:
            postgres.start()
        outlive_retention(client, clock)
        assert client.match_history("ann") == played[:0:-1]


def test_without_a_cap_no_match_is_dropped(client, clock, redis_url):
    settle(client)
    assert client.get_config().max_unarchived is None
    plain = Client(redis_url, clock=clock, history="")
    played = [play(plain, clock, "ann", "bob") for _ in range(3)]
    outlive_retention(plain, clock)
    settle(client)
    assert (client.match_history("ann"), client.status().history.dropped) == (played[::-1], 0)


def test_a_tick_does_not_wait_for_a_database_that_is_locked(redis_url, clock, tmp_path):
    with Client(redis_url, clock=clock, history=f"sqlite:///{tmp_path}/h.db?timeout=200") as client:
        client.apply(CONFIG)
        match = start(client, "ann", "bob")
        holder = sqlite3.connect(tmp_path / "h.db")
        holder.execute("BEGIN IMMEDIATE")
        win(client, match, "ann")
        client.submit_many([{"queue": "teams", "players": [{"id": name}]} for name in "abcd"])
        for _ in range(10):
            client.tick()
        assert client.get_player("a").match
        assert client.match_history("ann") == []
        holder.close()
        settle(client)
        assert len(client.match_history("ann")) == 1


def test_the_history_has_a_retention_of_its_own(client, clock, history):
    assert "warning: history_retention falls" in str(
        client.apply(CONFIG | {"history_retention": 1000}, force=True)
    )
    client.invalidate(play(client, clock, "ann", "bob").id, "mod", "cheating")
    clock.advance(600)
    kept = play(client, clock, "ann", "bob")
    settle(client)
    clock.advance(600)
    settle(client)
    assert client.match_history("ann") == [kept]
    counts = [sql(history, f"SELECT count(*) FROM {name}") for name in ("seats", "timeline", "adjustments")]
    assert counts == [[(2,)], [(len(kept.timeline),)], [(0,)]]


def test_detaching_lets_retention_take_its_course(client, clock, redis_url):
    settle(client)
    plain = Client(redis_url, clock=clock, history="")
    play(plain, clock, "ann", "bob")
    outlive_retention(plain, clock)
    plain.detach_history()
    settle(plain)
    assert plain.status().history is None
    assert keys(redis_url).keys().isdisjoint({"matches", "unarchived", "overdue"})


@pytest.mark.parametrize(
    "url", ["history.db", "mysql://ann:secret@host/db", "postgresql://a:secret@h:x/d", 5]
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(Invalid, match="sqlite:///") as refusal:
        Client(history=url)
    assert "secret" not in str(refusal.value)
