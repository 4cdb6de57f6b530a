"""Taking results back, in Redis and after retention."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from matchmaker import Client, Invalid, LockedOut, Unavailable
from matchmaker.store.history import restoring
from matchmaker.store.players import moderating
from tests.builders import settle
from tests.history.playing import MODELS, keys, outlive_retention, play, start


def standing(client, board, *names):
    fields = {"rating", "mu", "sigma", "deviation", "volatility", "games", "xp"}
    return [
        value
        for name in names
        for value in client.get_rating(board, name).model_dump(include=fields).values()
    ]


def invalidations(client):
    return [entry.match_id for entry in client.audit_trail() if entry.action == "invalidate"]


def test_an_archived_result_is_taken_back_once_however_many_ask(client, clock, redis_url):
    fresh = standing(client, "elo", "ann", "bob")
    match = play(client, clock, "ann", "bob")
    for _ in range(2):
        outlive_retention(client, clock)
        assert "matches" not in keys(redis_url)
        with ThreadPoolExecutor(4) as pool:
            assert all(
                pool.map(lambda _: client.invalidate(match.id, "mod", "why").result.invalidated, range(4))
            )
        assert standing(client, "elo", "ann", "bob") == fresh
    assert invalidations(client) == [match.id]
    assert client.match_history("bob")[0].result.invalidated


def test_a_match_that_retention_takes_in_the_middle_of_the_call_is_found(client, clock, monkeypatch):
    match = play(client, clock, "ann", "bob")
    real = restoring.perform_all

    def late(*arguments):
        monkeypatch.undo()
        outlive_retention(client, clock)
        return real(*arguments)

    monkeypatch.setattr(restoring, "perform_all", late)
    assert client.invalidate(match.id, "mod", "why").result.invalidated
    assert client.get_rating("elo", "bob").rating == 1500


def test_a_cheaters_results_since_a_date_are_taken_back_on_every_board(client, clock):
    honest = play(client, clock, "cheat", "ann")
    before = [standing(client, board, "cheat", "ann", "bob") for board in MODELS]
    clock.advance(1)
    since = datetime.fromtimestamp(clock.now, UTC)
    cheated = [
        play(client, clock, "cheat", rival, queue=board) for board in MODELS for rival in ("ann", "bob")
    ]
    outlive_retention(client, clock)
    ladder = client.ladder("aim")
    ladder.join("cheat"), ladder.join("bob")
    duel = ladder.report(ladder.advance().round, "cheat")
    expected = [duel.match_id, *[match.id for match in reversed(cheated)]]
    bobs = client.get_rating("elo", "bob").rating

    plan = client.invalidate_player("cheat", by="mod", reason="aimbot", since=since, dry_run=True)
    assert (plan.match_ids, invalidations(client)) == (expected, [])
    done = client.invalidate_player("cheat", by="mod", reason="aimbot", since=since.isoformat())
    assert (done.match_ids, done.refunds) == (expected, plan.refunds)
    assert [one.rating for one in done.refunds if (one.board, one.player_id) == ("elo", "bob")] == [
        pytest.approx(1500 - bobs)
    ]
    for board, was in zip(MODELS, before):
        assert standing(client, board, "cheat", "ann", "bob") == pytest.approx(was)
    assert (
        client.invalidate_player("cheat", by="mod", reason="again", since=since.timestamp()).match_ids == []
    )
    assert invalidations(client) == expected
    assert not client.get_match(honest.id).result.invalidated


def test_it_goes_on_where_a_crash_stopped_it(client, clock, monkeypatch):
    played = [play(client, clock, "cheat", f"victim{n}").id for n in range(4)]
    outlive_retention(client, clock)
    real = moderating.amend_anywhere

    def crashing(realm, match_ids, step):
        outcomes = yield from real(realm, match_ids, step)
        if match_ids == [played[2]]:
            raise Unavailable("lost reply")
        return outcomes

    with monkeypatch.context() as patch, pytest.raises(Unavailable):  # noqa: PT012
        patch.setattr(moderating, "amend_anywhere", crashing)
        client.invalidate_player("cheat", by="mod", reason="aimbot")
    assert client.invalidate_player("cheat", by="mod", reason="aimbot").match_ids == played[1::-1]
    assert {client.get_rating("elo", name).rating for name in ("cheat", "victim0", "victim3")} == {1500}


def test_without_a_history_it_takes_back_what_redis_has(realm, clock):
    client = realm({"ratings": {"elo": {}}}, rating="elo")
    match = play(client, clock, "cheat", "ann", queue="q")
    for bad in ("yesterday", "20260301", "03/01/2026", 1.7e12, float("nan"), True, -1):
        with pytest.raises(Invalid, match="since"):
            client.invalidate_player("cheat", by="mod", reason="aimbot", since=bad)
    with pytest.raises(Invalid, match="reason"):
        client.invalidate_player("cheat", by="mod", reason=" ")
    assert client.invalidate_player("cheat", by="mod", reason="aimbot", since="2020-01-01").match_ids == [
        match.id
    ]


def test_a_client_without_the_realms_history_refuses_to_do_half_the_work(client, redis_url):
    settle(client)
    plain = Client(redis_url, history="")
    for call in (
        plain.export_player,
        plain.erase_player,
        lambda name: plain.invalidate_player(name, "a", "b"),
    ):
        with pytest.raises(Invalid, match="MATCHMAKER_HISTORY_URL"):
            call("ann")


def test_a_pardon_lifts_the_lock_out_and_is_audited_once(client):
    client.leave(start(client, "ann", "bob").id, "ann")
    with pytest.raises(LockedOut):
        start(client, "ann", "cy")
    assert [client.pardon("ann", by="mod", reason="power cut") for _ in range(2)] == [True, False]
    assert client.get_player("ann").offences == {}
    assert [(e.action, e.subject, e.by) for e in client.audit_trail()] == [("pardon", "ann", "mod")]
    assert start(client, "ann", "cy").status == "ready"
