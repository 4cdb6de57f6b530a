"""Backlogs in queues that the last release had too, which may lose no more than a tenth of their rate."""

from benchmarks.harness import Figure
from benchmarks.versus.trees import RELEASE, both

WAITING = 10_000
_ROUNDS = 7


def run(url: str) -> list[Figure]:
    figures = []
    for pool in ("duels", "solos", "mixed"):
        then, now = both(url, "drains.rounds", pool, WAITING, rounds=_ROUNDS)
        figures += [
            Figure(f"{pool}: rate ÷ {RELEASE}'s", then.over(now, "seconds"), at_least=0.9),
            Figure(f"{pool}: the same by CPU time", then.over(now, "cpu")),
        ]
    return figures
