"""Batch forms, and calls that share a round trip."""

import asyncio
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
import redis as redis_py

from matchmaker import AsyncClient, Client, Invalid, MatchmakerError, Unavailable
from matchmaker.store.matches import accepting
from matchmaker.store.realm import Realm
from tests.builders import events, match_of, party, settle, solo

RATED = {"ratings": {"r": {}}}
LOBBY = {"queues": {"q": {"teams": 1, "team_size": 100, "accept_within": 200}}}
NAMES = [f"p{n}" for n in range(100)]


def words(outcomes):
    return [one.code if isinstance(one, MatchmakerError) else one.status for one in outcomes]


def scripts(url):
    with redis_py.Redis.from_url(url) as connection:
        return connection.info("commandstats")["cmdstat_evalsha"]["calls"]


def duel(client, one, other):
    client.submit_many([solo(one, id=f"{one}-{other}"), solo(other, id=f"{other}-{one}")])
    return match_of(client, f"{one}-{other}").id


def test_a_bad_heartbeat_fails_alone(realm, clock):
    client = realm(window=0, heartbeat_ttl=10)
    client.submit_many([solo(f"p{n}", n) for n in range(150)])
    clock.advance(9)
    ids = ["nobody", "a\tb", None, *[f"p{n}" for n in range(1, 150)]]
    assert words(client.heartbeat_many(ids)) == ["not_found", "invalid", "invalid"] + ["waiting"] * 149
    clock.advance(9)
    assert words(client.heartbeat_many(iter(["p0", "p149"]))) == ["expired", "waiting"]
    assert client.heartbeat_many([]) == []
    with pytest.raises(Invalid, match="ticket_ids: must be a list"):
        client.heartbeat_many("p1")


def test_accepts_in_a_batch_answer_as_they_would_one_by_one(realm):
    client = realm(team_size=2, accept_within=10)
    client.submit_many([party("ab", {"a": 1500, "b": 1500}), solo("c"), solo("d")])
    settle(client)
    client.submit(solo("late"))
    given = [
        ("ab", "a"),
        {"ticket_id": "ab", "player_id": "b"},
        ("ab", "c"),
        ("nothing", "c"),
        ("late", "late"),
        ("c",),
        {"ticket": "c"},
        ("c", "c"),
        ("d", "d"),
        ("d", "d"),
    ]
    outcomes = client.accept_many(given)
    refusals = ["not_found", "not_found", "conflict", "invalid", "invalid"]
    assert words(outcomes) == ["proposed", "proposed", *refusals, "proposed", "ready", "ready"]
    assert [outcomes[n].accepted for n in (0, 1, 7)] == [["a"], ["a", "b"], ["a", "b", "c"]]
    assert [entry.player_id for entry in outcomes[1].timeline] == ["a", "b"]
    assert [event.data["player_id"] for event in events(client, "match.accepted")] == list("abcd")


@pytest.mark.parametrize("backfill", [False, True])
@pytest.mark.parametrize("flagged_at", [None, 0, 1, 2])
def test_an_accept_is_recorded_whatever_text_the_match_holds(realm, clock, backfill, flagged_at):
    client = realm(teams=1, team_size=4, accept_within=10, backfill=backfill)
    names = ['a"],"timeline":[', '],"', "c\\", "d/é}"]
    lookalike = {"x": "][", "accept_by": 5, "accepted": names[1:], "timeline": [], "teams": [[]]}
    client.submit_many([solo(name, id=f"t{n}") for n, name in enumerate(names[1:], 1)])
    client.submit(
        {"id": "t0", "queue": "q", "players": [{"id": names[0], "rating": 1, "attributes": lookalike}]}
    )
    settle(client)
    expected = []
    for n, name in enumerate(names):
        if n == flagged_at:
            client.flag(match_of(client, "t0").id, name, "odd", lookalike)
            expected.append(("flagged", name))
        match = client.accept(f"t{n}", name)
        assert match.accepted == names[: n + 1]
        assert match == client.accept(f"t{n}", name) == match_of(client, "t0")
        expected.append(("accepted", name))
    assert [(entry.type, entry.player_id) for entry in match.timeline] == [*expected, ("ready", None)]
    assert {entry.at for entry in match.timeline} == {clock.now}
    assert [seat.attributes for seat in match.seats if seat.id == names[0]] == [lookalike]


