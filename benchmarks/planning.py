"""A backlog of tickets, which one client plans until it is empty."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import redis

from benchmarks import pools
from benchmarks.draining import Backlog
from benchmarks.harness import Figure, Rounds
from matchmaker.models.fields import new_id

WAITING = 10_000


def rounds(
    url: str, pool: str, waiting: int, more: dict[str, Any] | None = None
) -> Iterator[dict[str, float]]:
    """`pool` names a function of `pools`, and `more` has further keys for its queue."""
    keys, tickets = getattr(pools, pool)(waiting)
    with redis.Redis.from_url(url) as connection:
        backlog = Backlog(connection, new_id(), keys | (more or {}), tickets)
        while True:
            drained = backlog.drain()
            matched = sum(len(match["ticket_ids"]) for match in backlog.matches())
            yield asdict(drained) | {"matched": matched / waiting}


def run(url: str) -> list[Figure]:
    figures = []
    for pool in ("duels", "solos", "mixed"):
        taken = Rounds.of(rounds(url, pool, WAITING), 5)
        figures += [
            Figure(f"{pool}: tickets", WAITING / taken.median("seconds"), "/s"),
            Figure(f"{pool}: the same by CPU time", WAITING / taken.median("cpu"), "/s"),
            Figure(f"{pool}: matched", 100 * taken.median("matched"), "%"),
        ]
    return figures
