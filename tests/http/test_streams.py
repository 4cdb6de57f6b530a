import resource
import socket
import threading
import time
from contextlib import ExitStack
from itertools import islice

import pytest
import redis

from matchmaker.http import feed, streams
from tests.builders import events, settle, solo
from tests.http.serving import CONFIG, frames, named

STREAM = "mm:{default}:events"


@pytest.fixture
def connection(redis_url):
    with redis.Redis.from_url(redis_url) as made:
        yield made


def raw_listener(api, path, receive_buffer=None):
    listener = socket.socket()
    listener.settimeout(30)
    if receive_buffer:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    listener.connect(("127.0.0.1", api.base_url.port))
    listener.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    assert listener.recv(12) == b"HTTP/1.1 200"
    return listener


def until(condition):
    give_up = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.01)


def test_a_tickets_stream_has_its_own_events_and_ends_with_the_assignment(api, backend):
    backend.submit(solo("a/nn"))
    with api.stream("GET", "/v1/tickets/a%2Fnn/events") as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        heard = named(response)
        assert next(heard)["data"]["status"] == "waiting"
        backend.submit_many([solo("x", 1), solo("y", 1)])
        match_id = backend.submit(solo("bob")).match_id
        ready, state = islice(heard, 2)
        assert (ready["event"], ready["data"]["data"]["id"]) == ("match.ready", match_id)
        assert (state["event"], state["data"]["status"]) == ("ticket.state", "matched")
        backend.assign(match_id, {"port": 7})
        assigned, state = heard
    assert (assigned["event"], state["data"]["assignment"]) == ("match.assigned", {"port": 7})


def test_a_late_listener_learns_the_outcome_and_a_resumed_one_what_it_missed(api, backend):
    backend.submit(solo("ann", queue="check"))
    with api.stream("GET", "/v1/tickets/ann/events") as response:
        resume = {"last-event-id": next(named(response))["id"]}
    backend.submit(solo("bob", queue="check"))
    backend.decline("ann", "ann")
    (state,) = named(api.get("/v1/tickets/ann/events"))
    assert state["data"]["status"] == "cancelled"
    heard = named(api.get("/v1/tickets/ann/events", headers=resume))
    assert [frame["event"] for frame in heard] == ["ticket.state", "match.proposed", "ticket.cancelled"]
    until(lambda: not api.app.state.feed._listeners)


def test_a_stream_that_cannot_open_is_an_ordinary_refusal(api):
    assert api.get("/v1/tickets/nobody/events").status_code == 404
    assert api.get("/v1/events", headers={"last-event-id": "yesterday"}).status_code == 422
    assert not api.app.state.feed._listeners


def test_resuming_under_traffic_gives_every_event_once_and_in_order(api, backend):
    def traffic():
        for start in range(0, 2_000, 10):
            backend.submit_many([solo(f"p{number}") for number in range(start, start + 10)])
        backend.pause("q")

    heard = []
    writer = threading.Thread(target=traffic)
    with api.stream("GET", "/v1/events") as steady:
        writer.start()
        while not heard or heard[-1]["event"] != "queue.paused":
            resume = {"last-event-id": heard[-1]["id"]} if heard else {}
            with api.stream("GET", "/v1/events?after=0", headers=resume) as response:
                for frame in islice(named(response), 330):
                    heard.append(frame)
                    if frame["event"] == "queue.paused":
                        break
        writer.join()
        stored = [event.model_dump() for event in events(backend)]
        assert [frame["data"] for frame in heard] == stored
        assert [frame["data"] for frame in islice(named(steady), len(stored) - 1)] == stored[1:]


def test_a_listener_can_ask_for_some_types_and_has_a_place_before_any_event(api, backend):
    with api.stream("GET", "/v1/events?type=match.ready&type=queue.paused") as response:
        heard = frames(response)
        assert next(heard) == {"id": events(backend)[-1].id}
        backend.submit(solo("ann"))
        backend.submit(solo("bob"))
        backend.pause("q")
        types = (frame["event"] for frame in heard if "event" in frame)
        assert list(islice(types, 2)) == ["match.ready", "queue.paused"]


def test_a_listener_is_told_when_events_that_it_asked_for_are_gone(api, backend, connection):
    backend.submit_many([solo(f"p{number}", 100 * number) for number in range(5)])
    ids = [event.id for event in events(backend)]
    connection.xtrim(STREAM, maxlen=2, approximate=False)

    def first_two(after):
        with api.stream("GET", f"/v1/events?after={after}") as response:
            heard = named(response)
            first = next(heard)
            backend.submit(solo(f"after {after}", -100 * len(events(backend))))
            return [frame.get("id", frame["event"]) for frame in (first, next(heard))]

    assert first_two(ids[1]) == ["stream.gap", ids[-2]]
    assert first_two("0") == ids[-2:]
    assert first_two(ids[-2])[0] == ids[-1]
    assert first_two("9" * 15) == ["stream.gap", events(backend)[-1].id]


