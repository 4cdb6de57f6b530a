"""The closed gates, as the planner, `explain` and `status` meet them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pydantic_core import to_json

from matchmaker.lifecycle.backoff import pause_ms
from matchmaker.lifecycle.gates import WORKERS_GATE, Gate, closed_gates, gate_name
from matchmaker.matching.pool.entries import Candidate, Opening, Plan
from matchmaker.matching.rationing import Planner, Ration, home, rationed
from matchmaker.models.servers import Shortage
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import StoredTicket, id_in, in_queue
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op, pairs

_FIRST_PROBE_PAUSE_MS = 1_000
_PROBES_BEFORE_ROTATING = 2
_FEWEST_OLDEST, _MOST_OLDEST = 400, 2_000


def read_gates(realm: Realm) -> Op[tuple[int, dict[str, Gate]]]:
    now_ms, (stored,) = yield from realm.read(("HGETALL", "gates"))
    return now_ms, closed_gates(pairs(stored), now_ms)


def shortages(gates: Mapping[str, Gate]) -> list[Shortage]:
    return [_shortage(name, gates[name]) for name in sorted(gates)]


def _shortage(name: str, gate: Gate) -> Shortage:
    since = (gate.closed_at or 0) / 1000
    if name == WORKERS_GATE:
        message = "waiting for game servers: matches are found faster than the workers can place them"
        return Shortage(cause="busy", since=since, message=message)
    queue, _, region = name.partition("\t")
    where = f" in {region}" if region else ""
    message = f"waiting for game servers{where}: the fleet has been failing to start matches"
    return Shortage(cause="failing", queue=queue, region=region or None, since=since, message=message)


def shortage_for(realm: Realm, queue: Queue, ticket: Candidate) -> Op[Shortage | None]:
    """What holds this ticket back: its own region's fleet before the workers."""
    if queue.realm_config.delivery is None:
        return None
    _, gates = yield from read_gates(realm)
    names = [name for name in (gate_name(queue.name, home(ticket)), WORKERS_GATE) if name in gates]
    return _shortage(names[0], gates[names[0]]) if names else None


@dataclass
class Pressure:
    """The gates that bear on one pass over one of the queue's pools."""

    queue: Queue
    workers: Gate | None
    regions: dict[str, Gate]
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
        config = self.queue.config
        # Without a ping limit, nothing says that another region is good enough.
        may_travel = config.max_rtt is not None
        return rationed(planner, self.ration, tickets, openings, config.match_size, may_travel)

    def settle(self, realm: Realm, due_ms: int | None) -> Op[int | None]:
        """Charge the matches made, and bring the pool's next pass forward if any were held back."""
        ration, made = self.ration, self.ration.made.total()
        ration.total_held |= self.oldest_only
        uses = [
            {
                "gate": gate_name(self.queue.name, region),
                "made": ration.made[region],
                "held": region in ration.held,
                "pause_ms": pause_ms(_FIRST_PROBE_PAUSE_MS, gate.probes, f"{region} {gate.probe_at}"),
            }
            for region, gate in self.regions.items()
            if ration.made[region] or region in ration.held
        ]
        holding = [self.regions[region] for region in ration.held]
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


def pressure_on(realm: Realm, queue: Queue) -> Op[Pressure | None]:
    if queue.realm_config.delivery is None:
        return None
    now_ms, gates = yield from read_gates(realm)
    prefix, workers = gate_name(queue.name, None), gates.get(WORKERS_GATE)
    regions = {name.removeprefix(prefix): gate for name, gate in gates.items() if name.startswith(prefix)}
    if not (workers or regions):
        return None
    ration = Ration(
        regions={region: gate.allows(now_ms) for region, gate in regions.items()},
        rotating={region for region, gate in regions.items() if gate.probes >= _PROBES_BEFORE_ROTATING},
    )
    if workers:
        ration.total = workers.room
    return Pressure(queue, workers, regions, ration)
