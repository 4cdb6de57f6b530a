"""The clock jumps a year ahead, and is put right."""

from tests.builders import events, settle, solo

YEAR = 365 * 86_400


def play(client, name):
    match_id = client.submit_many([solo(f"{name}-a"), solo(f"{name}-b")])[1].match_id
    client.report(match_id, [1, 2])


def kept(client):
    audit = client.check()
    return audit.tickets, audit.matches


def test_retention_carries_on_and_nothing_goes_early(realm, clock):
    client = realm({"retention": 100, "event_retention": 100})
    clock.advance(YEAR)
    settle(client)
    for number in range(3):
        play(client, f"ahead-{number}")
    clock.advance(-YEAR)
    play(client, "after")
    before = events(client)
    settle(client)
    clock.advance(99)
    settle(client)
    assert (kept(client), events(client)) == ((8, 4), before)
    clock.advance(2)
    settle(client)
    assert (kept(client), events(client)) == ((0, 0), [])


def test_a_worker_that_died_meanwhile_is_not_taken_for_alive(realm, clock):
    client = realm()
    clock.advance(YEAR)
    client.internal.check_in("dead")
    clock.advance(-YEAR)
    assert client.status().workers == []


def test_joins_meanwhile_do_not_count_against_a_player(realm, clock):
    client = realm(joins_per_minute=1)
    clock.advance(YEAR)
    client.cancel(client.submit(solo("ann")).id)
    clock.advance(-YEAR)
    assert client.submit(solo("ann", id="again")).status == "waiting"
