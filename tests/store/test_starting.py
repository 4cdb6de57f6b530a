"""Ready-check, placement and backfill."""

import pytest

from matchmaker import AlreadyQueued, Conflict, Invalid, NotFound
from matchmaker.store.matches.placement import Answer
from matchmaker.store.realm import Realm
from tests.builders import events, match_of, party, settle, solo, statuses

DELIVERY = {"delivery": {"attempts": 2, "attempt_timeout": 5, "place_within": 30}}


def pair(client):
    client.submit(solo("a"))
    return client.submit(solo("b")).match_id


def attempts(client):
    return client.internal.begin_attempts(client.internal.lease_placements(10, 1))


def test_a_match_is_ready_when_everyone_has_accepted(realm, clock):
    client = realm(accept_within=15)
    match_id = pair(client)
    assert client.get_match(match_id).accept_by == clock.now + 15
    for _ in range(2):
        assert client.accept("a", "a").status == "proposed"
    with pytest.raises(NotFound):
        client.accept("a", "b")
    with pytest.raises(AlreadyQueued):
        client.submit(solo("a", id="other"))
    for _ in range(2):
        assert client.accept("b", "b").status == "ready"
    assert statuses(client, "a", "b") == ["matched", "matched"]
    assert len(events(client, "match.ready")) == 1


def test_silence_cancels_and_the_one_who_accepted_keeps_his_age(realm, clock):
    client = realm(accept_within=15)
    client.submit(solo("a"))
    clock.advance(60)
    client.submit(solo("b"))
    client.accept("a", "a")
    clock.advance(15)
    settle(client)
    a, b = client.get_ticket("a"), client.get_ticket("b")
    assert (a.status, a.waited, a.match_id) == ("waiting", 75, None)
    assert (b.status, b.reason) == ("cancelled", "accept_timeout")
    assert client.explain("a").requeues == 1


def test_a_late_accept_is_refused_without_a_tick(realm, clock):
    client = realm(accept_within=15)
    pair(client)
    client.accept("a", "a")
    clock.advance(16)
    with pytest.raises(Conflict):
        client.accept("b", "b")
    assert statuses(client, "a", "b") == ["waiting", "cancelled"]


@pytest.mark.parametrize("refuse", [lambda c: c.decline("b", "b"), lambda c: c.cancel("b")])
def test_declining_or_cancelling_frees_the_others_to_match_again(realm, refuse):
    client = realm(accept_within=15)
    pair(client)
    client.submit(solo("c"))
    refuse(client)
    settle(client)
    assert statuses(client, "a", "b", "c") == ["proposed", "cancelled", "proposed"]


def test_the_first_assignment_stands(realm):
    client = realm(DELIVERY)
    match_id = pair(client)
    assert (statuses(client, "a"), events(client, "match.ready")) == (["placing"], [])
    for _ in range(2):
        assert client.assign(match_id, {"host": "one"}).status == "ready"
    with pytest.raises(Conflict):
        client.assign(match_id, {"host": "two"})
    assert client.get_ticket("a").assignment == {"host": "one"}
    assert [event.data["assignment"] for event in events(client, "match.ready")] == [{"host": "one"}]


def test_a_server_that_always_refuses_sends_the_tickets_back_at_their_age(realm, clock):
    client = realm(DELIVERY)
    match_id = pair(client)
    for number in (1, 2):
        clock.advance(3)
        (attempt,) = attempts(client)
        assert (attempt.action, attempt.number, client.internal.begin_attempts([match_id])) == (
            "start",
            number,
            [],
        )
        client.internal.end_attempts([Answer(attempt, error="full")])
    settle(client)
    assert (client.get_match(match_id).status, client.get_match(match_id).reason) == ("failed", "full")
    assert [(s.status, s.waited) for s in map(client.get_ticket, "ab")] == [("waiting", 6)] * 2
    (abort,) = attempts(client)
    assert abort.action == "abort"
    client.internal.end_attempts([Answer(abort)])
    clock.advance(1)
    settle(client)
    assert client.get_ticket("a").match_id not in (None, match_id)
    assert client.status().queues[0].placement_failures == 1


def test_a_paused_worker_that_resumes_cannot_add_a_second_assignment(realm, clock):
    client = realm(DELIVERY)
    match_id = pair(client)
    (slow,) = attempts(client)
    clock.advance(6)
    (second,) = attempts(client)
    client.internal.end_attempts([Answer(second, {"host": "second"})])
    (outcome,) = client.internal.end_attempts([Answer(slow, {"host": "slow"})])
    assert isinstance(outcome, Conflict)
    assert client.get_match(match_id).assignment == {"host": "second"}
    assert (len(events(client, "match.ready")), attempts(client)) == (1, [])


