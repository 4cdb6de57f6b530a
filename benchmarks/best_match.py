"""Matches under a `target_wait`, beside those under the fixed window that gives the same waits.

They are simulated, so the figures do not depend on the machine.
"""

from statistics import fmean, quantiles

from benchmarks.harness import Figure
from matchmaker import Config
from matchmaker.simulation.playback import Fate, play
from matchmaker.simulation.population import generate
from matchmaker.simulation.traffic import Demand, Traffic
from matchmaker.simulation.variants import Variant

ROLES = {"team_size": 5, "roles": {"tank": 1, "healer": 1, "damage": 3}, "max_rtt": {0: 80, 120: 150}}
# The queue, its target, and its traffic.
SHAPES = {
    "duels": ({}, 30, {"rate": 0.3}),
    "2v2": ({"team_size": 2}, 45, {"rate": 0.5}),
    "4v4": ({"team_size": 4}, 90, {"rate": 0.4}),
    "5v5 with roles and regions": (ROLES, 60, {"rate": 2, "flexible": 0.5}),
    "12v12": ({"team_size": 12}, 60, {"rate": 2}),
}
SEEDS = range(901, 905)
_TICKETS, _TRIES = 3_000, 8


def _variant(queue: dict) -> Variant:
    return Variant("q", "q", Config(queues={"q": queue}))


def _figures(fates: list[Fate]) -> dict[str, float]:
    matched = [fate for fate in fates if fate.outcome == "matched"]
    waits = quantiles([fate.waited for fate in matched], n=100)
    return {
        "mean wait": fmean(fate.waited for fate in matched),
        "p90": waits[89],
        "p99": waits[98],
        "spread": fmean(fate.spread for fate in matched),
        "imbalance, %": 100 * fmean(fate.imbalance for fate in matched),
        "unmatched, %": 100 * (1 - len(matched) / len(fates)),
    }


def _mean(queue: dict, traffics: list[Traffic]) -> dict[str, float]:
    runs = [_figures(play(_variant(queue), traffic, tick=1)) for traffic in traffics]
    return {name: fmean(one[name] for one in runs) for name in runs[0]}


def _with_window(queue: dict, traffics: list[Traffic], p90: float) -> dict[str, float]:
    """The narrowest that is as quick."""
    narrow, wide = 20.0, 1_000.0
    for _ in range(_TRIES):
        window = (narrow * wide) ** 0.5
        slow = _mean(queue | {"window": round(window)}, traffics)["p90"] > p90
        narrow, wide = (window, wide) if slow else (narrow, window)
    return _mean(queue | {"window": round(wide)}, traffics)


def run(url: str) -> list[Figure]:
    figures = []
    for name, (queue, target, demand) in SHAPES.items():
        demands = [Demand(seed, _TICKETS / demand["rate"], patience=10**9, **demand) for seed in SEEDS]
        traffics = [generate(each, [_variant(queue)]) for each in demands]
        chosen = _mean(queue | {"target_wait": {"p90": target}}, traffics)
        windowed = _with_window(queue, traffics, chosen["p90"])
        figures.append(Figure(f"{name}: p90 ÷ the target", chosen["p90"] / target, at_least=0.9, at_most=1.1))
        for what in chosen:
            figures += [
                Figure(f"{name}: {what}", chosen[what]),
                Figure(f"{name}: {what}, with a window", windowed[what]),
            ]
    return figures