def test_a_match_goes_on_if_its_last_accepter_dies_halfway(realm, clock, monkeypatch):
    client = realm(accept_within=10)
    client.submit_many([solo("a"), solo("b")])
    client.accept("a", "a")
    monkeypatch.setattr(accepting, "try_all", None)
    with pytest.raises(TypeError):
        client.accept("b", "b")
    clock.advance(10)
    settle(client)
    assert client.get_ticket("a").status == "matched"


def test_an_accept_leaves_a_realm_of_a_newer_format_alone(redis):
    client = Client(redis)
    client.apply({"queues": {"q": {"accept_within": 200}}})
    client.submit_many([solo("a"), solo("b")])
    redis.hset("mm:{default}:meta", "format", 99)
    before = redis.hgetall("mm:{default}:matches")
    with pytest.raises(Unavailable, match="format 99"):
        Client(redis).accept("a", "a")
    assert redis.hgetall("mm:{default}:matches") == before


def test_reports_in_a_batch_apply_in_order_and_once(realm):
    client = realm(RATED, rating="r", while_playing="allow")
    first, second, third = duel(client, "a", "b"), duel(client, "a", "c"), duel(client, "x", "y")
    outcomes = client.report_many(
        [
            (first, [1, 2], "k"),
            {"match_id": second, "ranks": [1, 2]},
            (first, [1, 2], "k"),
            (first, [2, 1], "k"),
            ("nothing", [1, 2]),
            (third, [1]),
            (third, ["1", "2"]),
            third,
        ]
    )
    assert words(outcomes) == ["finished"] * 3 + ["conflict", "not_found"] + ["invalid"] * 3
    (after,) = [change.after for change in outcomes[0].result.changes if change.player_id == "a"]
    assert [change.before for change in outcomes[1].result.changes if change.player_id == "a"] == [after]
    assert (client.get_rating("r", "a").games, client.get_match(third).status) == (2, "ready")


def test_a_failure_partway_keeps_the_answers_so_far(realm, monkeypatch):
    client, run, sent = realm(window=0), Realm.run, []
    client.submit(solo("a"))

    def failing(*args, **kwargs):
        sent.append(args)
        if len(sent) > 1:
            raise Unavailable("gone")
        return run(*args, **kwargs)

    with monkeypatch.context() as patch:
        patch.setattr(Realm, "run", failing)
        assert words(client.heartbeat_many(["a"] * 250)) == ["waiting"] * 100 + ["unavailable"] * 150
        with pytest.raises(Unavailable):
            client.heartbeat_many(["a"])


def test_a_damaged_match_fails_only_its_own_caller(redis_url):
    async def scenario():
        async with AsyncClient(redis_url) as client:
            return await asyncio.gather(*[client.report(one, [1, 2]) for one in ids], return_exceptions=True)

    with Client(redis_url) as client, redis_py.Redis.from_url(redis_url) as connection:
        client.apply({"queues": {"q": {}}})
        ids = [duel(client, "a", "b"), duel(client, "c", "d")]
        connection.hset("mm:{default}:matches", ids[0], "damaged")
    damaged, sound = asyncio.run(scenario())
    assert (type(damaged), sound.status) == (ValueError, "finished")


def test_tasks_share_trips_and_keep_their_own_answers(redis_url):
    async def scenario():
        async with AsyncClient(redis_url) as client:

            async def cost(call, items):
                before = scripts(redis_url)
                outcomes = await asyncio.gather(*[call(*item) for item in items], return_exceptions=True)
                return outcomes, scripts(redis_url) - before

            await client.apply({"queues": {"q": {"accept_within": 200, "rating": "r"}}, **RATED})
            # The first time round loads the scripts.
            for turn in "xy":
                names = [f"{turn}{n}" for n in range(64)]
                await client.submit_many(map(solo, names))
                beats = await cost(client.heartbeat, [[name] for name in ["nobody", *names]])
                accepts = await cost(client.accept, zip(names, names))
                reports = await cost(client.report, [(match.id, [1, 2]) for match in accepts[0][::2]])
            return names, beats, accepts, reports

    names, beats, accepts, reports = asyncio.run(scenario())
    assert (beats[0][0].code, [state.id for state in beats[0][1:]]) == ("not_found", names)
    assert words(accepts[0]) == ["proposed", "ready"] * 32
    assert [name for match in reports[0] for name in match.player_ids] == names
    assert (beats[1], accepts[1], reports[1]) == (1, 2, 2)


