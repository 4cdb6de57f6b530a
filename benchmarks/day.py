"""A duel queue through a simulated day: a target wait, against two windows.

    python -m benchmarks.day [following] [fixed] [wide]

It uses no server, and its figures do not depend on the machine.
"""

import sys
from statistics import fmean, quantiles

from matchmaker import Config
from matchmaker.simulation.playback import Fate, play
from matchmaker.simulation.population import generate
from matchmaker.simulation.traffic import Demand
from matchmaker.simulation.variants import Variant

DAY = Demand(rate=0.3, daily=0.7, start_hour=14, duration=86_400)
HOURS_PER_PART = 3
WINDOW = {0: 27, 9: 47, 18: 83, 25: 133}
QUEUES = {
    "following": {"target_wait": {"p90": 30}},
    "fixed": {"window": WINDOW},
    "wide": {"window": {second: 2 * width for second, width in WINDOW.items()}},
}


def figures(fates: list[Fate]) -> str:
    matched = [fate for fate in fates if fate.outcome == "matched"]
    wait = quantiles([fate.waited for fate in matched], n=10)[-1]
    spread = fmean(fate.spread or 0 for fate in matched)
    return f"p90 {wait:.1f} s, spread {spread:.0f}, unmatched {1 - len(matched) / len(fates):.1%}"


def show(name: str) -> None:
    variant = Variant(name, "duel", Config.model_validate({"queues": {"duel": QUEUES[name]}}))
    scales: list[tuple[float, float]] = []
    fates = play(variant, generate(DAY, [variant]), tick=2, scales=scales)
    print(f"{name}: {figures(fates)}; scales {[scale for _, scale in scales]}")
    for hour in range(0, 24, HOURS_PER_PART):
        part = [fate for fate in fates if hour <= fate.arrival.at / 3_600 < hour + HOURS_PER_PART]
        print(f"  from {(DAY.start_hour + hour) % 24:02.0f}:00  {figures(part)}")


if __name__ == "__main__":
    for chosen in sys.argv[1:] or QUEUES:
        show(chosen)