def test_a_live_listener_is_told_when_trimming_overtakes_the_reader(api, connection):
    with api.stream("GET", "/v1/events") as response, connection.pipeline() as together:
        for _ in range(3):
            together.xadd(STREAM, {"v": 1, "type": "t", "at": 1, "data": "{}"}, maxlen=1, approximate=False)
        together.execute()
        assert [frame["event"] for frame in islice(named(response), 2)] == ["stream.gap", "t"]


def test_events_that_age_out_of_a_quiet_realm_are_no_gap(api, backend, clock, monkeypatch):
    monkeypatch.setattr(feed, "LONGEST_BLOCK_SECONDS", 0.02)
    backend.apply({**CONFIG, "event_retention": 5}, force=True)
    with api.stream("GET", "/v1/events") as response:
        clock.advance(6)
        settle(backend)
        until(lambda: api.app.state.feed.place == feed.EMPTY)
        backend.submit(solo("ann"))
        assert next(named(response))["event"] == "ticket.waiting"


def test_a_silent_stream_is_kept_alive_and_moved_past_others_events(api, backend, monkeypatch):
    monkeypatch.setattr(streams, "KEEP_ALIVE_SECONDS", 0.02)
    backend.submit(solo("ann"))
    with api.stream("GET", "/v1/tickets/ann/events") as response:
        backend.submit(solo("far", 1))
        assert {"id": events(backend)[-1].id} in islice(frames(response), 200)


def test_a_thousand_idle_listeners_add_no_redis_load(api, backend, connection):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 8192), most_files))
    backend.submit_many([solo(f"p{number}", 100 * number) for number in range(500)])
    paths = ["/v1/events"] * 500 + [f"/v1/tickets/p{number}/events" for number in range(500)]
    with ExitStack() as stack:
        listeners = [stack.enter_context(raw_listener(api, path)) for path in paths]
        before = connection.info("stats")["total_commands_processed"]
        time.sleep(feed.LONGEST_BLOCK_SECONDS)
        backend.pause("q")
        for listener in listeners[:500]:
            heard = b""
            while b"queue.paused" not in heard:
                heard += listener.recv(4096) or pytest.fail("the stream ended")
        # The pause, and two or three rounds of the one reader.
        assert connection.info("stats")["total_commands_processed"] - before < 60
        assert connection.info("clients")["blocked_clients"] <= 1


@pytest.mark.parametrize(
    ("limit", "most"), [("MAX_BACKLOG", 50), ("MAX_BACKLOG_BYTES", 2**20), ("MAX_TOTAL_BYTES", 2**20)]
)
def test_a_listener_that_stops_reading_is_dropped_and_the_others_go_on(
    api, connection, monkeypatch, limit, most
):
    monkeypatch.setattr(feed, "MAX_BACKLOG_BYTES", 2**40)
    monkeypatch.setattr(feed, limit, most)
    event = {"v": 1, "type": "t", "at": 1, "data": f'{{"x": "{"x" * 50_000}"}}'}
    with raw_listener(api, "/v1/events", 4096) as slow, api.stream("GET", "/v1/events") as response:
        heard = named(response)
        for _ in range(400):
            assert connection.xadd(STREAM, event).decode() == next(heard)["id"]
            if len(api.app.state.feed._listeners[None]) == 1:
                break
        else:
            pytest.fail("the slow listener is still served")
        last = b""
        while not last.endswith(b"\r\n0\r\n\r\n") and (chunk := slow.recv(1 << 20)):
            last = last[-8:] + chunk
    assert api.app.state.feed.size == 0
    connection.delete(STREAM)


def test_a_replay_of_large_events_comes_whole_in_small_batches(api, connection, monkeypatch):
    batches, replay_some = [], streams.Following._replay_some

    async def noted(following):
        batches.append(await replay_some(following))
        return batches[-1]

    monkeypatch.setattr(streams.Following, "_replay_some", noted)
    event = {"v": 1, "type": "t", "at": 1, "data": f'{{"x": "{"x" * 100_000}"}}'}
    ids = [connection.xadd(STREAM, event).decode() for _ in range(40)]
    with api.stream("GET", f"/v1/events?after={ids[0]}") as response:
        assert [frame["id"] for frame in islice(named(response), 39)] == ids[1:]
    assert max(map(len, batches)) == 3
    connection.delete(STREAM)