def test_threads_share_a_trip_while_another_is_in_flight(redis_url):
    in_flight, gathered = threading.Semaphore(0), threading.Event()

    def clock():
        if threading.current_thread().name.startswith("first"):
            in_flight.release()
            assert gathered.wait(30)
        return 1_700_000_000

    client = Client(redis_url, clock=clock)
    client.apply({"queues": {"q": {"window": 0}}})
    client.submit_many([solo(name, n) for n, name in enumerate(NAMES[:20])])
    client.heartbeat("p0")
    before = scripts(redis_url)
    with ThreadPoolExecutor(2, "first") as first, ThreadPoolExecutor(30) as others:
        # One goes alone, and the other heads the line.
        for _ in range(2):
            first.submit(client.heartbeat, "p0")
            assert in_flight.acquire(timeout=30)
        calls = [others.submit(client.heartbeat, name) for name in NAMES[:21]]
        while sum(len(line.gathered) for line in client._driver._shared._lines.values()) < 21:
            gathered.wait(0.01)
        gathered.set()
    assert [call.result().id for call in calls[:20]] == NAMES[:20]
    assert (calls[20].exception().code, scripts(redis_url) - before) == ("not_found", 3)


@pytest.mark.parametrize("recent_callers", [0, 50])
def test_an_interrupted_call_does_not_block_the_next(realm, monkeypatch, recent_callers):
    client = realm()
    client.submit(solo("a"))
    client._driver._shared._burst.recent = recent_callers

    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Realm, "run", interrupt)
        with pytest.raises(KeyboardInterrupt):
            client.heartbeat("a")
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(client.heartbeat, "a").result(30).status == "waiting"


def test_a_burst_of_threads_lives_whole_lives_on_one_client(redis_url):
    client = Client(redis_url)
    client.apply({"queues": {"q": {"accept_within": 200, "rating": "r"}}, **RATED})

    def play(thread):
        for game in range(5):
            a, b = names = [f"{side}{thread}-{game}" for side in "ab"]
            client.submit_many([solo(name, 100 * thread, max_gap=0) for name in names])
            assert (client.heartbeat(a).id, client.get_ticket(b).id) == (a, b)
            match = [client.accept(name, name) for name in names][-1]
            assert client.report(match.id, [1, 2]).player_ids == names

    with ThreadPoolExecutor(32) as threads:
        list(threads.map(play, range(32)))
    burst = client._driver._shared._burst
    assert (burst.gathered, burst.in_flight, len(events(client, "match.finished"))) == (0, 0, 160)
    # Whatever the burst was, a lone caller waits for it only once.
    client.get_ticket("a0-0")
    assert burst.recent < 8


def accept_on_separate_clients(url, names):
    clients, barrier = [Client(url) for _ in names], threading.Barrier(len(names))

    def accept(client, name):
        with client:
            barrier.wait()
            return client.accept(name, name).status

    with ThreadPoolExecutor(len(names)) as threads:
        return list(threads.map(accept, clients, names))


@pytest.mark.parametrize("processes", [1, 2])
def test_a_hundred_players_accept_at_once_from_separate_clients(redis_url, processes):
    client = Client(redis_url)
    client.apply(LOBBY)
    client.submit_many(map(solo, NAMES))
    settle(client)
    client.accept_many([("nobody", "nobody")])  # Loads the script.
    before = scripts(redis_url)
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        shares = [NAMES[n::processes] for n in range(processes)]
        statuses = [s for some in pool.map(accept_on_separate_clients, [redis_url] * 2, shares) for s in some]
    assert sorted(statuses) == ["proposed"] * 99 + ["ready"]
    assert scripts(redis_url) - before <= 105
    assert sorted(match_of(client, "p0").accepted) == sorted(NAMES)
    assert len(events(client, "match.accepted")) == 100
    assert client.check().violations == []
