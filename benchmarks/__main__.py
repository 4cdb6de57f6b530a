"""Runs each benchmark on a real server of its own, and prints its figures beside their targets."""

import sys
from importlib import import_module

import redis

from benchmarks.harness import Figure
from benchmarks.slowlog import script_times, watch_scripts
from tests.servers import Server

BENCHMARKS = [
    "life",
    "life_http",
    "realms",
    "backlog",
    "api",
    "lone",
    "joins",
    "teams",
    "planning",
    "fairness",
    "rules",
    "hidden",
    "scale",
    "memory",
    "results",
    "season",
    "http",
    "simulation",
    "delivery",
    "overload",
    "latency",
    "ladder",
    "history",
]


def show(figure: Figure) -> None:
    target = (
        f">= {figure.at_least:g}" if figure.at_least else f"<= {figure.at_most:g}" if figure.at_most else ""
    )
    value = f"{figure.value:,.0f}" if figure.value >= 1000 else f"{figure.value:.3g}"
    print(
        f"  {figure.name:<70}{value:>10} {figure.unit:<6}{target:<10}{'MISSED' if figure.missed else ''}",
        flush=True,
    )


def main(names: list[str]) -> None:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"there is no benchmark {min(unknown)!r}; choose from {', '.join(BENCHMARKS)}")
    for name in names or BENCHMARKS:
        print(name, flush=True)
        with Server() as server, redis.Redis.from_url(server.url) as connection:
            watch_scripts(connection)
            for figure in [*import_module(f"benchmarks.{name}").run(server.url), *script_times(connection)]:
                show(figure)


if __name__ == "__main__":
    main(sys.argv[1:])
