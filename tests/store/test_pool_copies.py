"""A loop on `tick` keeps a copy of a large pool, and matches as one that reads it anew would."""

import itertools
import random

import pytest
import redis as redis_py

from matchmaker import Client, Player, Ticket
from matchmaker.matching.search.search import Search
from matchmaker.store.format.records import StoredTicket
from matchmaker.store.planning import copies, passes
from tests.builders import Clock, match_of, settle, solo, statuses

ROLES = {"team_size": 2, "roles": {"tank": 1, "damage": 1}, "window": 40, "ticket_ttl": None}
QUEUES = {
    "roles": {},
    "widening": {"window": {0: 5, 20: 40, 50: 90}, "ticket_ttl": 150},
    "by newest": {"window": {0: 5, 20: 40}, "widen_by": "newest", "gather": 2},
    "pings": {"max_rtt": {0: 50, 30: 90}},
    "overlap": {"overlap": ["mode"], "split_by": ["build"]},
    "by mean": {"window": {0: 5, 20: 40}, "widen_by": "mean"},
    "balance": {"max_team_gap": 2},
    "ready-check": {"accept_within": 5},
    "named rule": {"rules": {"voice": {"kind": "share", "attribute": "language", "until": 60}}},
}


def damage(name, rating, **fields):
    return solo(name, rating, roles=["damage"], **fields)


def tank(name, rating):
    return solo(name, rating, roles=["tank"])


def random_ticket(rng, number, role):
    player = Player(
        id=f"p{number}",
        rating=rng.randrange(120),
        roles=[role],
        # Few suit the rarer tanks, so the partner may lie beyond many nearer tickets.
        rtt={rng.choices(["eu", "us"], [9 if role == "tank" else 1, 20])[0]: rng.choice([40, 80])},
        blocked=[f"p{n}" for n in rng.sample(range(300), rng.choice([0, 100 if role == "tank" else 0]))],
        attributes={"language": rng.choices(["de", "en"], [9 if role == "tank" else 1, 20])[0]},
    )
    attributes = {"mode": rng.sample(["a", "b", "c"], rng.randint(1, 2)), "build": "1"}
    max_gap = rng.choice([None] * 9 + [3])
    return Ticket(id=player.id, queue="q", players=[player], attributes=attributes, max_gap=max_gap)


@pytest.fixture
def connection(redis_url):
    with redis_py.Redis.from_url(redis_url) as made:
        yield made


@pytest.fixture
def searched(monkeypatch):
    """The tickets that passes have searched for."""
    anchors, may_succeed = [], Search.may_succeed
    monkeypatch.setattr(
        Search,
        "may_succeed",
        lambda one: anchors.append(one.index.tickets[one.anchor].id) or may_succeed(one),
    )
    return anchors


def scans(monkeypatch):
    read, candidate = [], copies.candidate
    monkeypatch.setattr(copies, "candidate", lambda *args: read.append(args[1]) or candidate(*args))
    return read


def commits(connection):
    return int(connection.hget("mm:{default}:stats", "/commits") or 0)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("keys", QUEUES.values(), ids=QUEUES)
def test_a_cold_pass_finds_no_match_that_warm_workers_left(connection, keys, seed):
    rng, clock, numbers = random.Random(seed), Clock(), itertools.count()
    client, *workers = (Client(connection, clock=clock) for _ in range(3))
    client.apply({"queues": {"q": ROLES | keys}})
    for _ in range(3):
        client.submit_many(random_ticket(rng, next(numbers), "damage") for _ in range(100))
        clock.advance(9)
    for _ in range(20):
        roles = rng.choices(["tank", "damage"], [1, 2], k=rng.randint(1, 4))
        client.submit_many(random_ticket(rng, next(numbers), role) for role in roles)
        client.cancel(f"p{rng.randrange(300)}")
        clock.advance(rng.choice([0, 0, 1, 6]))
        settle(rng.choice(workers))
        made = commits(connection)
        pools = connection.smembers("mm:{default}:pools") or ["q"]
        connection.zadd("mm:{default}:due", dict.fromkeys(pools, 0))
        settle(Client(connection, clock=clock))
        assert commits(connection) == made
    assert made
    assert client.check().violations == []


@pytest.fixture
def backlog(connection, clock):
    with Client(connection, clock=clock) as client:
        client.apply({"queues": {"q": ROLES | {"heartbeat_ttl": 60}}, "event_retention": 30}, force=True)
        client.submit_many(damage(f"d{n}", 1000 + n * 7 % 100) for n in range(2_000))
        settle(client)
        yield client
        assert client.check().violations == []


def test_only_an_arrival_is_read_and_searched_for_and_it_takes_the_oldest(backlog, searched, monkeypatch):
    read = scans(monkeypatch)
    backlog.submit_many([tank("a", 1020), tank("b", 1020)])
    settle(backlog)
    assert match_of(backlog, "a").ticket_ids == ["d0", "d1", "a", "b"]
    assert read == ["a", "b"]
    assert searched == ["a"]


