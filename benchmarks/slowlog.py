"""How long scripts held the server up."""

import redis

from benchmarks.harness import Figure

# Logging every command would slow the yardstick, so quicker scripts are only counted.
_LOGGED_FROM_US = 1_000
_MOST_ENTRIES = 1_000_000


def watch_scripts(connection: redis.Redis) -> None:
    connection.config_set("slowlog-log-slower-than", _LOGGED_FROM_US)
    connection.config_set("slowlog-max-len", _MOST_ENTRIES)


def script_times(connection: redis.Redis) -> list[Figure]:
    stats = connection.info("commandstats")
    calls = sum(stats.get(f"cmdstat_{name}", {}).get("calls", 0) for name in ("eval", "evalsha"))
    # Only the fields that are needed: redis-py's own parser joins every argument.
    connection.set_response_callback(
        "SLOWLOG GET", lambda reply, **_: [(entry[2], entry[3][0]) for entry in reply]
    )
    logged = connection.slowlog_get(_MOST_ENTRIES)
    slow_ms = sorted(
        (us / 1000 for us, command in logged if command.upper().startswith(b"EVAL")), reverse=True
    )
    slow_ms += [_LOGGED_FROM_US / 1000] * (calls // 100 + 1)
    return [
        Figure("script time, p99 (1 means under 1)", slow_ms[calls // 100], "ms", at_most=10),
        Figure("script time, longest", slow_ms[0], "ms", at_most=25),
    ]
