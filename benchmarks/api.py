"""The API's CPU time for a submit and for a ticket's GET, today and in the last release."""

from benchmarks.harness import Figure
from benchmarks.versus.trees import RELEASE, both

TARGETS = {"submit": 2, "get_ticket": 4}
# By the number of callers, the requests of each kind in a round.
LOADS = {64: 1_920, 1: 400}


def run(url: str) -> list[Figure]:
    figures = []
    for callers, requests in LOADS.items():
        then, now = both(url, "requests.api_rounds", callers, requests, rounds=5)
        for route, target in TARGETS.items():
            name = f"API CPU for {route}, {callers} at once"
            figures += [
                Figure(
                    f"{name}, {RELEASE} ÷ now",
                    then.over(now, route),
                    at_least=target if callers > 1 else None,
                ),
                Figure(name, now.median(route), "µs"),
            ]
    return figures
