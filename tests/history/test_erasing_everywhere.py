"""An erasure reaches others' lists and unread events, and needs no more of Redis than any call does."""

import pytest
import redis

from matchmaker import Client
from tests.builders import events, settle, solo
from tests.history.playing import CONFIG, keys, outlive_retention, play, tables

GONE = 'zoë/"Quux"'
AVOIDING = {"rules": {"apart": {"kind": "avoid", "attribute": "foes"}}, "defaults": {"foes": []}}


def duel(client, one, other, **attributes):
    client.submit_many([solo(one, queue="wary", attributes=attributes), solo(other, queue="wary")])
    settle(client)
    return client.get_ticket(one).match_id


def on_player(client, one, other, **attributes):
    client.submit(
        {"id": one, "queue": "wary", "players": [{"id": one, "rating": 1, "attributes": attributes}]}
    )
    client.submit(solo(other, queue="wary"))
    settle(client)
    return client.get_ticket(one).match_id


def test_an_erased_player_leaves_the_avoid_lists_of_players_they_never_met(client, clock, redis_url, history):
    client.apply(CONFIG | {"queues": CONFIG["queues"] | {"wary": AVOIDING}})
    archived = client.report(on_player(client, "a", "b", foes=[GONE, "x"]), [1, 2]).id
    for rival in ("y", "z"):
        teams = [[{"id": "c", "attributes": {"foes": [GONE]}}], [rival]]
        client.report(client.create_match("wary", teams, match_id="cup").id, [1, 2])
        outlive_retention(client, clock)
    client.report(on_player(client, "d", "e", foes=GONE), [1, 2])
    live = on_player(client, "f", "g", foes=[GONE])
    client.void(duel(client, "h", "i", foes=[GONE]))
    client.submit(solo("j", queue="wary", attributes={"foes": [GONE]}))
    settle(client)

    erasure = client.erase_player(GONE)
    assert "Quux" not in str(tables(history)) + str(keys(redis_url) | {"events": ""})
    assert "Quux" not in str(client.list_matches(limit=100))
    assert {"foes": [erasure.placeholder, "x"]} in [
        seat.attributes for seat in client.get_match(archived).seats
    ]
    assert client.report(live, [1, 2]).status == "finished"


def test_an_attribute_that_only_equals_the_id_stays(client):
    client.apply(CONFIG | {"queues": CONFIG["queues"] | {"wary": AVOIDING}})
    played = client.report(on_player(client, "a", "b", hero="mercy"), [1, 2])
    assert client.erase_player("mercy").matches == 0
    assert client.get_match(played.id) == played


@pytest.mark.parametrize("archived", [False, True])
def test_their_part_of_an_assignment_goes_and_backfills_forget_them(
    client, clock, redis_url, history, archived
):
    coop = {"teams": 1, "team_size": 3, "min_players": 1, "backfill": True}
    client.apply(CONFIG | {"queues": CONFIG["queues"] | {"coop": coop}, "delivery": {"mode": "direct"}})

    def seated(name, assignment):
        ticket = client.submit({"queue": "coop", "players": [{"id": name, "rating": 1}]})
        settle(client)
        return client.assign(client.get_ticket(ticket.id).match_id, assignment)

    parent = seated(GONE, {"host": GONE, "per_player": {GONE: {"steam": "their-account"}}})
    backfill = seated("bob", {"per_player": {"bob": 1}})
    if archived:
        client.report(parent.id, [1])
        outlive_retention(client, clock)

    placeholder = client.erase_player(GONE).placeholder
    left = str(tables(history)) + str(keys(redis_url) | {"events": ""})
    assert "Quux" not in left
    assert "their-account" not in left
    assert client.get_match(backfill.id).assignment == {"host": placeholder, "per_player": {"bob": 1}}
    # A stranger whose id only equals a part of it changes nothing.
    client.erase_player("host")
    assert "host" in client.get_match(backfill.id).assignment


@pytest.mark.parametrize("name", [GONE, "7"])
def test_a_group_that_nobody_reads_keeps_every_event_but_theirs(realm, clock, name):
    client = realm({"event_retention": 100})
    client.consume("forgotten", "one", limit=1)
    client.submit(solo(name, 1777, id=f"{name}-a", attributes={"mail": "Quux@example.com"}))
    client.cancel(f"{name}-a")
    client.submit_many([solo(name, 1777, id="t"), solo("ann", 1777)])
    client.submit_many([solo("bob77", 1777), solo("cy", 1777)])
    before = events(client)
    client.erase_player(name)
    clock.advance(99)
    settle(client)
    assert events(client)[: len(before)] == before

    clock.advance(2)
    settle(client)
    left = [event for event in events(client) if event in before]
    assert "Quux" not in str(left)
    assert [event.data.get("player_ids") for event in left if event.type == "match.ready"] == [
        ["bob77", "cy"]
    ]
    assert left[0].type == "config.applied"
    lost = len(before) - len(left)
    assert any(line.startswith(f"{lost} events were dropped") for line in client.check().warnings)
    assert client.consume("forgotten", "two", limit=100)[: len(left) - 1] == left[1:]


def test_events_that_every_group_has_read_cost_nothing(realm, clock, redis):
    client = realm({"event_retention": 100})
    client.submit(solo("ann"))
    client.erase_player("ann")
    client.acknowledge("game", [event.id for event in client.consume("game", "one")])
    clock.advance(101)
    settle(client)
    assert (events(client), client.status().events_dropped) == ([], 0)
    assert not redis.exists("mm:{default}:doomed_events")


@pytest.mark.parametrize("lacking", [[], ["-rename"], ["-persist"], ["-rename", "-persist"]])
def test_the_audit_trail_is_whole_whatever_the_user_may_not_do(least_url, redis_url, clock, lacking):
    with redis.Redis.from_url(redis_url) as admin, Client(least_url, clock=clock) as client:
        admin.execute_command("ACL SETUSER", "least", "+rename", "+persist", *lacking)
        client.apply(CONFIG)
        for name in ["ann", GONE] * 60:
            client.invalidate(play(client, clock, name, "bob").id, "mod", "aimbot")
        before = client.audit_trail(limit=1_000)
        assert client.erase_player(GONE).audit_entries == 61
        after = client.audit_trail(limit=1_000)
        assert [entry.id for entry in after[: len(before)]] == [entry.id for entry in before]
        assert "Quux" not in str(after)
        assert admin.pttl("mm:{default}:audit") == -1
        assert admin.keys("*audit_copy*") == []
