"""What a worker spends on a queue with a `target_wait`, beside the same queue with a window."""

from benchmarks.flows import steady
from benchmarks.harness import Figure
from matchmaker import Config

ROLES = {"team_size": 5, "roles": {"tank": 1, "healer": 1, "damage": 3}, "max_rtt": {0: 80, 120: 150}}
TEAMS = {"team_size": 4, "team_split": "fair"}
WINDOW = {"window": {0: 150, 30: 300, 90: 600}}
TARGET = {"target_wait": {"p90": 6}}
# The queue, tickets a second, and a backlog that nobody can use.
LOADS = {
    "5v5 with roles at 2 a second": (ROLES, 2, 0),
    "5v5 with roles at 20 a second": (ROLES, 20, 300),
    "the same with ten times the backlog": (ROLES, 20, 3_000),
    "5v5 with roles at 200 a second": (ROLES, 200, 300),
    "4v4 at 200 a second": (TEAMS, 200, 0),
}
# Long enough for waits of that length to settle.
_SECONDS = 10


def run(url: str) -> list[Figure]:
    figures = []
    for name, (queue, rate, backlog) in LOADS.items():
        window, target = (
            steady(url, Config(queues={"q": queue | keys}), rate, backlog, _SECONDS)
            for keys in (WINDOW, TARGET)
        )
        figures += [
            Figure(f"{name}: CPU a ticket", target.cpu_us / 1000, "ms"),
            Figure(f"{name}: ÷ that with a window", target.cpu_us / window.cpu_us, at_most=2),
            Figure(f"{name}: matched", 100 * target.matched, "%"),
            Figure(f"{name}: matched with a window", 100 * window.matched, "%"),
        ]
    return figures
