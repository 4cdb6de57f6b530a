"""What some work costs Redis, and another process."""

import time
from pathlib import Path

import redis

# All that the product sends outside its scripts.
_TRIPS = ("evalsha", "eval", "xread", "xreadgroup", "xack")


def redis_totals(connection: redis.Redis) -> dict[str, float]:
    """`commands` include those inside scripts, and `bytes` go both ways."""
    info = connection.info("cpu", "stats", "commandstats")
    return {
        "seconds": time.perf_counter(),
        "redis_us": 1e6 * (info["used_cpu_sys"] + info["used_cpu_user"]),
        "trips": sum(info.get(f"cmdstat_{name}", {}).get("calls", 0) for name in _TRIPS),
        "commands": info["total_commands_processed"],
        "bytes": info["total_net_input_bytes"] + info["total_net_output_bytes"],
    }


def since(before: dict[str, float], connection: redis.Redis, per: int) -> dict[str, float]:
    return {name: (total - before[name]) / per for name, total in redis_totals(connection).items()}


def cpu_us(pid: int) -> float:
    """Of all the process's threads. Only Linux tells it this finely."""
    return (
        sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1000
    )
