"""Lock-outs: who gets one, for how long, and who is spared."""

import fakeredis
import pytest

from matchmaker import Client, Conflict, Invalid, LockedOut, Unavailable
from tests.builders import events, match_of, party, settle, solo

PENALTIES = {"penalties": {"decline": [0, 60, 300], "leave": [300, 1800], "forgive_after": 1000}}


def start(client, *names):
    """A match of these players, on new tickets. Returns its id and each player's ticket."""
    tickets = {
        name: client.submit({"queue": "q", "players": [{"id": name, "rating": 1500}]}).id for name in names
    }
    settle(client)
    return client.get_ticket(tickets[names[0]]).match_id, tickets


def dodge(client, name="ann"):
    _, tickets = start(client, name, "other")
    client.decline(tickets[name], name)
    client.decline(tickets[name], name)
    client.cancel(tickets["other"])


def locked_for(client, clock, name):
    until = client.get_player(name).locked_until
    return until and round(until - clock.now)


def test_declining_costs_more_each_time_and_fades(realm, clock):
    client = realm(PENALTIES, accept_within=10)
    for seconds in (None, 60, 300, 300):
        dodge(client)
        assert locked_for(client, clock, "ann") == seconds
        if seconds:
            clock.advance(seconds - 1)
            with pytest.raises(LockedOut) as refusal:
                client.submit(solo("ann"))
            assert (refusal.value.code, refusal.value.retry_after) == ("locked_out", 1)
            clock.advance(1)
    assert client.get_player("ann").offences == {"decline": 4}
    assert client.get_player("other").offences == {}
    assert [event.data["count"] for event in events(client, "player.penalized")] == [1, 2, 3, 4]
    clock.advance(3000)
    assert client.get_player("ann").offences == {"decline": 1}
    dodge(client)
    assert locked_for(client, clock, "ann") == 60


def test_a_forgiven_player_leaves_nothing_behind(realm, clock, redis):
    client = realm(PENALTIES, accept_within=10)
    dodge(client)
    clock.advance(1000)
    settle(client)
    assert not redis.exists("mm:{default}:notes")


def test_only_the_silent_member_of_a_party_is_punished_and_the_party_is_refused_by_name(realm, clock):
    client = realm({"penalties": {"decline": [60]}}, team_size=2, accept_within=10)
    client.submit_many([party("p", {"ann": 1, "bob": 1}), party("r", {"cy": 1, "di": 1})])
    settle(client)
    for ticket, name in (("p", "ann"), ("r", "cy"), ("r", "di")):
        client.accept(ticket, name)
    clock.advance(10)
    settle(client)
    assert [locked_for(client, clock, name) for name in ("ann", "bob", "cy")] == [None, 60, None]
    with pytest.raises(LockedOut, match="'bob'") as refusal:
        client.submit(party("again", {"ann": 1, "bob": 1}))
    assert refusal.value.player_id == "bob"
    assert client.submit(solo("ann")).status == "waiting"


def test_cancelling_a_proposal_is_declining_it_but_a_dropped_connection_is_not(realm, clock):
    client = realm({"penalties": {"decline": [60]}}, accept_within=10)
    client.submit_many([solo("ann"), solo("bob", connection_id="gateway")])
    client.cancel("ann")
    client.submit(solo("cy"))
    assert match_of(client, "bob").status == "proposed"
    client.drop_connection("gateway")
    assert [locked_for(client, clock, name) for name in ("ann", "bob", "cy")] == [60, None, None]


@pytest.mark.parametrize("how", ["leaves", "never returns"])
def test_not_returning_costs_the_same_as_leaving(realm, clock, redis, how):
    client = realm(PENALTIES, quit_penalty=500, reconnect_grace=30)
    match_id, _ = start(client, "ann", "bob")
    if how == "leaves":
        client.leave(match_id, "ann")
    else:
        client.disconnect(match_id, "ann")
        clock.advance(30)
    assert client.get_player("ann").offences == {"leave": 1}
    assert locked_for(client, clock, "ann") == 300
    assert int(redis.hget("mm:{default}:notes", "quit\tann")) == (clock.now + 500) * 1000
    with pytest.raises(LockedOut):
        client.submit(solo("ann"))


def test_nobody_is_punished_when_everyone_is_cut_off(realm, clock):
    client = realm(PENALTIES, team_size=2)
    match_id, names = start(client, *"abcd")
    for name in names:
        client.disconnect(match_id, name)
        clock.advance(1)
    clock.advance(30)
    settle(client)
    assert client.get_match(match_id).final
    assert events(client, "player.penalized") == []


def test_silence_during_an_outage_of_redis_is_no_offence(clock):
    server = fakeredis.FakeServer()
    client = Client(fakeredis.FakeRedis(server=server), clock=clock)
    client.apply({"penalties": {"decline": [60]}, "queues": {"q": {"accept_within": 10}}})
    for away, locked in ((True, None), (False, 60)):
        start(client, "ann", "bob")
        if away:
            server.connected = False
            with pytest.raises(Unavailable):
                client.tick()
            server.connected = True
        clock.advance(10)
        settle(client)
        assert locked_for(client, clock, "ann") == locked
        clock.advance(1)


def test_a_void_excuses_those_who_could_not_return_but_not_those_who_left(realm, clock):
    client = realm(PENALTIES, team_size=2)
    match_id, _ = start(client, *"abcd")
    client.leave(match_id, "a")
    client.disconnect(match_id, "b")
    clock.advance(30)
    assert locked_for(client, clock, "b") == 300
    client.void(match_id)
    client.leave(match_id, "c")
    assert [client.get_player(name).offences for name in "abc"] == [{"leave": 1}, {}, {}]
    assert client.submit(solo("b")).status == "waiting"


def test_a_failed_placement_and_a_private_challenge_cost_nothing(realm):
    client = realm(PENALTIES | {"delivery": {}})
    client.fail_placement(start(client, "ann", "bob")[0])
    private = client.create_match("q", [["cy"], ["di"]])
    client.assign(private.id, {})
    client.leave(private.id, "cy")
    assert events(client, "player.penalized") == []


@pytest.mark.parametrize("rules", [{"decline": [-1]}, {"leave": 5}, {"forgive_after": 0}, {"declines": [1]}])
def test_bad_penalties_are_refused(realm, rules):
    with pytest.raises(Invalid, match="penalties"):
        realm({"penalties": rules})


@pytest.mark.parametrize("queue", [{}, {"joins_per_minute": 99}], ids=["plain", "rate limited"])
def test_a_live_match_outlasts_any_number_of_later_ones(realm, clock, queue):
    client = realm({"retention": 5}, **queue)
    first, _ = start(client, "ann", "bob")
    for _ in range(7):
        later, _ = start(client, "ann", "cy")
        assert client.get_player("ann").match.id == later
        client.report(later, [1, 2])
        assert client.get_player("ann").match.id == first
    clock.advance(6)
    settle(client)
    assert client.get_player("ann").match.id == first


def test_a_queue_can_refuse_a_player_who_is_in_a_live_match(realm):
    client = realm(team_size=2, while_playing="refuse", backfill=True)
    match_id, _ = start(client, *"abcd")
    with pytest.raises(Conflict, match=f"'a' is in live match '{match_id}'"):
        client.submit(party("p", {"new": 1, "a": 1}))
    client.leave(match_id, "a")
    start(client, "e")
    with pytest.raises(Conflict, match=match_id):
        client.submit(solo("e"))
    assert client.submit(solo("a")).status == "waiting"
    client.report(match_id, [1, 2])
    assert client.submit(solo("e")).status == "waiting"