def test_a_late_success_is_aborted_again(realm, clock):
    client = realm(DELIVERY)
    match_id = pair(client)
    client.pause("q")
    clock.advance(30)
    settle(client)
    client.internal.end_attempts([Answer(attempt) for attempt in attempts(client)])
    assert attempts(client) == []
    with pytest.raises(Conflict):
        client.assign(match_id, {"host": "late"})
    assert [attempt.action for attempt in attempts(client)] == ["abort"]


def test_cancelling_while_placing_only_prevents_the_requeue(realm):
    client = realm(DELIVERY)
    match_id = pair(client)
    assert client.cancel("a").status == "placing"
    client.fail_placement(match_id)
    assert statuses(client, "a", "b") == ["cancelled", "waiting"]


def test_a_ready_check_leads_to_placement(realm):
    client = realm(DELIVERY, accept_within=10)
    match_id = pair(client)
    assert attempts(client) == []
    client.accept("a", "a")
    client.accept("b", "b")
    assert statuses(client, "a", "b") == ["placing", "placing"]
    assert [attempt.match.id for attempt in attempts(client)] == [match_id]


def lobby(client):
    client.submit_many([solo(name) for name in "abcd"])
    settle(client)
    return match_of(client, "a")


def test_a_leavers_seat_is_filled_once_and_never_by_himself(realm):
    client = realm(team_size=2, backfill=True, window=100)
    match = lobby(client)
    client.assign(match.id, {"host": "one"})
    client.leave(match.id, "a")
    client.submit_many([solo("a", id="a2"), solo("far", 2000), party("duo", {"x": 1500, "y": 1500})])
    settle(client)
    assert statuses(client, "a2", "far", "duo") == ["waiting"] * 3
    client.cancel("duo")
    client.submit_many([solo("e"), solo("f")])
    settle(client)
    assert statuses(client, "e", "f") == ["matched", "waiting"]
    backfill = match_of(client, "e")
    assert (backfill.backfill_of, client.get_ticket("e").assignment) == (match.id, {"host": "one"})
    (team,) = [team for team in client.get_player("e").match.teams if len(team.players) == 3]
    assert {seat.id: seat.state for seat in team.players}.items() >= {"a": "left", "e": "present"}.items()
    client.report(backfill.id, [1, 2])
    assert [client.get_match(m).status for m in (match.id, backfill.id)] == ["finished", "finished"]


def test_set_backfill_closes_and_reopens_a_match(realm):
    client = realm(team_size=2, backfill=True)
    match = lobby(client)
    client.set_backfill(match.id, False)
    client.leave(match.id, "a")
    client.submit(solo("e"))
    settle(client)
    assert statuses(client, "e") == ["waiting"]
    client.set_backfill(match.id, True)
    settle(client)
    assert statuses(client, "e") == ["matched"]


def test_a_failed_backfill_gives_its_seat_back_and_an_ended_parent_frees_its_tickets(realm):
    client = realm(DELIVERY, team_size=2, backfill=True)
    match = lobby(client)
    client.assign(match.id, {})
    client.leave(match.id, "a")
    client.submit_many([solo("e"), solo("f")])
    settle(client)
    assert statuses(client, "e", "f") == ["placing", "waiting"]
    client.fail_placement(match_of(client, "e").id)
    settle(client)
    assert statuses(client, "e", "f") == ["waiting", "placing"]
    client.void(match.id)
    assert statuses(client, "e", "f") == ["waiting", "waiting"]


def test_a_short_handed_match_fills_up(realm):
    client = realm(team_size=2, backfill=True, min_players=2)
    client.submit_many([solo("a"), solo("b")])
    settle(client)
    for name in "cde":
        client.submit(solo(name))
        settle(client)
    assert [len(team.players) for team in match_of(client, "a").teams] == [2, 2]
    assert statuses(client, "e") == ["waiting"]


def test_backfill_cannot_be_opened_where_the_queue_has_none(realm):
    client = realm()
    with pytest.raises(Invalid):
        client.set_backfill(pair(client), True)


def test_a_quitter_avoids_those_who_were_already_waiting_until_the_penalty_lapses(realm, clock):
    client = realm(quit_penalty=100)
    match_id = pair(client)
    client.submit(solo("waiting"))
    client.leave(match_id, "a")
    assert client.submit(solo("a", id="a2")).status == "waiting"
    clock.advance(99)
    settle(client)
    assert [obstacle.rule for obstacle in client.explain("a2").ruled_out] == ["quit_penalty"]
    clock.advance(1)
    settle(client)
    assert statuses(client, "waiting", "a2") == ["matched", "matched"]


