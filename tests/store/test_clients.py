"""The two clients, waiting by push, and round trips."""

import asyncio
import inspect
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis as redis_py

from matchmaker import AlreadyQueued, AsyncClient, Client, NotFound, Unavailable
from tests.builders import settle, solo, statuses
from tests.servers import free_port

CONFIG = {"queues": {"q": {"window": 0}, "checked": {"accept_within": 100}, "brief": {"ticket_ttl": 0.05}}}


def calls(connection, command):
    return connection.info("commandstats").get(f"cmdstat_{command}", {}).get("calls", 0)


def test_both_clients_have_the_same_methods():
    for name, method in inspect.getmembers(Client, inspect.isfunction):
        if not name.startswith("_") and name not in ("close", "ladder"):
            twin = getattr(AsyncClient, name)
            assert inspect.iscoroutinefunction(twin), name
            assert inspect.signature(twin).parameters == inspect.signature(method).parameters, name


def test_a_submit_and_an_idle_tick_are_one_round_trip_each(redis_url):
    client, connection = Client(redis_url), redis_py.Redis.from_url(redis_url)
    client.apply(
        {"queues": {"q": {"rating": "r", "joins_per_minute": 5, "split_by": ["v"]}}, "ratings": {"r": {}}}
    )
    client.submit(solo("warm", None, attributes={"v": "0"}))
    settle(client)
    before = calls(connection, "evalsha")
    for n in range(150):
        client.submit(solo(f"p{n}", None, attributes={"v": str(n % 3)}))
        assert not client.tick()
    assert calls(connection, "evalsha") - before == 300


def test_a_busy_client_survives_a_lost_connection_and_a_script_flush(redis_url):
    client, connection = Client(redis_url), redis_py.Redis.from_url(redis_url)
    client.apply(CONFIG)
    for n in range(450):
        assert client.submit(solo(f"p{n}", n)).status == "waiting"
        if n == 150:
            connection.client_kill_filter(_type="normal")
        if n == 300:
            connection.script_flush()
    assert client.status().queues[0].waiting == 450


def test_redis_being_down_is_unavailable():
    with pytest.raises(Unavailable) as failure:
        Client(f"redis://:hunter2@127.0.0.1:{free_port()}").submit(solo("a"))
    assert "hunter2" not in str(failure.value)


def test_wait_returns_on_a_match_a_time_out_or_an_expiry(redis):
    client = Client(redis)
    client.apply(CONFIG)
    client.submit_many([solo("a"), solo("brief", queue="brief")])
    assert client.wait("a", timeout=0.01).status == "waiting"
    assert client.wait("brief").status == "expired"
    with pytest.raises(NotFound):
        client.wait("never")
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(client.wait, "a")
        Client(redis).submit(solo("b"))
        assert waiting.result(timeout=20).status == "matched"


def test_wait_returns_a_proposal_only_until_it_is_accepted(redis_url):
    client = Client(redis_url)
    client.apply(CONFIG)
    client.submit_many([solo(name, queue="checked") for name in "ab"])
    assert client.wait("a").status == "proposed"
    client.accept("a", "a")
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(client.wait, "a")
        client.accept("b", "b")
        assert waiting.result(timeout=20).status == "matched"


def test_a_thousand_waiters_cost_redis_nothing_while_they_wait(redis_url):
    connection = redis_py.Redis.from_url(redis_url)

    async def commands_in(seconds):
        before = connection.info("stats")["total_commands_processed"]
        await asyncio.sleep(seconds)
        return connection.info("stats")["total_commands_processed"] - before

    async def scenario():
        async with AsyncClient(redis_url) as client:
            await client.apply(CONFIG)
            await client.submit_many([solo(f"a{n}", n) for n in range(1_000)])
            waiters = asyncio.gather(*[client.wait(f"a{n}") for n in range(1_000)])
            give_up = time.monotonic() + 60
            while await commands_in(0.5) > 1:
                assert time.monotonic() < give_up, "the waiters never went quiet"
            assert await commands_in(1.5) == 1
            await client.submit_many([solo(f"b{n}", n) for n in range(1_000)])
            return await asyncio.wait_for(waiters, 30)

    assert {state.status for state in asyncio.run(scenario())} == {"matched"}


def test_concurrent_submits_share_a_script_and_keep_their_own_answers(redis_url):
    connection = redis_py.Redis.from_url(redis_url)

    async def scenario():
        async with AsyncClient(redis_url) as client:
            await client.apply(CONFIG)
            await client.submit(solo("warm", -1, max_gap=0))
            before = calls(connection, "evalsha")
            tickets = [solo(f"p{n}", n // 2, max_gap=0) for n in range(64)] + [solo("warm", id="again")]
            outcomes = await asyncio.gather(*map(client.submit, tickets), return_exceptions=True)
            return outcomes, calls(connection, "evalsha") - before

    (*states, refusal), scripts = asyncio.run(scenario())
    assert [(state.id, state.status) for state in states] == [
        (f"p{n}", "matched" if n % 2 else "waiting") for n in range(64)
    ]
    assert (type(refusal), scripts) == (AlreadyQueued, 1)


def test_a_group_behind_thousands_that_never_match_takes_many_short_ticks(redis_url):
    client = Client(redis_url)
    client.apply({"queues": {"q": {"teams": 1, "team_size": 4, "window": 5}}})
    client.pause("q")
    client.submit_many([solo(f"near{n}", 0) for n in range(50)])
    client.submit_many([solo(f"lone{n}", 100 + 10 * n) for n in range(10_000)])
    client.submit_many([solo(f"last{n}", -100) for n in range(4)])
    client.resume("q")
    assert sum(1 for _ in iter(client.tick, False)) > 5
    assert statuses(client, *[f"last{n}" for n in range(4)]) == ["matched"] * 4
    assert client.status().queues[0].human_matches == 13
