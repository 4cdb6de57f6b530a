"""Estimates follow the tickets that still wait, as well as those that were matched."""

import pytest

from tests.builders import settle, solo

USUAL = 8


def teach(client, clock, size, **fields):
    """Matches in which everyone but the last to come waits `USUAL` seconds."""
    for number in range(5):
        client.submit_many([solo(f"early{number}.{n}", **fields) for n in range(size - 1)])
        clock.advance(USUAL)
        client.submit(solo(f"last{number}", **fields))
        settle(client)


@pytest.mark.parametrize("rules", [{"window": 10}, {"team_size": 3}, {"window": 10, "split_by": ["mode"]}])
def test_a_stalled_queue_no_longer_promises_its_old_wait(realm, clock, rules):
    client, mode = realm(**rules), {"attributes": {"mode": "ctf"}} if "split_by" in rules else {}
    teach(client, clock, 2 * rules.get("team_size", 1), **mode)
    assert client.submit(solo("stuck", 1550, **mode)).estimated_wait <= USUAL
    clock.advance(300)
    assert client.get_ticket("stuck").estimated_wait > 300
    assert 200 < client.submit(solo("newcomer", 1600, **mode)).estimated_wait <= 300


def test_a_queue_that_is_merely_idle_keeps_its_estimate(realm, clock):
    client = realm(window=10)
    teach(client, clock, 2)
    clock.advance(300)
    assert client.submit(solo("first")).estimated_wait == USUAL
    clock.advance(USUAL - 1)
    assert client.get_ticket("first").estimated_wait == USUAL


def test_one_ticket_that_nothing_suits_moves_a_lively_queue_s_estimate_little(realm, clock):
    client = realm(window=10)
    client.submit(solo("stuck", 1600))
    clock.advance(400)
    teach(client, clock, 2)
    clock.advance(3)
    assert USUAL < client.submit(solo("newcomer")).estimated_wait < 2 * USUAL


def test_another_role_s_backlog_is_no_part_of_an_estimate(realm, clock):
    client = realm(teams=1, team_size=2, roles={"tank": 1, "damage": 1})
    for number in range(5):
        client.submit(solo(f"tank{number}", roles=["tank"]))
        clock.advance(USUAL)
        client.submit(solo(f"damage{number}", roles=["damage"]))
        settle(client)
    client.submit_many([solo(f"backlog{n}", roles=["damage"]) for n in range(5)])
    clock.advance(300)
    assert client.submit(solo("tank", roles=["tank"])).estimated_wait == USUAL
    assert client.submit(solo("damage", roles=["damage"])).estimated_wait > 200


def test_a_match_that_is_nearly_full_is_a_shorter_wait(realm, clock):
    client = realm(team_size=3, window=100)
    teach(client, clock, 6)
    clock.advance(3)
    estimates = [client.submit(solo(f"p{n}")).estimated_wait for n in range(5)]
    assert estimates[1:] == sorted(set(estimates[1:]), reverse=True)
    assert estimates[-1] < 0.8 * estimates[0]
    assert client.submit(solo("outside the window", 1700)).estimated_wait == estimates[0]
