"""Redis's memory for a waiting ticket and for a finished duel, with the events and after they are trimmed."""

from benchmarks.harness import Figure
from benchmarks.versus.trees import RELEASE, both

_FIGURES = {
    "waiting": ("a waiting ticket, its event included", 800),
    "duel": ("a finished duel, its three events included", 1_400),
    "records": ("a finished duel, once its events are trimmed", 1_400),
}


def run(url: str) -> list[Figure]:
    then, now = both(url, "footprints.rounds", rounds=1)
    figures = []
    for name, (what, target) in _FIGURES.items():
        figures += [
            Figure(f"Redis memory for {what}", now.median(name), "bytes", at_most=target),
            Figure(f"the same ÷ {RELEASE}'s", round(now.over(then, name), 2), at_most=1),
        ]
    return figures
