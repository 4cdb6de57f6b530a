"""What a player's whole life costs Redis, today and in the last release."""

from benchmarks.harness import Figure
from benchmarks.versus.game import SEATS
from benchmarks.versus.trees import RELEASE, both

PLAYERS = 2_500
ROUNDS = 3
_MEASURES = {"redis_us": ("Redis CPU", "µs"), "commands": ("commands", ""), "bytes": ("bytes", "")}


def run(url: str, over_http: bool = False) -> list[Figure]:
    figures = []
    for queue in SEATS:
        then, now = both(url, "lives.rounds", queue, PLAYERS, over_http, queue, rounds=ROUNDS)
        figures += [
            Figure(f"{queue}: Redis CPU, {RELEASE} ÷ now", then.over(now, "redis_us"), at_least=2),
            Figure(f"{queue}: players that one Redis core serves", 1e6 / now.median("redis_us"), "/s"),
            Figure(f"{queue}: round trips a player", now.median("trips"), at_most=1),
            Figure(f"{queue}: round trips a player, {RELEASE}", then.median("trips")),
        ]
        for name, (label, unit) in _MEASURES.items():
            figures += [
                Figure(f"{queue}: {label} a player", now.median(name), unit),
                Figure(f"{queue}: {label} a player, {RELEASE}", then.median(name), unit),
            ]
    return figures
