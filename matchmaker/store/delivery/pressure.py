"""The closed gates, as the planner, `explain` and `status` meet them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pydantic_core import to_json

from matchmaker.lifecycle.backoff import pause_ms
from matchmaker.lifecycle.gates import WORKERS_GATE, Gate, live_gates, parse_gate_name
from matchmaker.matching.pool.entries import Candidate, Opening, Plan
from matchmaker.matching.rationing import Destination, Planner, Ration, rationed
from matchmaker.models.servers import Shortage
from matchmaker.rules.wording import listed
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import StoredTicket, canonical_json, id_in, in_queue, split_pool
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op, pairs

_FIRST_PROBE_PAUSE_MS = 1_000
_PROBES_BEFORE_ROTATING = 2
_FEWEST_OLDEST, _MOST_OLDEST = 400, 2_000


def shortages(gates: Mapping[str, Gate]) -> list[Shortage]:
    return [_shortage(name, gates[name]) for name in sorted(gates)]


def _shortage(name: str, gate: Gate) -> Shortage:
    since = (gate.closed_at or 0) / 1000
    if name == WORKERS_GATE:
        message = "waiting for game servers: matches are found faster than the workers can place them"
        return Shortage(cause="busy", since=since, message=message)
    queue, region, values = parse_gate_name(name)
    # Only the names, since a message is shown to those who may not see attributes.
    where = (f" in {region}" if region else "") + (f" for this {listed([*values])}" if values else "")
    message = f"waiting for game servers{where}: the fleet has been failing to start matches"
    return Shortage(
        cause="failing",
        queue=queue,
        region=region or None,
        attributes=values or {},
        since=since,
        message=message,
    )


def shortage_for(realm: Realm, queue: Queue, pool: str, ticket: Candidate) -> Op[Shortage | None]:
    """What holds this ticket back: the fleet, if it fails wherever the ticket would play, or the workers."""
    if (pressure := (yield from pressure_on(realm, queue, pool))) is None:
        return None
    wanted = pressure.ration.wanted_by(ticket)
    if all(to in pressure.closed for to in wanted):
        return _shortage(*pressure.closed[wanted[0]])
    return _shortage(WORKERS_GATE, pressure.workers) if pressure.workers else None


@dataclass
class Pressure:
    """The gates that bear on one pass over one of the queue's pools."""

    queue: Queue
    workers: Gate | None
    # With their names.
    closed: dict[Destination, tuple[str, Gate]]
    ration: Ration
    # Whether the pass has only the oldest of the pool's tickets.
    oldest_only: bool = False

    @property
    def fell_short(self) -> bool:
        """The oldest tickets did not use the room up, so the rest of the pool must be read after all."""
        return self.oldest_only and self.ration.made.total() < self.ration.total

    def oldest(self, realm: Realm, pool: str) -> Op[list[tuple[str, str]]]:
        """Ids and records of twice the tickets that there is room for; none if the whole pool is needed."""
        if self.workers is None:
            return []
        per_match = 2 * self.queue.config.match_size
        # With no room and no backfill to make, it is enough to see that somebody waits.
        fewest = _FEWEST_OLDEST if self.workers.room or self.queue.config.backfill else 1
        count = min(max(per_match * self.workers.room, fewest), _MOST_OLDEST)
        _, (members,) = yield from realm.read(("ZRANGE", f"arrivals:{self.queue.name}", 0, count))
        if len(members) <= count:
            return []
        ids = [id_in(member) for member in members[:count]]
        _, (records,) = yield from realm.read(("HMGET", "tickets", *ids))
        here = [(name, in_queue(record, self.queue.name)) for name, record in zip(ids, records) if record]
        stored = [(name, record, StoredTicket.parse(record)) for name, record in here]
        found = [(name, record) for name, record, t in stored if t.pool == pool and t.status == "waiting"]
        if found:
            self.oldest_only, self.ration.total = True, min(self.workers.room, max(count // per_match, 1))
        return found

    def plan(
        self, planner: Planner, tickets: Sequence[Candidate], openings: Sequence[Opening]
    ) -> Iterator[Plan | None]:
        return rationed(planner, self.ration, tickets, openings)

    def settle(self, realm: Realm, due_ms: int | None) -> Op[int | None]:
        """Charge the matches made, and bring the pool's next pass forward if any were held back."""
        ration, made = self.ration, self.ration.made.total()
        ration.total_held |= self.oldest_only
        uses = [
            {
                "gate": name,
                "made": ration.made[to],
                "held": to in ration.held,
                "pause_ms": pause_ms(_FIRST_PROBE_PAUSE_MS, gate.probes, f"{name} {gate.probe_at}"),
            }
            for to, (name, gate) in self.closed.items()
            if ration.made[to] or to in ration.held
        ]
        holding = [self.closed[to][1] for to in ration.held]
        if self.workers and (made or ration.total_held):
            proposed = made if self.queue.status == "proposed" else 0
            uses.append({"gate": WORKERS_GATE, "made": made, "proposed": proposed, "held": ration.total_held})
            holding += [self.workers] if ration.total_held else []
        if not uses:
            return due_ms
        now_ms, _ = yield from realm.run("spend", to_json(uses))
        # With jitter, the pools behind one gate take turns at coming first.
        times = [now_ms + pause_ms(gate.again_ms, min(gate.probes, 2), str(now_ms)) for gate in holding]
        if self.oldest_only and self.workers and 0 < made < self.workers.room:
            times.append(now_ms)
        return min(times if due_ms is None else [*times, due_ms], default=None)


def pressure_on(realm: Realm, queue: Queue, pool: str) -> Op[Pressure | None]:
    if queue.realm_config.delivery is None:
        return None
    now_ms, (stored,) = yield from realm.read(("HGETALL", "gates"))
    own = {
        name: text
        for name, text in pairs(stored).items()
        if name.startswith((f"{queue.name}\t", WORKERS_GATE))
    }
    gates = live_gates(own, now_ms)
    workers = gates.pop(WORKERS_GATE, None)
    pressure = Pressure(queue, workers, {}, Ration(queue.config, workers.room if workers else math.inf))
    for name, gate in gates.items():
        if to := _destination(queue, pool, name):
            pressure.ration.rooms[to] = gate.allows(now_ms) if gate.is_closed(now_ms) else math.inf
            if gate.is_closed(now_ms):
                pressure.closed[to] = name, gate
            if gate.probes >= _PROBES_BEFORE_ROTATING:
                pressure.ration.rotating.add(to)
    if not queue.config.overlap:
        # Then a pool has one destination in each region, and its own gate there is all that counts.
        for to in [to for to in pressure.ration.rooms if to.values is not None]:
            pressure.closed.pop(Destination(to.region, None), None)
    return pressure if workers or pressure.closed else None


def _destination(queue: Queue, pool: str, gate: str) -> Destination | None:
    """None for the gate of another pool."""
    config, (_, region, values) = queue.config, parse_gate_name(gate)
    if values is None:
        return Destination(region, None)
    if values.keys() != {*config.split_by, *config.overlap}:
        return None
    split_values = canonical_json({name: values[name] for name in config.split_by}) if config.split_by else ""
    if split_pool(queue.name, split_values) != pool:
        return None
    return Destination(region, tuple(values[name] for name in config.overlap))
