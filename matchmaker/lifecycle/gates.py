"""Back-pressure. While a gate is closed, new matches are rationed and the players wait as tickets.

Each queue has a gate for each region, which the fleet's failures close. The workers have one for the whole
realm, which closes when starts queue up for a free call. The scripts in store/delivery/ keep them.
"""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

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

    def allows(self, now_ms: int) -> int:
        if now_ms < self.quiet_until:
            return 0
        return self.room or int(self.probe_at is not None and self.probe_at <= now_ms)


def gate_name(queue: str, region: str | None) -> str:
    return f"{queue}\t{region or ''}"


def closed_gates(stored: Mapping[str, str], now_ms: int) -> dict[str, Gate]:
    gates = {name: Gate.model_validate_json(record) for name, record in stored.items()}
    return {
        name: gate
        for name, gate in gates.items()
        if gate.closed_at is not None and gate.closed_at <= now_ms < gate.lapses
    }