def test_the_copy_follows_cancels_replacements_heartbeats_and_other_workers(
    backlog, connection, clock, monkeypatch
):
    backlog.cancel("d0")
    backlog.submit_many([tank("a", 1020), tank("b", 1020)])
    settle(Client(connection, clock=clock))
    backlog.replace("d3", damage("d3", 5000, id="moved"))
    read = scans(monkeypatch)
    backlog.submit_many([tank("c", 1020), tank("d", 1020)])
    settle(backlog)
    assert (match_of(backlog, "c").ticket_ids, sorted(read)) == (["d4", "d5", "c", "d"], ["c", "d", "moved"])
    assert backlog.status().commit_conflicts == 0
    clock.advance(25)
    backlog.heartbeat_many(["d1990", "d1991"])
    clock.advance(40)
    backlog.submit_many([tank("e", 1030), tank("f", 1030)])
    settle(backlog)
    assert match_of(backlog, "e").ticket_ids == ["d1990", "d1991", "e", "f"]


def test_events_that_were_trimmed_unseen_make_it_read_the_pool_again(backlog, connection, clock):
    other = Client(connection, clock=clock)
    other.cancel("d0")
    other.submit(tank("a", 1020))
    clock.advance(31)
    settle(other)
    other.submit(tank("b", 1020))
    settle(backlog)
    assert match_of(backlog, "a").ticket_ids == ["d1", "d2", "a", "b"]


def test_a_ticket_that_leaves_during_the_pass_costs_one_commit_and_no_rereading(backlog, monkeypatch):
    proposal, read = passes.proposal, scans(monkeypatch)

    def racing(*args):
        backlog.cancel("d0")
        return proposal(*args)

    monkeypatch.setattr(passes, "proposal", racing)
    backlog.submit_many([tank("a", 1020), tank("b", 1020)])
    settle(backlog)
    assert (match_of(backlog, "a").ticket_ids, set(read)) == (["d1", "d2", "a", "b"], {"d0", "d1", "a", "b"})
    assert backlog.status().commit_conflicts == 1


def test_a_wrong_copy_makes_no_wrong_match_and_is_dropped(backlog):
    copy = backlog.internal.settings.pool_copies["q"]
    stored = StoredTicket.parse(copy.records["d0"])
    wrong = stored._replace(seq=f"{int(stored.seq, 16) + 9_000:x}", created=str(int(stored.created) - 1))
    copy.enter([("d0", "\t".join(wrong))], copy.now_ms)
    backlog.submit_many([tank("a", 1020), tank("b", 1020)])
    settle(backlog)
    assert match_of(backlog, "a").ticket_ids == ["d0", "d1", "a", "b"]
    assert backlog.status().commit_conflicts == 2


def test_no_match_is_short_handed_for_want_of_tickets_that_were_left_out(realm):
    client = realm(**ROLES | {"team_size": 4, "roles": {"tank": 1, "damage": 3}, "min_players": 7})
    client.submit_many(damage(f"d{n}", 1000) for n in range(900))
    settle(client)
    tanks = [f"t{n}" for n in range(20)]
    client.submit_many(tank(name, 1000) for name in tanks)
    settle(client)
    assert {len(match_of(client, name).player_ids) for name in tanks} == {8}
    assert statuses(client, "d59", "d60") == ["matched", "waiting"]


@pytest.mark.parametrize("strength", [{}, {"weight": 500}], ids=["rule", "preference"])
def test_under_a_named_rule_a_partner_may_lie_beyond_the_nearest_and_oldest(realm, strength):
    def speaker(name, rating, role, language):
        player = Player(id=name, rating=rating, roles=[role], attributes={"language": language})
        return Ticket(id=name, queue="q", players=[player])

    client = realm(**ROLES, rules={"voice": {"kind": "share", "attribute": "language", **strength}})
    client.submit(speaker("x", 1030, "damage", "de"))
    client.submit_many(speaker(f"d{n}", 1000 + n % 10, "damage", "en") for n in range(250))
    client.submit(speaker("y", 1030, "damage", "de"))
    settle(client)
    client.submit_many(speaker(name, 1000, "tank", "de") for name in "ab")
    settle(client)
    assert match_of(client, "a").ticket_ids == ["x", "y", "a", "b"]


def test_copies_are_bounded_in_memory(realm, monkeypatch):
    monkeypatch.setattr(copies, "MOST_BYTES_KEPT", 1_500_000)
    client = realm(**ROLES, split_by=["build"])
    for build, count in (("a", 250), ("b", 250), ("c", 250), ("huge", 900), ("small", 50)):
        client.submit_many(damage(f"{build}{n}", n, attributes={"build": build}) for n in range(count))
        settle(client)
    kept = client.internal.settings.pool_copies.values()
    assert [next(iter(copy.records)) for copy in kept] == ["b0", "c0", "small0"]
