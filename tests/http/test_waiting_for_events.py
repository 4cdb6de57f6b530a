"""Long polls, and what an EventSource needs of a stream."""

import asyncio
import json
import socket
from contextlib import ExitStack

import pytest
import redis

from matchmaker import AsyncClient
from matchmaker.http import long_polls
from matchmaker.http.cancelling import cancel_all
from matchmaker.http.players.allowance import MOST_OPEN
from tests.builders import events, solo
from tests.http.serving import frames, serving
from tests.servers import free_port
from tests.topologies import eventually

EVENT_SOURCE = {"accept": "text/event-stream"}


@pytest.fixture
def patient(monkeypatch):
    """Only an event ends a poll, however slow the machine."""
    monkeypatch.setattr(long_polls, "LONGEST_BLOCK_SECONDS", 60)


def test_hundreds_of_long_polls_hold_one_connection_and_all_get_the_event(patient, api, backend, redis_url):
    last = events(backend)[-1].id
    with ExitStack() as stack, redis.Redis.from_url(redis_url) as admin:
        callers = []
        for number in range(300):
            caller = stack.enter_context(socket.create_connection(("127.0.0.1", api.base_url.port), 60))
            path = f"/v1/events/page?block=60&after={last}&limit={1 + number % 2}"
            caller.sendall(f"GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
            callers.append(caller)
        eventually(lambda: admin.info()["blocked_clients"], "the watcher's read")
        assert api.get("/readyz").status_code == api.get("/v1/status").status_code == 200
        assert admin.info()["blocked_clients"] <= 1
        backend.pause("q")
        for caller in callers:
            (event,) = json.loads(caller.makefile("rb").read().partition(b"\r\n\r\n")[2])
            assert event["type"] == "queue.paused"


def test_an_event_costs_a_groups_waiting_consumers_a_few_reads(patient, backend, redis_url):
    async def run():
        async with AsyncClient(redis_url) as client:
            await client.consume("g", "first")
            polls, reads = long_polls.LongPolls(client), []

            async def read():
                reads.append(await client.consume("g", "any"))
                return reads[-1]

            waiting = [asyncio.create_task(polls.poll(read, "g", 60)) for _ in range(50)]
            while len(reads) < 50:
                await asyncio.sleep(0.01)
            await client.pause("q")
            (done,), rest = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
            assert [event.type for event in done.result()] == ["queue.paused"]
            assert len(reads) < 55
            await cancel_all(*rest)
            await polls.close()

    asyncio.run(run())


def test_a_poll_that_finds_nothing_answers_with_nothing(api, backend):
    assert api.get(f"/v1/events/page?block=0.05&after={events(backend)[-1].id}").json() == []
    consumption = {"consumer": "c", "block": 0.05}
    assert len(api.post("/v1/groups/g/consume", json=consumption).json()) == 1
    assert api.post("/v1/groups/g/consume", json=consumption).json() == []


def test_an_outage_tells_an_event_source_to_come_back_and_others_what_is_wrong():
    with serving(f"redis://127.0.0.1:{free_port()}") as http:
        for path in ("/v1/events", "/v1/tickets/t/events"):
            assert http.get(path).status_code == 503
            for headers in (EVENT_SOURCE, {"last-event-id": "1-0"}):
                response = http.get(path, headers=headers)
                assert response.status_code == 200
                assert response.headers["content-type"].startswith("text/event-stream")
                assert response.text.startswith('retry: 2000\n: {"code": "unavailable"')


def test_a_players_event_source_outlasts_the_rate_limit_but_not_a_wrong_token(api, backend):
    backend.submit(solo("ann"))
    token = backend.issue_token("ann", "ann").token
    with ExitStack() as stack:
        for _ in range(MOST_OPEN):
            stack.enter_context(api.stream("GET", f"/v1/tickets/ann/events?token={token}"))
        response = api.get(f"/v1/tickets/ann/events?token={token}", headers=EVENT_SOURCE)
        assert (response.status_code, "rate_limited" in response.text) == (200, True)
    assert api.get(f"/v1/tickets/bob/events?token={token}", headers=EVENT_SOURCE).status_code == 403


def test_an_event_source_gets_every_id_in_a_frame_with_data(api, backend):
    with api.stream("GET", "/v1/events?type=match.ready", headers=EVENT_SOURCE) as response:
        heard = frames(response)
        for queue in ("q", "check"):
            frame = next(heard)
            assert frame["event"] == "stream.position"
            assert frame["id"] == frame["data"]["id"] == events(backend)[-1].id
            backend.pause(queue)
