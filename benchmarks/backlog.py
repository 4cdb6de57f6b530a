"""What an arrival costs in a team queue with a backlog, against the last release and a small pool."""

from benchmarks.harness import Figure, alternate
from benchmarks.versus.trees import RELEASE, TODAY, Rounds, both, started

SMALL, MEDIUM, LARGE = 1_000, 10_000, 100_000
LOAD = "arrivals.rounds"


def run(url: str) -> list[Figure]:
    then, now = both(url, LOAD, MEDIUM, 2, rounds=3)
    with (
        started(TODAY, LOAD, url, SMALL, 10, "small") as few,
        started(TODAY, LOAD, url, LARGE, 10, "large") as many,
    ):
        small, large = map(Rounds, alternate(few, many, rounds=15))
    at = f"an arrival at {MEDIUM:,} waiting"
    return [
        Figure(f"Redis CPU for {at}, {RELEASE} ÷ now", then.over(now, "redis_us"), at_least=7),
        Figure(f"Redis CPU for {at}", now.median("redis_us"), "µs"),
        Figure(f"bytes for {at}", now.median("bytes")),
        Figure(f"bytes for {at}, {RELEASE}", then.median("bytes")),
        Figure(
            f"from arrival to match, at {LARGE:,} waiting ÷ at {SMALL:,}",
            large.over(small, "to_match"),
            at_most=2,
        ),
        Figure(f"from arrival to match, at {LARGE:,} waiting", 1000 * large.median("to_match"), "ms"),
    ]
