"""How long the one valid match among 50,000 tickets of one rating takes to be made, Redis included."""

from statistics import median

import redis

from benchmarks import pools
from benchmarks.draining import Backlog
from benchmarks.harness import Figure

POOLS = {
    "one role": pools.hidden_among_one_role,
    "trios": pools.hidden_among_trios,
    "scattered regions": pools.hidden_among_regions,
    "scattered duellists": pools.hidden_duel,
}
_ROUNDS = 3


def run(url: str) -> list[Figure]:
    connection = redis.Redis.from_url(url)
    figures = []
    for name, pool in POOLS.items():
        connection.flushall()
        keys, tickets = pool()
        needles = {ticket["id"] for ticket in tickets if ticket["id"].startswith("needle")}
        backlog = Backlog(connection, "hidden", keys, tickets)
        del tickets
        seconds = median(backlog.drain().seconds for _ in range(_ROUNDS))
        [match] = backlog.matches()
        assert needles <= set(match["ticket_ids"])
        figures.append(Figure(f"the match hidden among {name}", seconds, "s", at_most=1))
    return figures
