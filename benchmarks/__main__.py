"""Runs each benchmark on a real server of its own, and prints its figures.

A benchmark is a module of this package with a function `run(url)` that returns figures.
"""

import argparse
from importlib import import_module
from pathlib import Path
from statistics import median

import redis

from benchmarks.harness import Figure, shown
from benchmarks.slowlog import script_times, watch_scripts
from benchmarks.versus import TODAY, measure_on, tree_at
from tests.servers import Server

BENCHMARKS = sorted(
    path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef run(url" in path.read_text("utf-8")
)
_ONLY_BY_NAME = {"soak"}


def measure(name: str) -> list[Figure]:
    with Server() as server, redis.Redis.from_url(server.url) as connection:
        watch_scripts(connection)
        return [*import_module(f"benchmarks.{name}").run(server.url), *script_times(connection)]


def compare(name: str, commit: str, rounds: int) -> None:
    """The two take turns, since a machine's speed drifts. A ratio is the median of the rounds' own."""
    with tree_at(commit) as tree:
        taken = [zip(measure_on(TODAY, name), measure_on(tree, name), strict=True) for _ in range(rounds)]
    print(f"{'now':>82}{commit:>27}{'now ÷ then':>12}")
    for pairs in zip(*taken):
        now, then = (median(figure.value for figure in side) for side in zip(*pairs))
        ratios = [ours.value / theirs.value for ours, theirs in pairs if theirs.value]
        figure = Figure(pairs[0][0].name, now, pairs[0][0].unit)
        print(f"{figure}{shown(then):>10}{shown(median(ratios)) if ratios else '':>12}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--against", metavar="COMMIT", help="also run each on that commit's code")
    parser.add_argument("--rounds", type=int, default=1, help="how often each side runs, with --against")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {min(unknown)!r}; choose from {', '.join(BENCHMARKS)}")
    for name in options.names or [name for name in BENCHMARKS if name not in _ONLY_BY_NAME]:
        print(name, flush=True)
        if options.against:
            compare(name, options.against, options.rounds)
        else:
            print(*measure(name), sep="\n", flush=True)


if __name__ == "__main__":
    main()
