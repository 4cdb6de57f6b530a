"""What a worker spends on a queue with a `target_wait`, beside the same queue with a window."""

import tomllib

from benchmarks.flows import steady
from benchmarks.harness import Figure
from benchmarks.steady import BACKLOG, RANKED
from matchmaker import Config

EXAMPLE = tomllib.loads(RANKED.read_text("utf-8"))
WINDOW = EXAMPLE["queues"]["ranked"]["window"]
TEAMS = {"queues": {"q": {"team_size": 4, "team_split": "fair", "window": WINDOW}}}
# The configuration, tickets a second, a backlog that nobody can use, and the target.
LOADS = {
    "ranked at 4 a second": (EXAMPLE, 4, BACKLOG, 20),
    "ranked at 20 a second": (EXAMPLE, 20, BACKLOG, 15),
    "the same with ten times the backlog": (EXAMPLE, 20, 10 * BACKLOG, 15),
    "ranked at 1,000 a second": (EXAMPLE, 1_000, BACKLOG, 5),
    "4v4 at 200 a second": (TEAMS, 200, 0, 5),
}
# Waits take this many targets to settle.
_TARGETS = 2


def aiming_at(config: dict, target: float) -> dict:
    """The window's last step stays as a hard limit."""
    keys = {"window": max(WINDOW.values()), "target_wait": {"p90": target}}
    return config | {"queues": {name: queue | keys for name, queue in config["queues"].items()}}


def run(url: str) -> list[Figure]:
    figures = []
    for name, (config, rate, backlog, p90) in LOADS.items():
        window, target = (
            steady(url, Config.model_validate(each), rate, backlog, _TARGETS * p90)
            for each in (config, aiming_at(config, p90))
        )
        figures += [
            Figure(f"{name}: CPU a ticket", target.cpu_us / 1000, "ms"),
            Figure(f"{name}: ÷ that with a window", target.cpu_us / window.cpu_us, at_most=2),
            Figure(f"{name}: matched", 100 * target.matched, "%"),
            Figure(f"{name}: matched with a window", 100 * window.matched, "%"),
        ]
    return figures
