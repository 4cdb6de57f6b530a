"""5v5 from a mixed backlog with every fairness key and rule on, beside the same without them."""

from contextlib import closing

from benchmarks.harness import Figure, Rounds, alternate
from benchmarks.planning import WAITING, rounds

_ROUNDS = 5
ALL_ON = {
    "team_split": "fair",
    "sides": "alternate",
    "region_by": "mean",
    "widen_by": "mean",
    "party_bonus": {2: 15, 3: 30, 5: 80},
    "max_party_spread": 600,
    "rules": {"stacks": {"kind": "parties", "max": 1}, "new_opponents": {"kind": "rematch", "within": 600}},
}


def run(url: str) -> list[Figure]:
    figures = []
    for pool, target in (("mixed", 0.5), ("flexible", None)):
        with closing(rounds(url, pool, WAITING)) as off, closing(rounds(url, pool, WAITING, ALL_ON)) as on:
            plain, fair = map(Rounds, alternate(off.__next__, on.__next__, rounds=_ROUNDS))
        name = f"{pool}, all on"
        figures += [
            Figure(f"{name}: rate ÷ the plain rate", plain.over(fair, "seconds"), at_least=target),
            Figure(f"{name}: the same by CPU time", plain.over(fair, "cpu")),
            Figure(f"{name}: tickets", WAITING / fair.median("seconds"), "/s"),
            Figure(f"{name}: matched", 100 * fair.median("matched"), "%"),
        ]
    return figures
