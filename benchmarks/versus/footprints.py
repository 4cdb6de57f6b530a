"""The bytes that tickets and matches take in Redis."""

from collections.abc import Iterator

import redis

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


def rounds(url: str) -> Iterator[dict[str, float]]:
    connection = redis.Redis.from_url(url)
    _cost(connection, [0, 0, 1], 1)
    # That round loaded the scripts, which are no ticket's cost.
    yield {}
    while True:
        waiting, _ = _cost(connection, list(range(_TICKETS)), _TICKETS)
        duel, records = _cost(connection, [1000 + n // 2 % 1000 for n in range(_TICKETS)], _TICKETS // 2)
        yield {"waiting": waiting, "duel": duel, "records": records}
