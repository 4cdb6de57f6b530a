"""A backlog of tickets, which one client plans until it is empty."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import redis

from benchmarks import pools
from benchmarks.draining import Backlog
from benchmarks.versus.trees import Measures
from matchmaker.models.fields import new_id


def rounds(url: str, pool: str, waiting: int, more: dict[str, Any] | None = None) -> Iterator[Measures]:
    """`pool` names a function of `pools`, and `more` has further keys for its queue."""
    keys, tickets = getattr(pools, pool)(waiting)
    with redis.Redis.from_url(url) as connection:
        backlog = Backlog(connection, new_id(), keys | (more or {}), tickets)
        while True:
            drained = backlog.drain()
            matched = sum(len(match["ticket_ids"]) for match in backlog.matches())
            yield asdict(drained) | {"matched": matched / waiting}
