"""The realm's state and statistics, in one snapshot."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import to_json

from matchmaker.lifecycle.gates import closed_gates
from matchmaker.models.fields import ID, checked
from matchmaker.models.realm import ConsumerStatus, Histogram, QueueStatus, Status, WorkerStatus
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.delivery.pressure import shortages
from matchmaker.store.history.access import backlog, is_behind
from matchmaker.store.monitoring import quality, vitals
from matchmaker.store.monitoring.rule_counts import rule_statuses
from matchmaker.store.realm import Realm, configured
from matchmaker.store.redis.requests import Op, pairs

# The buckets of include/matches.lua, in seconds and in points.
WAIT_BOUNDS = [0.1, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600]
SPREAD_BOUNDS = [0.0, 5, 10, 25, 50, 100, 200, 400, 800]
# A worker that has not checked in for this long is taken to be gone.
WORKER_SILENCE_MS = 15_000


@configured
def status(realm: Realm) -> Op[Status]:
    """Queues, workers, consumer groups and totals."""
    behind = yield from is_behind(realm)
    settings = realm.settings
    per_queue = [
        command
        for name in settings.queues
        for command in (("ZCARD", f"arrivals:{name}"), ("ZRANGE", f"arrivals:{name}", 0, 0, "WITHSCORES"))
    ]
    now_ms, replies = yield from realm.read(
        ("HGETALL", "stats"),
        ("HGETALL", "workers"),
        ("XINFO", "events", "GROUPS"),
        ("HGET", "meta", "ticked"),
        ("ZCARD", "match_deadlines"),
        ("ZCARD", "placements"),
        ("ZCOUNT", "placements", "-inf", "(0"),
        ("XLEN", "events"),
        ("HGETALL", "gates"),
        *per_queue,
        version=settings.version,
    )
    counted, workers, groups, ticked, live, placing, aborting, events, gates, *depths = replies
    counts = {name: int(value) for name, value in pairs(counted).items()}
    seen = {name: [int(time) for time in value.split("\t")] for name, value in sorted(pairs(workers).items())}
    history = yield from backlog(realm, counts)
    refused = yield from vitals.refusal(realm)
    return Status(
        redis=refused[0]
        if refused
        else "realm_lost"
        if realm.lost
        else "ok"
        if settings.version
        else "empty",
        history=history,
        behind_history=behind,
        realm=realm.name,
        lost=realm.lost,
        at=now_ms / 1000,
        queues=[
            _queue(queue, counts, waiting, max(now_ms - float(oldest[1]), 0) / 1000 if oldest else None)
            for queue, waiting, oldest in zip(settings.queues.values(), depths[::2], depths[1::2])
        ],
        workers=[
            WorkerStatus(name=name, started_at=started_ms / 1000, seen_at=seen_ms / 1000)
            for name, (started_ms, seen_ms) in seen.items()
            if abs(now_ms - seen_ms) <= WORKER_SILENCE_MS
        ],
        consumers=[
            ConsumerStatus(name=group["name"], pending=group["pending"], lag=_lag(group, events))
            for group in map(pairs, groups)
        ],
        last_tick_age=max(now_ms - int(ticked), 0) / 1000 if ticked else None,
        live_matches=live,
        placing=placing,
        aborting=aborting,
        events=events,
        events_dropped=counts.get("/events_dropped", 0),
        commits=counts.get("/commits", 0),
        commit_conflicts=counts.get("/conflicts", 0),
        refusals={name.split()[1]: count for name, count in counts.items() if name.startswith("/refused ")},
        waiting_for_game_servers=shortages(closed_gates(pairs(gates), now_ms)),
    )


def _lag(group: Mapping[str, Any], kept: int) -> int | None:
    """Redis 7.0 goes on counting events that were dropped unread, unless `trimming.lua` dropped them."""
    return None if group.get("lag") is None or group["lag"] > kept else int(group["lag"])


def _queue(queue: Queue, counts: Mapping[str, int], waiting: int, oldest_wait: float | None) -> QueueStatus:
    def count(what: str) -> int:
        return counts.get(f"{queue.name} {what}", 0)

    def histogram(what: str, bounds: list[float], unit: int = 1) -> Histogram:
        buckets = [count(f"{what} {number}") for number in range(1, len(bounds) + 2)]
        return Histogram(bounds=bounds, counts=buckets, sum=count(f"{what} sum") / unit)

    spreads, bot_spreads = histogram("spread", SPREAD_BOUNDS), histogram("bot_spread", SPREAD_BOUNDS)
    target = queue.config.target_wait
    return QueueStatus(
        name=queue.name,
        state=queue.state,
        waiting=waiting,
        # An older realm's parties are counted only once it has been migrated.
        waiting_players=waiting + max(count("companions"), 0),
        visiting=count("visiting"),
        visiting_players=count("visiting") + max(count("visiting companions"), 0),
        held=count("held"),
        oldest_wait=oldest_wait,
        human_matches=sum(spreads.counts),
        bot_matches=sum(bot_spreads.counts),
        private_matches=count("private"),
        cancelled=count("cancelled"),
        expired=count("expired"),
        requeued=count("requeued"),
        placement_failures=count("placement_failures"),
        waits=histogram("wait", WAIT_BOUNDS, 1000),
        bot_waits=histogram("bot_wait", WAIT_BOUNDS, 1000),
        spreads=spreads,
        quality=quality.histograms(count),
        rules=rule_statuses(queue.config, count),
        unfinished_searches=count("unfinished_searches"),
        target_p90=target and target.p90,
        window_scale=target and queue.scale,
    )


def check_in(realm: Realm, worker: str, *, alive: bool = True, places: bool = False) -> Op[None]:
    """Show a worker in `status`, or take it out. It must check in every few seconds.

    One that `places` matches has a game server.
    """
    options = {
        "worker": checked(ID, worker, "worker"),
        "alive": alive,
        "places": places,
        "forget_ms": WORKER_SILENCE_MS,
    }
    yield from realm.run("check_in", to_json(options))


def count_refusals(realm: Realm, by_code: Mapping[str, int]) -> Op[None]:
    """Add refusals that no script has counted: all but those of a submit that reached Redis."""
    yield from realm.run("check_in", to_json({"refusals": dict(by_code)}))
