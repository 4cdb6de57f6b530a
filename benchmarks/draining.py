"""Fills a paused queue, then times the ticks that empty it."""

import gc
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import redis

from benchmarks.costs import redis_totals
from matchmaker import Client, Ticket
from matchmaker.cli.gc_tuning import spare_the_collector

QUEUE = "bench"
_BATCH = 50


@dataclass
class Drained:
    seconds: float
    longest_tick: float
    # Seconds of this process and of Redis together, which a busy machine disturbs less.
    cpu: float


class Backlog:
    """One pool, submitted once. Each round works on a copy of its keys, which is far quicker to make."""

    def __init__(self, connection: redis.Redis, realm: str, keys: dict[str, Any], tickets: Sequence[Any]):
        self.connection, self.realm, self.count = connection, realm, len(tickets)
        client = self._client = Client(connection, realm=realm)
        client.apply({"queues": {QUEUE: keys}})
        client.pause(QUEUE)
        for start in range(0, len(tickets), _BATCH):
            client.submit_many([Ticket(**each) for each in tickets[start : start + _BATCH]])
        self._copies = {key: b"copy:" + key for key in self._keys()}
        for key, copy in self._copies.items():
            connection.rename(key, copy)

    def _restore(self) -> None:
        # Not UNLINK, whose thread would compete with the round.
        for key in self._keys():
            self.connection.delete(key)
        for key, copy in self._copies.items():
            self.connection.copy(copy, key)

    def drain(self) -> Drained:
        self._restore()
        client = self._client
        client.resume(QUEUE)
        gc.collect()
        usual = gc.get_threshold()
        spare_the_collector()  # As `matchmaker worker` does.
        cpu_start = self._cpu()
        start = last = time.perf_counter()
        longest, busy = 0.0, True
        while busy:
            busy = client.tick()
            now = time.perf_counter()
            longest, last = max(longest, now - last), now
        cpu = self._cpu() - cpu_start
        gc.unfreeze()
        gc.set_threshold(*usual)
        return Drained(last - start, longest, cpu)

    def matches(self) -> list[dict[str, Any]]:
        """Those of the last round."""
        events = self.connection.xrange(f"mm:{{{self.realm}}}:events")
        return [json.loads(fields[b"data"]) for _, fields in events if fields[b"type"] == b"match.ready"]

    def _cpu(self) -> float:
        return time.process_time() + redis_totals(self.connection)["redis_us"] / 1e6

    def _keys(self) -> list[bytes]:
        return self.connection.keys(f"mm:{{{self.realm}}}:*")
