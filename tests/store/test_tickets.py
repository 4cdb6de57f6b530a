"""A ticket's life."""

import pytest

from matchmaker import (
    AlreadyQueued,
    Conflict,
    Invalid,
    NotFound,
    Player,
    QueueClosed,
    RateLimited,
    Ticket,
)
from tests.builders import events, match_of, party, settle, solo, statuses


def test_a_player_has_one_active_ticket_across_queues(realm):
    client = realm({"queues": {"other": {}}})
    client.submit(solo("a", id="t1"))
    with pytest.raises(AlreadyQueued) as refusal:
        client.submit(solo("a", queue="other", id="t2"))
    assert refusal.value.ticket_id == "t1"
    client.cancel("t1")
    assert client.submit(solo("a", queue="other", id="t2")).status == "waiting"


def test_one_player_twice_in_a_party_is_refused(realm):
    with pytest.raises(Invalid, match="twice"):
        realm(team_size=2).submit(Ticket(queue="q", players=[Player(id="a", rating=1)] * 2))


def test_the_same_ticket_gives_the_same_answer_even_after_it_matched(realm):
    client = realm(joins_per_minute=1)
    assert client.submit(solo("a")) == client.submit(solo("a"))
    matched = client.submit(solo("b"))
    assert client.submit(solo("b")) == matched
    assert client.submit(solo("a")).match_id == matched.match_id
    assert len(events(client, "match.ready")) == 1


def test_spelled_out_defaults_and_key_order_are_the_same_content(realm):
    client = realm(window=0)
    client.submit_many([solo("a"), solo("b", 1, rtt={"eu": 1, "us": 2})])
    again = client.submit_many([solo("a").model_dump(), solo("b", 1, rtt={"us": 2.0, "eu": 1})])
    assert [state.status for state in again] == ["waiting", "waiting"]


@pytest.mark.parametrize(
    "other", [solo("a", 1501), solo("b", id="a"), solo("a", max_gap=0), solo("a", queue="r")]
)
def test_the_same_id_with_other_content_is_a_conflict(realm, other):
    client = realm({"queues": {"r": {}}})
    client.submit(solo("a"))
    with pytest.raises(Conflict):
        client.submit(other)


def test_a_batch_answers_each_ticket_in_order(realm):
    client = realm(loadouts=["light"])
    bad_rating = {"queue": "q", "players": [{"id": "x", "rating": 1.5}]}
    batch = [
        solo("a"),
        bad_rating,
        solo("a", id="t"),
        solo("y", queue="no"),
        solo("z", loadout="tank"),
        solo("b"),
    ]
    answers = [getattr(outcome, "status", None) or outcome.code for outcome in client.submit_many(batch)]
    assert answers == ["waiting", "invalid", "already_queued", "invalid", "invalid", "matched"]


@pytest.mark.parametrize(
    "player",
    [{"id": "a", "rating": bad} for bad in (float("nan"), 1.5, True, 10**9 + 1, -(10**9) - 1, "1", None)]
    + [{"id": bad, "rating": 1} for bad in ("", "x" * 129, "a\tb", "\ud800", 7)]
    + [{"id": "a", "mu": 25}, {"id": "a", "rating": 1, "ratng": 1}]
    + [{"id": "a", "rating": 1, "attributes": {"x": bad}} for bad in ("x" * 70_000, float("inf"), {1})],
    ids=lambda player: ascii(player)[:60],
)
def test_bad_input_gets_one_line_and_changes_nothing(realm, redis, player):
    client = realm()
    before = {key: redis.dump(key) for key in redis.scan_iter()}
    with pytest.raises(Invalid) as refusal:
        client.submit({"queue": "q", "players": [player]})
    assert "\n" not in str(refusal.value)
    assert len(str(refusal.value)) < 300
    assert {key: redis.dump(key) for key in redis.scan_iter()} == before


def test_a_copy_that_skipped_validation_cannot_corrupt_the_store(realm):
    with pytest.raises(Invalid, match="control"):
        realm().submit(solo("a").model_copy(update={"id": "a\tb"}))


def test_cancel_returns_the_state_that_it_leaves_or_finds(realm):
    client = realm()
    client.submit(solo("a"))
    assert client.cancel("a") == client.cancel("a")
    assert [state.status for state in client.submit_many([solo("b"), solo("c")])] == ["waiting", "matched"]
    assert (client.cancel("a").status, client.cancel("b").status) == ("cancelled", "matched")
    assert [event.data["id"] for event in events(client, "ticket.cancelled")] == ["a"]


def test_cancelling_an_id_that_has_not_arrived_blocks_it(realm):
    client = realm()
    assert client.cancel("a").status == "cancelled"
    assert client.submit(solo("a")).status == "cancelled"
    assert client.submit(solo("b")).status == "waiting"
    assert client.explain("a").reason == "before_arrival"


def test_a_silent_ticket_is_expired_before_any_tick(realm, clock):
    client = realm(heartbeat_ttl=30)
    client.submit(solo("a"))
    clock.advance(31)
    assert client.submit(solo("b")).status == "waiting"
    state = client.heartbeat("a")
    assert (state.status, state.reason, state.waited) == ("expired", "heartbeat_ttl", 30)
    assert client.submit(solo("a", id="again")).status == "matched"
    settle(client)
    assert [event.data["player_ids"] for event in events(client, "ticket.expired")] == [["a"]]


def test_heartbeats_keep_a_ticket_only_until_its_ttl(realm, clock):
    client = realm(heartbeat_ttl=30, ticket_ttl=70)
    client.submit(solo("a"))
    for _ in range(3):
        clock.advance(20)
        assert client.heartbeat("a").status == "waiting"
        settle(client)
    clock.advance(10)
    settle(client)
    assert [event.data["reason"] for event in events(client, "ticket.expired")] == ["ticket_ttl"]


