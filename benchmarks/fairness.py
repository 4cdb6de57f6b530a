"""5v5 from a mixed backlog with every fairness key and rule on, against the same backlog without them."""

from functools import partial
from statistics import median

import redis

from benchmarks import pools
from benchmarks.draining import Backlog
from benchmarks.harness import Figure, alternate, ratio

WAITING = 10_000
_ROUNDS = 5
ALL_ON = {
    "team_split": "fair",
    "sides": "alternate",
    "region_by": "mean",
    "widen_by": "mean",
    "party_bonus": {2: 15, 3: 30, 5: 80},
    "max_party_spread": 600,
    "rules": {"stacks": {"kind": "parties", "max": 1}, "new_opponents": {"kind": "rematch", "within": 600}},
}


def run(url: str) -> list[Figure]:
    connection, figures = redis.Redis.from_url(url), []
    for pool in (pools.mixed, pools.flexible):
        name, (keys, tickets) = pool.__name__, pool(WAITING)
        plain = Backlog(connection, name, keys, tickets)
        fair = Backlog(connection, f"{name}-fair", keys | ALL_ON, tickets)
        without, with_all = alternate(partial(_seconds, plain), partial(_seconds, fair), rounds=_ROUNDS)
        matched = sum(len(match["ticket_ids"]) for match in fair.matches())
        target = 0.5 if pool is pools.mixed else None
        figures += [
            Figure(f"{name}, all on: rate ÷ the plain queue's", ratio(without, with_all), at_least=target),
            Figure(f"{name}, all on: tickets", WAITING / median(with_all), "/s"),
            Figure(f"{name}, all on: matched", 100 * matched / WAITING, "%"),
        ]
    return figures


def _seconds(backlog: Backlog) -> float:
    return backlog.drain().seconds
