"""Listing public lobbies costs the same among 1,000 and 100,000, and so does a change to one."""

import asyncio
import random
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from statistics import median

import redis

from benchmarks.harness import Figure, alternate, bare_zadd, ratio, timed
from matchmaker import AsyncClient, Client

SIZES = (1_000, 100_000)
_PAGE = 20
_CALLS = 20
_AT_ONCE = 50
_VALUES = {"mode": ["coop", "pvp"], "region": ["eu", "us", "asia"], "level": [1, 2, 3]}
_names = (f"player-{n}" for n in count())


def filled(url: str, size: int) -> Client:
    async def fill() -> None:
        rng, left = random.Random(size), iter(range(size))

        async def create() -> None:
            for _ in left:
                attributes = {name: rng.choice(values) for name, values in _VALUES.items()}
                # Each of these values is common, and no lobby has both: the worst case for an intersection.
                if (attributes["mode"], attributes["region"]) == ("pvp", "asia"):
                    attributes["region"] = "eu"
                await client.create_lobby(next(_names), max_players=4, public=True, attributes=attributes)

        async with AsyncClient(url, f"lobbies-{size}") as client:
            await client.apply({"queues": {"q": {"team_size": 4}}})
            await asyncio.gather(*[create() for _ in range(_AT_ONCE)])

    asyncio.run(fill())
    return Client(url, f"lobbies-{size}")


def gathering(client: Client) -> None:
    """Six calls."""
    host, friend = {"id": next(_names), "rating": 1500}, {"id": next(_names), "rating": 1500}
    lobby = client.create_lobby(host, public=True, attributes={"mode": "coop", "region": "eu", "level": 1})
    client.join_lobby(lobby.code, friend)
    client.set_ready(lobby.id, friend["id"])
    client.queue_lobby(lobby.id, "q")
    client.leave_lobby(lobby.id, friend["id"])
    client.leave_lobby(lobby.id, host["id"])


def work_of(client: Client) -> dict[str, Callable[[], object]]:
    listing = partial(client.list_lobbies, limit=_PAGE)
    late = client.create_lobby(next(_names)).id
    return {
        f"a page of {_PAGE}": listing,
        f"a page of {_PAGE} by three attributes": partial(
            listing, {"mode": "coop", "region": "us", "level": 2}
        ),
        "a filter that nothing matches": partial(listing, {"mode": "pvp", "region": "asia"}),
        "the page after the last lobby": partial(listing, after=late),
        "create, join, ready, queue and two leaves": partial(gathering, client),
    }


def each_call(work: Callable[[], object]) -> float:
    return timed(lambda: [work() for _ in range(_CALLS)], _CALLS)


async def rush(url: str, size: int) -> float:
    """Seconds for each of a lobby's members, when they all join at once and then get ready."""
    async with AsyncClient(url, f"lobbies-{SIZES[0]}") as client:
        lobby = await client.create_lobby(next(_names), max_players=size)
        members, start = [next(_names) for _ in range(size - 1)], time.perf_counter()
        await asyncio.gather(*[client.join_lobby(lobby.code, name) for name in members])
        await asyncio.gather(*[client.set_ready(lobby.id, name) for name in members])
        return (time.perf_counter() - start) / size


def run(url: str) -> list[Figure]:
    with redis.Redis.from_url(url) as connection:
        few = filled(url, SIZES[0])
        before = connection.info("memory")["used_memory"]
        many = filled(url, SIZES[1])
        memory = (connection.info("memory")["used_memory"] - before) / SIZES[1]
        figures = [
            Figure("memory for a public lobby with three attributes", memory, "B"),
            Figure("a bare ZADD", bare_zadd(connection) * 1e6, "us"),
        ]
    with few, many:
        for (name, among_few), among_many in zip(work_of(few).items(), work_of(many).values()):
            small, large = alternate(partial(each_call, among_few), partial(each_call, among_many))
            figures += [
                Figure(f"{name}, among 100,000", median(large) * 1e6, "us"),
                Figure(f"{name}: 100,000 / 1,000", ratio(large, small), "x", at_most=1.5),
            ]
    small, large = alternate(lambda: asyncio.run(rush(url, 20)), lambda: asyncio.run(rush(url, 200)))
    return [
        *figures,
        Figure("200 join at once and get ready, for each", median(large) * 1e6, "us"),
        Figure("join at once and get ready, for each: 200 / 20", ratio(large, small), "x", at_most=1.5),
    ]
