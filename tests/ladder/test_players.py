"""Joining, leaving, falling silent and reporting."""

import asyncio

import pytest

from matchmaker import AlreadyQueued, AsyncClient, Client, Conflict, Invalid, LockedOut, NotFound, QueueClosed
from tests.builders import events, settle, solo
from tests.ladder.builders import config, layout, start


def test_a_second_join_keeps_the_place(make):
    ladder = start(make(arenas=1), "AB XY")
    places = [ladder.join(name) for name in "BYX"]
    assert [(place.rank, place.position) for place in places] == [(1, None), (None, 2), (None, 1)]
    ladder.leave("X")
    assert ladder.heartbeat("Y").position == 1


def test_a_place_on_a_ladder_is_the_players_one_active_ticket(realm):
    rules = config()
    rules["ladders"]["other"] = rules["ladders"]["aim"]
    client = realm(rules, window=0)
    ladder = start(client, "A")
    assert client.get_player("A").ladder == "aim"
    for elsewhere in (
        lambda: client.submit(solo("A")),
        lambda: client.ladder("other").join("A"),
        lambda: client.create_match("q", [["A"], ["B"]]),
    ):
        with pytest.raises(AlreadyQueued, match="'ladder:aim'; leave that ladder first"):
            elsewhere()

    ladder.leave("A")
    client.submit(solo("A", id="t1"))
    with pytest.raises(AlreadyQueued) as refusal:
        ladder.join("A")
    assert refusal.value.ticket_id == "t1"


def test_an_overdue_ticket_does_not_keep_its_player_off_a_ladder(realm, clock):
    client = realm(config(), ticket_ttl=5)
    client.submit(solo("A"))
    clock.advance(5)
    assert client.ladder("aim").join("A").position == 1
    assert [event.type for event in events(client)[-2:]] == ["ticket.expired", "ladder.joined"]


def test_a_full_line_refuses_newcomers(make):
    ladder = start(make(arenas=1, max_waiting=2), "AB")
    ladder.join("X")
    ladder.join("Y")
    with pytest.raises(QueueClosed, match="max_waiting is 2"):
        ladder.join("Z")
    assert ladder.join("Y").position == 2


def test_a_tick_drops_silent_players_from_arenas_and_the_line(make, clock):
    client = make(arenas=2, heartbeat_ttl=10)
    ladder = start(client, "AB CD XY")
    clock.advance(9)
    for name in "BCDY":
        ladder.heartbeat(name)
    assert not client.tick()
    clock.advance(1)
    settle(client)
    left = [(event.data["player_id"], event.data["reason"]) for event in events(client, "ladder.left")]
    assert left == [("A", "heartbeat_ttl"), ("X", "heartbeat_ttl")]
    top = ladder.state().arenas[0]
    assert (top.player_ids, top.sides, top.winner_id, ladder.state().waiting) == (["B"], ["t"], "B", ["Y"])


def test_silent_players_are_gone_without_a_tick_however_many(make, clock):
    ladder = make(heartbeat_ttl=10).ladder("aim")
    for number in range(160):
        ladder.join(f"p{number:03}")
    ladder.advance()
    clock.advance(10)
    with pytest.raises(NotFound, match="fell silent"):
        ladder.heartbeat("p159")
    assert (ladder.state().arenas, ladder.state().waiting) == ([], [])


@pytest.mark.parametrize(
    ("call", "arguments", "error", "message"),
    [
        ("leave", ["nobody"], NotFound, "'nobody' is not on ladder 'aim'"),
        ("heartbeat", ["nobody"], NotFound, "'nobody' is not on ladder 'aim'"),
        ("report", [2, "nobody"], NotFound, "'nobody' is not on ladder 'aim'"),
        ("report", [2, "X"], Conflict, "in no duel .* waiting in line"),
        ("report", [2, "E"], Conflict, "in no duel .* has a bye"),
        ("report", [2, "C"], Conflict, "lost to 'A'"),
        ("report", [2, "D"], Conflict, "left their duel"),
        ("report", [1, "A"], Conflict, "round 1 .* is over"),
        ("report", [3, "A"], Conflict, "round 3 .* has not started"),
        ("report", ["2", "A"], Invalid, "round: "),
        ("report", [True, "A"], Invalid, "round: "),
        ("report", [2, None], Invalid, "winner_id: "),
        ("advance", [-1], Invalid, "round: "),
        ("join", [""], Invalid, "player_id: "),
        ("join", ["a\tb"], Invalid, "control characters"),
        ("leave", ["x" * 129], Invalid, "player_id: "),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(make, call, arguments, error, message):
    client = make(rating="board")
    ladder = start(client, "AB CE D")
    ladder.advance()
    assert layout(ladder) == "AC BD E"
    ladder.report(2, "A")
    ladder.leave("D")
    ladder.join("X")
    before = ladder.state(), events(client)
    with pytest.raises(error, match=message):
        getattr(ladder, call)(*arguments)
    assert (ladder.state(), events(client)) == before


def test_an_unknown_ladder_is_refused_until_it_is_applied(make, redis, clock):
    client = make()
    with pytest.raises(Invalid, match="ladder: "):
        client.ladder("a b")
    with pytest.raises(Invalid, match="there is no ladder 'new'; the realm has aim"):
        client.ladder("new").join("A")
    Client(redis, clock=clock).apply({"ladders": {"new": config()["ladders"]["aim"]}})
    assert client.ladder("new").join("A").position == 1
    with pytest.raises(Invalid, match="there is no ladder 'aim'"):
        client.ladder("aim").state()


def test_the_asynchronous_client_has_the_same_ladder(redis_url):
    async def play():
        async with AsyncClient(redis_url) as client:
            await client.apply(config(rating="board"))
            ladder = client.ladder("aim")
            for name in "ABC":
                await ladder.join(name)
            await ladder.report((await ladder.advance()).round, "B")
            await ladder.leave("C")
            await client.tick()
            return await ladder.state()

    assert [each.player_ids for each in asyncio.run(play()).arenas] == [["B", "A"]]


def test_a_lock_out_keeps_a_player_off_a_ladder_but_not_from_friends(realm, clock):
    client = realm(config() | {"penalties": {"leave": [60]}})
    client.submit(solo("A"))
    client.leave(client.submit(solo("B")).match_id, "A")
    clock.advance(20)
    with pytest.raises(LockedOut) as refusal:
        client.ladder("aim").join("A")
    assert (refusal.value.player_id, refusal.value.retry_after) == ("A", 40)
    assert client.create_match("q", [["A"], ["C"]]).status == "ready"
    clock.advance(40)
    assert client.ladder("aim").join("A").position == 1


def test_a_lock_out_leaves_a_place_that_is_held_and_goes_with_the_penalties(realm):
    client = realm(config() | {"penalties": {"leave": [60]}})
    client.submit(solo("A"))
    match_id, ladder = client.submit(solo("B")).match_id, client.ladder("aim")
    ladder.join("A")
    client.leave(match_id, "A"), client.leave(match_id, "B")
    assert ladder.join("A").position == 1
    realm(config())
    assert ladder.join("B").position == 2