def test_bots_need_consent_and_time_and_are_counted_apart(realm, clock):
    client = realm({"ratings": {"r": {}}}, rating="r", bots_after=8, window=10)
    client.submit_many([solo("instant", 1200, allow_bots=True), solo("human_only", 1900)])
    clock.advance(7)
    settle(client)
    assert statuses(client, "instant") == ["waiting"]
    clock.advance(1)
    settle(client)
    match = match_of(client, "instant")
    (bot,) = [seat for seat in match.seats if seat.bot]
    assert (bot.rating, bot.profile is not None, match.rated, match.player_ids) == (
        1200,
        True,
        False,
        ["instant"],
    )
    client.report(match.id, [1, 2])
    (queue,) = client.status().queues
    assert (queue.bot_matches, queue.human_matches, queue.waiting, client.leaderboard("r")) == (1, 0, 1, [])
    assert (client.list_matches(kind="human"), client.list_matches(kind="bot")[0].id) == ([], match.id)


def test_a_finished_ticket_is_explained_by_the_limits_of_its_time(realm, clock):
    client = realm(window={0: 10, 20: 300})
    client.submit(solo("a", 1000))
    clock.advance(25)
    client.submit(solo("b", 1200))
    client.apply({"queues": {"q": {"window": 5}}})
    told = client.explain("b")
    assert (told.status, told.waited, told.limits["window"]) == ("matched", 0, 300)


@pytest.mark.parametrize(
    ("changed", "filled"),
    [
        ({"team_size": 3}, False),
        ({"teams": [{"name": "monster", "size": 1}, {"name": "hunters", "size": 3}]}, False),
        ({"team_size": 2, "window": 500}, True),
    ],
)
def test_a_match_takes_no_backfill_under_another_structure(realm, changed, filled):
    client = realm(team_size=2, backfill=True)
    match = lobby(client)
    client.leave(match.id, "a")
    client.apply({"queues": {"q": {**changed, "backfill": True}}})
    client.submit(solo("e"))
    settle(client)
    assert ("e" in client.get_match(match.id).player_ids) == filled


def test_a_late_assignment_reaches_those_who_were_backfilled_before_it(realm):
    client = realm(team_size=2, backfill=True, min_players=3)
    client.submit_many([solo(name) for name in "abc"])
    settle(client)
    client.submit(solo("d"))
    settle(client)
    client.assign(match_of(client, "d").backfill_of, {"host": "one"})
    assert [client.get_ticket(name).assignment for name in "ad"] == [{"host": "one"}] * 2


def test_voiding_a_backfill_that_has_joined_voids_its_parent(realm):
    client = realm(team_size=2, backfill=True)
    match = lobby(client)
    client.leave(match.id, "a")
    client.submit(solo("e"))
    settle(client)
    for _ in range(2):
        client.void(match_of(client, "e").id)
    assert [client.get_match(match.id).status, match_of(client, "e").status] == ["void", "void"]


def test_a_failed_backfills_id_cannot_report_past_the_parents_deadline(realm, clock):
    client = realm(DELIVERY, team_size=2, backfill=True, match_ttl=100)
    match = lobby(client)
    client.assign(match.id, {})
    client.leave(match.id, "a")
    client.submit(solo("e"))
    settle(client)
    failed = client.fail_placement(match_of(client, "e").id)
    clock.advance(100)
    with pytest.raises(Conflict, match="match_ttl"):
        client.report(failed.id, [1, 2])


def test_a_ticket_that_was_placed_on_arrival_does_not_lower_the_estimate(realm, clock):
    client = realm(DELIVERY)
    for n in range(5):
        client.submit(solo(f"first{n}"))
        clock.advance(10)
        client.assign(client.submit(solo(f"second{n}")).match_id, {})
    assert client.submit(solo("next")).estimated_wait == 10


def test_a_commit_that_is_sent_again_does_not_revive_its_failed_match(realm, clock, monkeypatch):
    client, sent, run = realm(DELIVERY, team_size=2), [], Realm.run

    def record(*args, **kwargs):
        sent.append((args, kwargs))
        return run(*args, **kwargs)

    monkeypatch.setattr(Realm, "run", record)
    match = client.fail_placement(lobby(client).id)
    clock.advance(1)
    ((args, kwargs),) = [call for call in sent if call[0][1] == "commit"]
    client._driver.run(run(*args, **kwargs))
    assert (client.get_match(match.id).status, statuses(client, "a")) == ("failed", ["waiting"])


def test_a_quitter_cannot_slip_in_on_a_friends_older_ticket(realm):
    client = realm(team_size=2, quit_penalty=100)
    match = lobby(client)
    client.submit_many([solo("friend"), party("duo", {"x": 1500, "y": 1500})])
    client.leave(match.id, "a")
    client.replace("friend", party("both", {"friend": 1500, "a": 1500}))
    settle(client)
    assert statuses(client, "both", "duo") == ["waiting", "waiting"]


def test_only_a_game_servers_refusals_use_up_the_abort(realm, clock):
    client = realm(DELIVERY)
    match_id = pair(client)
    attempts(client)
    client.fail_placement(match_id)
    client.pause("q")
    for answered in [False] * 5 + [True] * 2:
        (abort,) = attempts(client)
        if answered:
            client.internal.end_attempts([Answer(abort, error="busy")])
        clock.advance(5)
    assert attempts(client) == []
