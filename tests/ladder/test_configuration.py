"""Arenas as they are written, derived and changed, and the audit."""

import random
from pathlib import Path

import fakeredis
import pytest

from matchmaker import Client, Config, Conflict, Invalid
from matchmaker.config.spawns import clusters
from tests.builders import settle
from tests.ladder.builders import arena, config, layout, start

EXAMPLE = Path(__file__).parents[2] / "examples" / "ladder.toml"


def test_raw_spawns_become_arenas_that_are_stored_as_such(redis):
    loaded, client = Config.load(EXAMPLE), Client(redis)
    assert [(each.name, each.ct, each.t) for each in loaded.ladders["pistols"].arenas] == [
        ("arena-1", [(0, 0, 0), (64, 0, 0)], [(0, 700, 0), (64, 700, 0)]),
        ("arena-2", [(4000, 0, 0), (4064, 0, 0)], [(4000, 700, 0)]),
    ]
    client.apply(loaded)
    assert (client.get_config(), client.apply(loaded)) == (loaded, [])


@pytest.mark.parametrize("seed", range(5))
def test_a_cluster_is_all_that_short_steps_connect(seed):
    rng = random.Random(seed)
    points = [tuple(rng.randint(-6, 6) * 25 for _ in "xyz") for _ in range(120)]
    expected = []
    for point in points:
        near = [g for g in expected if any(sum((a - b) ** 2 for a, b in zip(point, p)) <= 50**2 for p in g)]
        expected = [group for group in expected if group not in near] + [{point}.union(*near)]
    assert sorted(map(sorted, clusters(points, 50))) == sorted(map(sorted, expected))


def spawns(ct, t):
    return {"spawns": {"ct": [[x, 0, 0] for x in ct], "t": [[x, 900, 0] for x in t], "within": 100}}


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({}, "ladders.aim: has no arenas"),
        ({"arenas": [arena(1) | {"t": []}]}, "ladders.aim.arenas.0.t: has no spawns"),
        ({"arenas": [{"name": "pit", "ct": [[0, 0, 0]]}]}, "arenas.0.t: Field required"),
        ({"arenas": [arena(1) | {"t": [[0, 0]]}]}, "arenas.0.t.0: .*x, y, z"),
        ({"arenas": [arena(1) | {"t": [0, 0, 0]}]}, "arenas.0.t.0: .*x, y, z"),
        ({"arenas": [arena(1) | {"t": [[0, 0, float("nan")]]}]}, "arenas.0.t.0.2: "),
        ({"arenas": [arena(1), arena(1)]}, "2 are named 'room-1'"),
        ({"arenas": [arena(n) for n in range(2_001)]}, "at most 2000"),
        ({"arenas": [arena(1)], **spawns([0], [0])}, "both arenas and spawns"),
        ({"arenas": [arena(1)], "rating": "none"}, "there is no board 'none'"),
        (spawns([0], []), "spawns.t: has no spawns"),
        (spawns([0, 500], [0]), r"at \[0, 0, 0\] and at \[500, 0, 0\] are both nearest"),
        (spawns([0], [0, 500]), r"T spawns at \[500, 900, 0\] have no CT spawns"),
    ],
)
def test_a_bad_ladder_is_refused_by_name(rules, message):
    with pytest.raises(Invalid, match=message):
        Client(fakeredis.FakeRedis()).apply({"ladders": {"aim": rules}})


def test_a_ladder_cannot_be_removed_until_it_is_empty(make, redis, clock):
    client = make()
    ladder = start(client, "A")
    for dry_run in (True, False):
        with pytest.raises(Conflict, match=r"ladders.aim: cannot be removed while it has players \(1\)"):
            client.apply({"queues": {"q": {}}}, dry_run=dry_run)
    ladder.leave("A")
    client.apply({"queues": {"q": {}}})
    assert redis.keys("*ladder*") == []


def test_with_fewer_arenas_the_lowest_players_go_to_the_front_of_the_line(make):
    ladder = start(make(arenas=3), "AB CD EF X")
    before = ladder.state()
    make(arenas=1)
    assert ladder.state() == before
    after = ladder.advance()
    assert (layout(ladder), after.arenas[0].name, after.waiting) == ("AC", "room-0", list("BEDFX"))
    make(arenas=4)
    ladder.advance()
    assert layout(ladder) == "AC BE DF X"


def test_a_new_heartbeat_ttl_counts_from_when_it_is_applied(make, clock):
    ladder = start(make(round_seconds=1_000), "AB")
    clock.advance(500)
    client = make(round_seconds=1_000, heartbeat_ttl=10)
    clock.advance(9)
    settle(client)
    ladder.heartbeat("B")
    clock.advance(1)
    settle(client)
    assert [client.get_player(name).ladder for name in "AB"] == [None, "aim"]


@pytest.mark.parametrize(
    ("damage", "finding"),
    [
        (("ZADD", "ladder_line:aim", 9, "A"), "has player A in 2 places"),
        (("ZREM", "ladder_line:aim", "X"), "has player X in 0 places"),
        (("ZREM", "ladder_members:aim", "X"), "player X has no place on ladder aim"),
        (("HDEL", "players", "B"), "does not hold player B"),
        (("ZREM", "ladder_deadlines", "aim"), "has the wrong timer"),
        (("HSET", "ladder:aim", "undecided", 0), "has miscounted its duels"),
        (("HSET", "ladder_seats:aim", "Z", 1), "has miscounted its seats"),
        (("HSET", "ladder_duels:aim", 3, 'Y\t\t\t\t\t"room-0"\t[0,0,0]\t[0,0,0]'), 'arena "room-0" twice'),
    ],
)
def test_check_finds_a_damaged_ladder(redis, damage, finding):
    client = Client(redis)
    client.apply(config(arenas=2))
    start(client, "AB CD X")
    assert client.check().violations == []
    command, key, *arguments = damage
    redis.execute_command(command, "mm:{default}:" + key, *arguments)
    assert finding in "\n".join(client.check().violations)
