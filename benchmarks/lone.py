"""How long a caller waits who has nobody to share a trip with, today and in the last release."""

from benchmarks.harness import Figure
from benchmarks.versus.trees import RELEASE, both

CALLS = ("submit", "heartbeat", "get_ticket", "accept", "get_match", "report")
DUELS = 60


def run(url: str) -> list[Figure]:
    figures = []
    for client, asynchronous in (("Client", False), ("AsyncClient", True)):
        then, now = both(url, "requests.lone_rounds", DUELS, asynchronous, rounds=15)
        figures += [
            Figure(
                f"{client}.{call} ({now.median(call):.0f} µs) ÷ {RELEASE}'s",
                now.over(then, call),
                at_most=1.1,
            )
            for call in CALLS
        ]
    return figures
