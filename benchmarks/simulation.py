"""How long `matchmaker simulate` takes over an hour of five arrivals a second. It uses no server."""

from pathlib import Path

from benchmarks.harness import Figure, timed
from matchmaker.simulation.playback import play
from matchmaker.simulation.population import generate
from matchmaker.simulation.traffic import Demand
from matchmaker.simulation.variants import load_variants

EXAMPLES = Path(__file__).parent.parent / "examples"
# Long enough for a pool to fill and stay full, and scaled up to the hour.
MINUTES = 12


def hour_of(example: str) -> Figure:
    variants = load_variants([str(EXAMPLES / f"{example}.toml")])
    demand = Demand(rate=5, duration=MINUTES * 60)
    seconds = timed(lambda: play(variants[0], generate(demand, variants))) * 60 / MINUTES
    return Figure(
        f"Simulated hour at 5 tickets a second, from {MINUTES} minutes: {example}", seconds, "s", at_most=60
    )


def run(url: str) -> list[Figure]:
    return [hour_of(example) for example in ("browser-duel", "relaxing", "role-queue-5v5")]
