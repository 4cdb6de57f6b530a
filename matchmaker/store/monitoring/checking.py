"""Audits a realm's invariants and its server's settings."""

from typing import Any

from matchmaker.config.durations import ms
from matchmaker.errors import Unavailable
from matchmaker.models.realm import Audit
from matchmaker.store.ladders.upkeep import audit_ladders
from matchmaker.store.lobbies.upkeep import audit_lobbies
from matchmaker.store.monitoring.status import status
from matchmaker.store.realm import BehindHistory, Realm
from matchmaker.store.redis.requests import Call, Op, text

_ROWS_PER_SCRIPT = 150
_MOST_VIOLATIONS = 1_000
_OLDEST_SERVER = 7
_MEMORY_WARNING_SHARE = 0.9


def check(realm: Realm) -> Op[Audit]:
    """Audit every record against the others, and the server's settings. Safe under traffic."""
    config = (yield from realm.refresh()).config
    audit = yield from check_server(realm)
    _, (split_pools,) = yield from realm.read(("SMEMBERS", "pools"))
    names = ["tickets", "matches", "players", "gates", *[f"board:{name}" for name in config.ratings]]
    names += [f"pool:{name}" for name in (*config.queues, *split_pools)]
    names += [f"arrivals:{name}" for name in config.queues]
    for name in names:
        cursor, rows = "", 0
        board = config.ratings.get(name.removeprefix("board:"))
        listing = (str(board.placement_games), str(ms(board.inactive_after or 0) or "")) if board else ()
        while cursor != "0" and len(audit.violations) < _MOST_VIOLATIONS:
            _, (cursor, count, problems) = yield from realm.run(
                "check", name, cursor or "0", str(_ROWS_PER_SCRIPT), *listing, keys=[name]
            )
            rows += count
            audit.violations += problems
        if name in ("tickets", "matches"):
            setattr(audit, name, rows)
    audit.violations += yield from audit_ladders(realm, _MOST_VIOLATIONS - len(audit.violations))
    audit.violations += yield from audit_lobbies(realm, _MOST_VIOLATIONS - len(audit.violations))

    now = yield from status(realm)
    if now.behind_history:
        # Whatever else is amiss may be a part of that.
        audit.violations.insert(0, str(BehindHistory()))
    elif not (config.queues or config.ladders):
        audit.warnings.append(f"realm {realm.name!r} has no queue; apply a configuration")
    elif not now.workers:
        audit.warnings.append(
            "no worker is running, so windows do not widen and nothing is delivered or purged"
        )
    if now.history and now.history.starting and not now.behind_history:
        audit.warnings.append(
            "the history's starting record is unfinished, so it cannot yet restore every rating"
        )
    if now.history and now.history.overdue:
        audit.warnings.append(
            f"{now.history.overdue:,} matches are past retention, and wait for the history;"
            " is the database up, and does a worker have its URL?"
        )
    if now.history and now.history.dropped:
        audit.warnings.append(
            f"{now.history.dropped:,} matches were dropped at max_unarchived before the history had them"
        )
    if now.events_dropped:
        audit.warnings.append(
            f"{now.events_dropped:,} events were dropped before every group had them, at max_events or"
            " because they named an erased player"
        )
    return audit


def check_server(realm: Realm) -> Op[Audit]:
    """The settings under which Redis can lose the realm's data."""
    audit = Audit()
    try:
        info = text((yield Call(lambda redis: _info(redis, realm.prefix))))
    except Unavailable as error:
        if "unknown command" not in str(error) and "permission" not in str(error):
            raise
        audit.warnings.append("the server does not answer INFO, so its settings were not checked")
        return audit
    if int(str(info.get("redis_version", _OLDEST_SERVER)).partition(".")[0]) < _OLDEST_SERVER:
        audit.violations.append(f"Redis {info['redis_version']} is too old; use {_OLDEST_SERVER}.0 or later")
    policy = info.get("maxmemory_policy", "noeviction")
    if policy.startswith("volatile-"):
        # These evict only keys that have a time to live.
        audit.warnings.append(
            f"maxmemory-policy is {policy}, which spares the realm's data but can drop the dashboard's"
            " history and RQ's jobs; noeviction drops nothing"
        )
    elif policy != "noeviction":
        audit.violations.append(f"maxmemory-policy is {policy}, which can drop tickets; set it to noeviction")
    if "err" in (info.get("rdb_last_bgsave_status"), info.get("aof_last_write_status")):
        audit.warnings.append(
            "Redis's last save failed, after which it may refuse all writes; check its disk"
        )
    if not info.get("aof_enabled", 1):
        audit.warnings.append("appendonly is off, so a restart loses everything since the last snapshot")
    if info.get("maxmemory") and info["used_memory"] > _MEMORY_WARNING_SHARE * info["maxmemory"]:
        audit.warnings.append("Redis is close to maxmemory, at which it refuses new tickets")
    return audit


def _info(redis: Any, prefix: str) -> Any:
    if hasattr(redis, "get_node_from_key"):
        return redis.info(target_nodes=redis.get_node_from_key(prefix))
    return redis.info()
