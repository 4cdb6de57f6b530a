"""What a player's life costs Redis: submit, heartbeat, ready-check, delivery, result, events and purge."""

import asyncio
import itertools
import random
import time
from collections.abc import Iterator
from contextlib import ExitStack
from operator import methodcaller

import redis

from benchmarks import game, programs
from benchmarks.costs import redis_totals, since
from benchmarks.harness import Figure, Rounds
from matchmaker import AsyncClient, Client

PLAYERS = 2_500
CALLERS = 64
# Between their submit and their result at any one time.
IN_FLIGHT = 500
_RETENTION = {"retention": 1, "event_retention": 1}
_ROUND_SECONDS = 120
_numbers = itertools.count()


class _Platform:
    """A backend that follows the events, and makes one call for each thing that a player does.

    Callers take the calls that are owed in random order, so those of one match seldom come together.
    """

    def __init__(self, queue: str, players: int) -> None:
        self._queue, self._seats = queue, game.SEATS[queue]
        self._to_come, self._to_finish = players, players
        self._owed: asyncio.PriorityQueue = asyncio.PriorityQueue()
        self._rng = random.Random(1)

    async def play(self, client: AsyncClient, port: int | None) -> None:
        # For each round, since the API closes a connection that idles through another's.
        connections = [await programs.HttpCaller().open(port) for _ in range(CALLERS if port else 0)]
        callers = connections or [client] * CALLERS
        self._admit(IN_FLIGHT)
        async with asyncio.timeout(_ROUND_SECONDS), asyncio.TaskGroup() as tasks:
            for caller in callers:
                tasks.create_task(self._call(caller))
            await self._follow(client)
            for _ in callers:
                self._owe(None)
        for connection in connections:
            connection.close()

    def _owe(self, call) -> None:
        self._owed.put_nowait((self._rng.random(), call))

    def _admit(self, players: int) -> None:
        for _ in range(min(players, self._to_come)):
            self._to_come -= 1
            self._owe(self._join)

    async def _join(self, caller) -> None:
        number = next(_numbers)
        await caller.submit(game.ticket(self._queue, number) | {"id": f"ticket-{number:07d}"})
        await caller.heartbeat(f"ticket-{number:07d}")

    async def _call(self, caller) -> None:
        while call := (await self._owed.get())[1]:
            await call(caller)

    async def _follow(self, client: AsyncClient) -> None:
        while self._to_finish:
            events = await client.consume("platform", "one", limit=1_000, block=1)
            for event in events:
                if event.type == "match.proposed":
                    for seat in (seat for team in event.data["teams"] for seat in team["players"]):
                        self._owe(methodcaller("accept", seat["ticket_id"], seat["id"]))
                elif event.type == "match.ready":
                    self._owe(methodcaller("report", event.data["id"], self._rng.sample([1, 2], 2), "result"))
                elif event.type == "match.finished":
                    self._to_finish -= self._seats
                    self._admit(self._seats)
            await client.acknowledge("platform", [event.id for event in events])


def rounds(
    url: str, queue: str, players: int, over_http: bool, realm: str, history: str = ""
) -> Iterator[dict[str, float]]:
    """Each round lasts until retention has removed all that it made."""
    with ExitStack() as stack:
        connection = stack.enter_context(redis.Redis.from_url(url))
        Client(connection, realm).apply(game.CONFIG | _RETENTION)
        Client(connection, realm).import_ratings("ranked", game.ratings())
        stack.enter_context(programs.worker(url, realm, history))
        port = stack.enter_context(programs.api(url, realm))[0] if over_http else None
        runner, client = stack.enter_context(asyncio.Runner()), AsyncClient(url, realm)
        stack.callback(lambda: runner.run(client.aclose()))
        prefix = f"mm:{{{realm}}}:"
        records = (prefix + "tickets", prefix + "matches")
        while True:
            before = redis_totals(connection)
            runner.run(_Platform(queue, players).play(client, port))
            ended, unarchived = time.perf_counter(), connection.zcard(prefix + "unarchived")
            while any(map(connection.hlen, records)) or connection.xlen(prefix + "events"):
                time.sleep(0.05)
            pace = {"played": (ended - before["seconds"]) / players, "unarchived": unarchived}
            yield since(before, connection, players) | pace


def run(url: str, over_http: bool = False) -> list[Figure]:
    figures = []
    for queue in game.SEATS:
        taken = Rounds.of(rounds(url, queue, PLAYERS, over_http, queue), 3)
        figures += [
            Figure(f"{queue}: players that one Redis core serves", 1e6 / taken.median("redis_us"), "/s"),
            Figure(f"{queue}: Redis CPU a player", taken.median("redis_us"), "µs"),
            Figure(f"{queue}: round trips a player", taken.median("trips"), at_most=1),
            Figure(f"{queue}: commands a player", taken.median("commands")),
            Figure(f"{queue}: bytes a player", taken.median("bytes")),
        ]
    return figures
