"""Back-pressure. While a gate is closed, new matches are rationed and the players wait as tickets.

The fleet's failures close the gate of a *destination*: a queue's region with one combination of `split_by`
and `overlap` values. The region has a gate too, for the destinations that have none yet. Only a destination's
first failure counts there, so one bad build never closes it, and an outage soon does.

The workers have a gate for the whole realm, which closes when starts queue up for a free call. The scripts in
store/delivery/ keep them all.
"""

import json
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from matchmaker.config.queues import QueueConfig
from matchmaker.models.matches import Match

WORKERS_GATE = "/workers"
# `lapsed` is a match that reached `place_within`.
Outcome = Literal["started", "failed", "lapsed"]


class Gate(BaseModel):
    """Times are ms. Scripts keep more fields, for their own use."""

    lapses: int
    closed_at: int | None = None
    # How many matches may be made now.
    room: int = 0
    # Without room, one match may still be made at `probe_at`. `probes` counts those since the last success.
    probe_at: int | None = None
    probes: int = 0
    # From a Retry-After: nothing is made or started before then.
    quiet_until: int = 0
    # Older matches that have not been tried are given up, to spare a fleet that refuses them all.
    shed_before: int | None = None
    # How soon a pool that it held back should be planned again.
    again_ms: int = 200

    def is_closed(self, now_ms: int) -> bool:
        return self.closed_at is not None and self.closed_at <= now_ms

    def allows(self, now_ms: int) -> int:
        if now_ms < self.quiet_until:
            return 0
        return self.room or int(self.probe_at is not None and self.probe_at <= now_ms)


def gate_name(queue: str, region: str | None, values: Mapping[str, str] | None = None) -> str:
    """Without `values`, the region's. They are written as a ticket's `facts` have them, for `join.lua`."""
    name = f"{queue}\t{region or ''}"
    if values is None:
        return name
    return f"{name}\t{json.dumps(values, sort_keys=True, separators=(',', ':'), ensure_ascii=False)}"


def parse_gate_name(name: str) -> tuple[str, str, dict[str, str] | None]:
    queue, region, *values = name.split("\t")
    return queue, region, json.loads(values[0]) if values else None


def gates_of(queue: QueueConfig, match: Match) -> tuple[str, str]:
    """Its region's, and its destination's if the queue can have several in a region."""
    names = [*queue.split_by, *queue.overlap]
    values = {name: match.attributes[name] for name in names if name in match.attributes}
    own = gate_name(match.queue, match.region, values) if names else ""
    return gate_name(match.queue, match.region), own


def live_gates(stored: Mapping[str, str], now_ms: int) -> dict[str, Gate]:
    gates = {name: Gate.model_validate_json(record) for name, record in stored.items()}
    return {name: gate for name, gate in gates.items() if now_ms < gate.lapses}


def closed_gates(stored: Mapping[str, str], now_ms: int) -> dict[str, Gate]:
    return {name: gate for name, gate in live_gates(stored, now_ms).items() if gate.is_closed(now_ms)}
