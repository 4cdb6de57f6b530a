"""What work costs Redis, in the counts that do not depend on the machine. `benchmarks/` has the times."""

import asyncio

import pytest
import redis as redis_py

from benchmarks import game
from benchmarks.costs import redis_totals, since
from matchmaker import AsyncClient, Client
from matchmaker.store.matches.placement import Answer
from tests.builders import settle, solo

PLAYERS, CALLERS = 320, 64
COUNTS = ("trips", "commands", "bytes")


@pytest.fixture
def connection(redis_url):
    with redis_py.Redis.from_url(redis_url) as made:
        # INFO's own reply counts as bytes, and grows with each command that earlier tests have used.
        made.config_resetstat()
        yield made


def over(cost, *limits):
    return {name: cost[name] for name, limit in zip(COUNTS, limits) if cost[name] > limit}


async def live(client, clock, queue, first):
    """Each player's whole life, with every call made singly."""

    async def together(call, arguments):
        async def caller(own):
            return [await call(*one) for one in own]

        await asyncio.gather(*[caller(arguments[n::CALLERS]) for n in range(CALLERS)])

    async def work():
        while await client.tick():
            pass

    tickets = [game.ticket(queue, n) | {"id": f"ticket-{n:07d}"} for n in range(first, first + PLAYERS)]
    await together(client.submit, [(ticket,) for ticket in tickets])
    await together(client.heartbeat, [(ticket["id"],) for ticket in tickets])
    await work()
    await together(client.accept, [(ticket["id"], ticket["players"][0]["id"]) for ticket in tickets])
    match_ids = []
    while due := await client.internal.lease_placements(CALLERS, 5):
        attempts = await client.internal.begin_attempts(due)
        await client.internal.end_attempts(
            [Answer(a, game.GameServer().start_match(a.match)) for a in attempts]
        )
        match_ids += due
    await together(client.report, [(match_id, [1, 2], "result") for match_id in match_ids])
    finished = 0
    while events := await client.consume("platform", "one", limit=500):
        await client.acknowledge("platform", [event.id for event in events])
        finished += sum(event.type == "match.finished" for event in events)
    assert finished * game.SEATS[queue] == PLAYERS
    clock.advance(4_000)
    await work()


@pytest.mark.parametrize(("queue", "limits"), [("duel", (0.25, 19, 9_000)), ("5v5", (0.19, 13.5, 6_500))])
def test_a_players_whole_life_under_load(redis_url, connection, clock, queue, limits):
    async def scenario():
        async with AsyncClient(redis_url, clock=clock) as client:
            await client.apply(game.CONFIG)
            await client.import_ratings("ranked", game.ratings(2 * PLAYERS))
            await live(client, clock, queue, 0)  # Loads the scripts.
            before = redis_totals(connection)
            await live(client, clock, queue, PLAYERS)
            return since(before, connection, PLAYERS)

    assert over(asyncio.run(scenario()), *limits) == {}
    assert not connection.exists("mm:{default}:tickets", "mm:{default}:matches", "mm:{default}:players")


@pytest.mark.parametrize("waiting", [500, 5_000])
def test_an_arrival_costs_the_same_at_any_backlog(connection, clock, waiting):
    client = Client(connection, clock=clock)
    queue = {"team_size": 2, "roles": {"tank": 1, "damage": 1}, "window": 50, "team_split": "closest"}
    client.apply({"queues": {"q": queue}})
    client.submit_many(solo(f"d{n}", n % 500, roles=["damage"]) for n in range(waiting))
    for number in range(4):
        if number == 2:
            before = redis_totals(connection)
        settle(client)
        client.submit(solo(f"t{number}", 250, roles=["tank"]))
        settle(client)
    assert over(since(before, connection, 2), 7, 110, 9_000) == {}
    assert client.get_ticket("t3").status == "matched"


def test_a_lone_caller_makes_no_more_trips_than_its_calls_need(connection, clock):
    client = Client(connection, clock=clock)
    client.apply(
        {"queues": {"q": {"accept_within": 9, "heartbeat_ttl": 9, "rating": "r"}}, "ratings": {"r": {}}}
    )

    def trips(call, *arguments):
        before = redis_totals(connection)
        call(*arguments)
        return since(before, connection, 1)["trips"]

    # The first duel loads the scripts.
    for a, b in ("ab", "cd"):
        counts = [trips(client.submit, solo(name)) for name in (a, b)]
        counts += [trips(client.heartbeat, a), trips(client.accept, a, a), trips(client.accept, b, b)]
        counts += [trips(client.report, client.get_ticket(a).match_id, [1, 2])]
    assert counts == [1, 1, 1, 1, 2, 2]


def test_old_events_go_unread(connection):
    client = Client(connection)
    client.apply({"queues": {"q": {"window": 0}}, "event_retention": 0.001})
    client.submit_many(solo(f"p{n}", n) for n in range(3_000))
    client.consume("slow", "one", limit=1_000)
    client.acknowledge("slow", [event.id for event in client.read_events(limit=700)])
    settle(client)
    assert connection.xlen("mm:{default}:events") == 3_001 - 700
    client.drop_group("slow")
    ticks = sum(1 for _ in iter(client.tick, False))
    assert (connection.xlen("mm:{default}:events"), ticks) == (0, 2)
