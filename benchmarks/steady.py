"""What a worker spends on ranked 5v5 with every fairness setting on, while tanks are short."""

from pathlib import Path

from benchmarks.flows import steady
from benchmarks.harness import Figure
from matchmaker import Config

RANKED = Path(__file__).parents[1] / "examples" / "ranked-5v5.toml"
BACKLOG = 300
_SECONDS = 10


def run(url: str) -> list[Figure]:
    config = Config.load(RANKED)
    usual, tenfold = (steady(url, config, 20, backlog, _SECONDS) for backlog in (BACKLOG, 10 * BACKLOG))
    rush = steady(url, config, 1_000, BACKLOG, _SECONDS)
    return [
        Figure(f"CPU a ticket at 20 a second, {BACKLOG} waiting", usual.cpu_us / 1000, "ms", at_most=3),
        Figure(f"CPU a ticket at 20 a second, {10 * BACKLOG:,} waiting", tenfold.cpu_us / 1000, "ms"),
        Figure("the second ÷ the first", tenfold.cpu_us / usual.cpu_us, at_most=1.5),
        Figure("at 20 a second: matched", 100 * usual.matched, "%"),
        Figure("at 1,000 a second: the share of a core", rush.cpu_us / 10, "%", at_most=100),
        Figure("at 1,000 a second: matched", 100 * rush.matched, "%"),
        Figure("at 1,000 a second: from the last arrival to the match", 1000 * rush.delay, "ms", at_most=250),
    ]
