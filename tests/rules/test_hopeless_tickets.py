"""A ticket that breaks a rule by itself, for good, is refused when it is submitted."""

import pytest

from matchmaker import Invalid, Player, Ticket

SPREAD = {"kind": "spread", "attribute": "a", "max": 5}
MEDIC = {"kind": "count", "attribute": "a", "value": "medic"}
VETERAN = {"kind": "require", "attribute": "a", "min": 10}
SIDES = [{"name": "red", "size": 2}, {"name": "blue", "size": 2}]


def ticket(*values, **fields):
    players = [Player(id=f"p{n}", rating=1, attributes={"a": value}) for n, value in enumerate(values)]
    return Ticket(queue="q", players=players, **fields)


@pytest.mark.parametrize(
    ("rule", "hopeless", "fine"),
    [
        (SPREAD, [1, 7], [1, 6]),
        (SPREAD | {"max": {0: 1, 60: 5}, "scope": "team"}, [1, 7], [1, 6]),
        ({"kind": "distinct", "attribute": "a"}, ["x", "x"], ["x", "y"]),
        ({"kind": "share", "attribute": "a"}, [["x"], ["y"]], [["x"], ["y", "x"]]),
        ({"kind": "avoid", "attribute": "a"}, [["p1"], ["z"]], [["z"], ["z"]]),
        (MEDIC | {"max": 1}, ["medic", "medic"], ["medic", "scout"]),
        (MEDIC | {"min": 1, "scope": "team"}, ["scout", "scout"], ["scout"]),
        (VETERAN, [9], [10]),
        ({"kind": "compare", "measure": "a", "operator": ">=", "to": 10}, [12, 9], [12, 10]),
    ],
)
def test_it_is_refused_by_the_rules_name_unless_the_rule_gives_way(realm, rule, hopeless, fine):
    client = realm(team_size=2, rules={"mine": rule})
    with pytest.raises(Invalid, match="'mine'"):
        client.submit(ticket(*hopeless))
    client.cancel(client.submit(ticket(*fine)).id)
    for gives_way in ({"until": 60}, {"weight": 10}):
        client = realm(team_size=2, rules={"mine": rule | gives_way})
        assert client.cancel(client.submit(ticket(*hopeless)).id).status == "cancelled"


def test_another_team_option_or_queue_is_hope_enough(realm):
    client = realm({"queues": {"open": {}, "same": {"rules": {"v": VETERAN}}}}, rules={"v": VETERAN})
    client.cancel(client.submit(ticket(1, also=["open"])).id)
    with pytest.raises(Invalid, match="queue 'q'"):
        client.submit(ticket(1, also=["same"]))

    either = {"kind": "any_of", "options": [["v"], ["near"]]}
    client = realm(team_size=2, rules={"v": VETERAN, "near": SPREAD, "either": either})
    client.cancel(client.submit(ticket(1, 2)).id)
    with pytest.raises(Invalid, match="'either'"):
        client.submit(ticket(1, 20))

    client = realm(teams=SIDES, rules={"v": VETERAN | {"team": "red"}})
    client.cancel(client.submit(ticket(1)).id)
    with pytest.raises(Invalid, match="'v'"):
        client.submit(ticket(1, teams=["red"]))


def test_a_party_needs_one_region_within_the_last_ping_limit(realm):
    client = realm(team_size=2, max_rtt={0: 50, 60: 100})

    def friends(ping):
        pings = {"ann": {"eu": 10, "us": 150}, "bob": {"eu": ping, "us": 10}}
        return Ticket(queue="q", players=[Player(id=name, rating=1, rtt=rtt) for name, rtt in pings.items()])

    with pytest.raises(Invalid, match="max_rtt"):
        client.submit(friends(101))
    assert client.submit(friends(100)).status == "waiting"
