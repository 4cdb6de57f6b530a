"""Where a match is played, and on which map: `regions` and `choose`."""

from collections import Counter

import pytest

from matchmaker import Invalid, Player
from tests.builders import match_of, party, settle, solo, statuses


def meet(client, *tickets):
    client.submit_many(tickets)
    settle(client)
    return match_of(client, tickets[0].id)


@pytest.mark.parametrize(
    ("fields", "region"),
    [
        ({}, "us"),
        ({"rtt": {"asia": 5, "eu": 60, "us": 90}}, "eu"),
        ({"rtt": {"asia": 5}}, "us"),
        ({"region": "eu"}, "eu"),
        ({"region": "asia"}, "us"),
    ],
)
def test_every_match_is_in_one_of_the_queues_regions(realm, fields, region):
    assert meet(realm(regions=["us", "eu"]), solo("a", **fields), solo("b", **fields)).region == region


def test_a_region_without_servers_is_within_nobodys_reach(realm, clock):
    client = realm(regions=["us", "eu"], max_rtt={0: 80, 30: 100})
    client.submit_many([solo(name, rtt={"asia": 5, "eu": 95}) for name in "ab"])
    settle(client)
    assert statuses(client, "a") == ["waiting"]
    clock.advance(30)
    settle(client)
    assert match_of(client, "a").region == "eu"
    for fields in ({"region": "asia"}, {"rtt": {"asia": 5}}):
        with pytest.raises(Invalid, match="regions"):
            client.submit(solo("c", **fields))


def test_a_latency_rule_keeps_to_them_too(realm):
    client = realm(regions=["us"], rules={"near": {"kind": "latency", "max": 100}})
    assert meet(client, *[solo(name, rtt={"asia": 5, "us": 95}) for name in "ab"]).region == "us"


def test_so_does_a_private_match(realm):
    client = realm(regions=["us", "eu"])
    near_europe = Player(id="c", rtt={"asia": 5, "eu": 50, "us": 90})
    assert [client.create_match("q", [[one], ["b"]]).region for one in ("a", near_europe)] == ["us", "eu"]
    with pytest.raises(Invalid, match="only in us, eu"):
        client.create_match("q", [["a"], ["b"]], region="asia")


@pytest.mark.parametrize(("how", "chosen"), [("first", "x"), ("vote", "y")])
def test_a_vote_goes_by_every_players_order(realm, how, chosen):
    client = realm(team_size=2, overlap=["map"], choose={"map": how})
    first = solo("a", attributes={"map": ["x", "z", "y"]})
    second = solo("b", attributes={"map": ["only mine", "z", "y", "x"]})
    duo = party("duo", {"c": 1500, "d": 1500}, attributes={"map": ["y", "x", "z"]})
    assert meet(client, first, second, duo).attributes == {"map": chosen}


@pytest.mark.parametrize("top", [{}, {"delivery": {}}], ids=["ready at once", "placed"])
def test_a_draw_avoids_the_players_last_maps_and_is_no_rotation(realm, clock, top):
    client, maps = realm(top, overlap=["map"], choose={"map": "random"}), []
    for game in range(24):
        wishes = {"map": ["w", "x", "y", "z"]}
        match = meet(client, *[solo(name, id=f"{name}{game}", attributes=wishes) for name in "ab"])
        client.report(client.assign(match.id, {}).id, [1, 2])
        maps.append(match.attributes["map"])
        clock.advance(1)
    assert all(len(set(maps[at : at + 3])) == 3 for at in range(22))
    assert len(Counter(maps)) == 4
    assert maps[:20] != maps[4:]


@pytest.mark.parametrize("queue", [{"choose": {"map": "vote"}}, {"regions": ["eu", "eu"]}])
def test_a_mistake_is_refused(realm, queue):
    with pytest.raises(Invalid, match=next(iter(queue))):
        realm(**queue)
