"""5v5 from a mixed backlog with every fairness key and rule on, against the last release without them."""

from benchmarks.harness import Figure
from benchmarks.versus.trees import RELEASE, both

WAITING = 10_000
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
        plain, fair = both(url, "drains.rounds", pool, WAITING, rounds=_ROUNDS, today=[ALL_ON])
        name = f"{pool}, all on"
        figures += [
            Figure(f"{name}: rate ÷ {RELEASE}'s plain rate", plain.over(fair, "seconds"), at_least=target),
            Figure(f"{name}: the same by CPU time", plain.over(fair, "cpu")),
            Figure(f"{name}: tickets", WAITING / fair.median("seconds"), "/s"),
            Figure(f"{name}: matched", 100 * fair.median("matched"), "%"),
        ]
    return figures
