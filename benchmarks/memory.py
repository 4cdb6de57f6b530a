"""Redis's memory for a waiting ticket and for a finished duel, with the events and after they are trimmed."""

import redis

from benchmarks.harness import Figure
from matchmaker import Client, Player, Ticket

_TICKETS = 20_000


def _used(connection: redis.Redis) -> int:
    memory = connection.info("memory")
    return memory["used_memory"] - memory["mem_clients_normal"]


def _cost(connection: redis.Redis, ratings: list[int], per: int) -> tuple[float, float]:
    connection.flushall()
    client = Client(connection)
    client.apply({"queues": {"duel": {"window": 0}}})
    tickets = [
        Ticket(queue="duel", players=[Player(id=f"player-{n}", rating=r)]) for n, r in enumerate(ratings)
    ]
    before = _used(connection)
    for ticket in tickets:
        if match_id := client.submit(ticket).match_id:
            client.report(match_id, [1, 2], key="result")
    with_events = _used(connection)
    connection.delete("mm:{default}:events")
    return (with_events - before) / per, (_used(connection) - before) / per


def run(url: str) -> list[Figure]:
    connection = redis.Redis.from_url(url)
    # This loads the scripts, which are no ticket's cost.
    _cost(connection, [0, 0, 1], 1)
    waiting, _ = _cost(connection, list(range(_TICKETS)), _TICKETS)
    duel, records = _cost(connection, [1000 + n // 2 % 1000 for n in range(_TICKETS)], _TICKETS // 2)
    return [
        Figure("a waiting ticket, its event included", waiting, "bytes", at_most=800),
        Figure("a finished duel, its three events included", duel, "bytes", at_most=1_400),
        Figure("a finished duel, once its events are trimmed", records, "bytes", at_most=1_400),
    ]
