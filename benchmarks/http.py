"""Tickets over HTTP against a route of the same server that does one ZADD, and the delay of a push."""

import asyncio
import itertools
import json
import multiprocessing
import random
import socket
import time
from statistics import median, quantiles

from fastapi import APIRouter

from benchmarks.harness import Figure, alternate, ratio, timed
from matchmaker import AsyncClient, Client
from matchmaker.http.app import create_app
from matchmaker.http.keys import Keys, Role
from matchmaker.http.server import Server, listen
from matchmaker.store.redis.connection import connect

CONCURRENT = 32
REQUESTS_EACH = 40
PUSHES = 500

_KEYS = Keys({Role.PLATFORM: ["benchmark"]})
_HEADERS = b"HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer benchmark\r\n"
_names = itertools.count()
_rng = random.Random(1)


def _serve(url: str, listener: socket.socket) -> None:
    connection = connect(url, asynchronous=True)
    app = create_app(AsyncClient(connection), _KEYS)
    router = APIRouter()

    @router.post("/zadd")
    async def zadd() -> int:
        return await connection.zadd("yardstick", {f"p{next(_names)}": 1500})

    # The yardstick reads no body and asks for no role. It goes first, as the tickets' route does, since
    # routes are tried in order.
    app.router.routes[:0] = router.routes
    Server(app).run([listener])


class _Caller:
    """Bare HTTP on one connection. A library would be slower than the server, and flatter the ratio."""

    async def open(self, port: int) -> "_Caller":
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        return self

    async def ask(self, request: bytes, body: bytes = b"") -> None:
        self.writer.write(
            b"%b %bContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b"
            % (request, _HEADERS, len(body), body)
        )
        head = await self.reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{request!r} was answered with {head!r}")
        await self.reader.readexactly(int(head.partition(b"content-length:")[2].partition(b"\r")[0] or 0))

    async def submit(self, queue: bytes = b"duel", route: bytes = b"POST /v1/tickets") -> None:
        player = b'{"id":"p%d","rating":%d}' % (next(_names), round(_rng.gauss(1500, 350)))
        await self.ask(route, b'{"queue":"%b","players":[%b]}' % (queue, player))


async def _push_delays(port: int) -> list[float]:
    """From sending the ticket that completes a match until a listener has read that match."""
    caller, listener = await _Caller().open(port), await _Caller().open(port)
    await listener.ask(b"GET /v1/events?type=match.ready")
    delays = []
    for _ in range(PUSHES):
        await caller.submit(b"anyone")
        start = time.perf_counter()
        submitting = asyncio.create_task(caller.submit(b"anyone"))
        await listener.reader.readuntil(b"data: ")
        event = await listener.reader.readline()
        delays.append(time.perf_counter() - start)
        await submitting
        if json.loads(event)["data"]["queue"] != "anyone":
            raise RuntimeError(f"another event was pushed: {event!r}")
    caller.writer.close()
    listener.writer.close()
    return delays


def _measure(port: int) -> list[Figure]:
    with asyncio.Runner() as runner:
        callers = [runner.run(_Caller().open(port)) for _ in range(CONCURRENT)]

        async def repeat(caller: _Caller, route: bytes) -> None:
            for _ in range(REQUESTS_EACH):
                await caller.submit(route=route)

        async def together(route: bytes) -> None:
            await asyncio.gather(*[repeat(caller, route) for caller in callers])

        zadd, ticket = alternate(
            lambda: timed(lambda: runner.run(together(b"POST /zadd")), CONCURRENT * REQUESTS_EACH),
            lambda: timed(lambda: runner.run(together(b"POST /v1/tickets")), CONCURRENT * REQUESTS_EACH),
        )
        for caller in callers:
            caller.writer.close()
        delays = runner.run(_push_delays(port))
    return [
        Figure(
            f"HTTP tickets ÷ a route with one ZADD, {CONCURRENT} callers", ratio(zadd, ticket), at_least=0.5
        ),
        Figure("HTTP ZADDs", 1 / median(zadd), "/s"),
        Figure("HTTP tickets", 1 / median(ticket), "/s"),
        Figure("submit to pushed match, one caller, median", 1000 * median(delays), "ms"),
        Figure("submit to pushed match, one caller, p99", 1000 * quantiles(delays, n=100)[-1], "ms"),
    ]


def run(url: str) -> list[Figure]:
    with Client(url) as client:
        client.apply({"queues": {"duel": {"window": 10}, "anyone": {}}})
    with listen("127.0.0.1", 0, _KEYS) as listener:
        port = listener.getsockname()[1]
        server = multiprocessing.get_context("spawn").Process(target=_serve, args=(url, listener))
        server.start()
    try:
        return _measure(port)
    finally:
        server.terminate()
        server.join()