def test_dropping_a_connection_cancels_its_tickets_only(realm):
    client = realm(window=0)
    client.submit_many([solo(f"p{n}", n, connection_id="gw") for n in range(205)])
    client.submit(solo("other", -1, connection_id="gw2"))
    assert {state.reason for state in client.drop_connection("gw")} == {"connection_dropped"}
    assert [record.ticket.id for record in client.list_tickets("q")] == ["other"]
    assert client.drop_connection("gw") == []


def test_joins_are_limited_and_cancelling_refunds_nothing(realm, clock):
    client = realm(joins_per_minute=2)
    for ticket_id in ("t1", "t2"):
        client.cancel(client.submit(solo("a", id=ticket_id)).id)
        clock.advance(10)
    with pytest.raises(RateLimited) as refusal:
        client.submit(solo("a", id="t3"))
    assert refusal.value.retry_after == 40
    clock.advance(40)
    assert client.submit(solo("a", id="t3")).status == "waiting"
    assert client.status().refusals == {"rate_limited": 1}


def test_a_player_is_found_with_his_ticket_match_and_history(realm):
    client = realm()
    assert client.get_player("a").model_dump(exclude_defaults=True) == {"id": "a"}
    client.submit_many([solo("a", id="t1"), solo("b"), solo("a", id="t2")])
    player = client.get_player("a")
    assert (player.ticket.id, player.match.player_ids) == ("t2", ["a", "b"])
    assert [state.id for state in player.recent] == ["t2", "t1"]
    client.void(player.match.id)
    assert client.get_player("a").match is None


def test_replacing_a_ticket_keeps_its_wait(realm, clock):
    client = realm(team_size=3)
    client.submit_many([party("old", {"a": 1, "b": 2}), solo("busy")])
    clock.advance(40)
    with pytest.raises(AlreadyQueued):
        client.replace("old", party("new", {"a": 1, "busy": 2}))
    with pytest.raises(Invalid, match="share"):
        client.replace("old", party("new", {"x": 1, "y": 2}))
    for _ in range(2):
        assert client.replace("old", party("new", {"a": 1, "c": 2})).waited == 40
    assert client.get_ticket("old").reason == "replaced"
    assert client.submit(solo("b")).status == "waiting"
    assert [(r.ticket.id, r.rating) for r in client.list_tickets("q", limit=1)] == [("new", 2)]
    with pytest.raises(Conflict):
        client.replace("old", party("newer", {"a": 1}))
    with pytest.raises(NotFound):
        client.replace("never", party("newer", {"a": 1}))


def test_a_party_that_can_never_fit_is_refused(realm):
    with pytest.raises(Invalid, match="never"):
        realm(team_size=2).submit(party("trio", {"a": 1, "b": 1, "c": 1}))


def test_pause_holds_matches_and_apply_cannot_reopen(realm):
    client = realm(window=10)
    client.pause("q")
    client.submit_many([solo("a"), solo("b")])
    client.apply({"queues": {"q": {"window": 20}}})
    settle(client)
    assert statuses(client, "a", "b") == ["waiting", "waiting"]
    assert "paused" in client.explain("a").summary
    client.resume("q")
    settle(client)
    assert match_of(client, "a").player_ids == ["a", "b"]


def test_drain_refuses_newcomers_and_matches_the_rest(realm, clock):
    client = realm(window={0: 1, 5: 100})
    client.submit_many([solo("a", 1), solo("b", 50)])
    client.drain("q")
    with pytest.raises(QueueClosed):
        client.submit(solo("c"))
    clock.advance(5)
    settle(client)
    assert statuses(client, "a", "b") == ["matched", "matched"]


def test_an_estimate_comes_only_from_recent_waits_of_similar_tickets(realm, clock):
    client = realm(window=10)
    for n in range(5):
        assert client.submit(solo(f"a{n}")).estimated_wait is None
        clock.advance(8)
        client.submit(solo(f"b{n}"))
    assert client.submit(solo("alike")).estimated_wait == 8
    assert client.submit(solo("unlike", 2900)).estimated_wait is None
    clock.advance(3600)
    assert client.submit(solo("later")).estimated_wait is None


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("timeout", lambda client: client.wait("a", "5")),
        ("block", lambda client: client.read_events(block=None)),
        ("reclaim_after", lambda client: client.consume("g", "c", reclaim_after=float("nan"))),
        ("event_ids", lambda client: client.acknowledge("g", "123")),
        ("status", lambda client: client.list_matches(status="done")),
    ],
)
def test_a_bad_argument_is_refused_by_its_name(realm, name, call):
    with pytest.raises(Invalid, match=f"^{name}: "):
        call(realm())


def test_a_consumer_may_never_reclaim(realm):
    client = realm()
    assert [len(client.consume("g", name, reclaim_after=float("inf"))) for name in "ab"] == [1, 0]


@pytest.mark.parametrize("queues", [{"q": {"loadouts": ["heavy"]}}, {}], ids=["loadout", "queue"])
def test_a_repeat_is_answered_after_its_rules_have_left_the_configuration(realm, queues):
    client = realm(loadouts=["light"])
    ticket = solo("a", loadout="light", rtt={"eu": 20})
    client.submit_many([ticket, solo("b")])
    client.apply({"queues": queues})
    assert client.submit(ticket).status == "matched"
    with pytest.raises(Invalid):
        client.submit(solo("a", 7, loadout="light"))
