"""How long `matchmaker simulate` takes over an hour of five arrivals a second. It uses no server."""

import subprocess
import sys
from pathlib import Path

from benchmarks.harness import Figure, timed

EXAMPLES = Path(__file__).parent.parent / "examples"


def hour_of(example: str) -> Figure:
    command = [
        sys.executable,
        "-m",
        "matchmaker",
        "simulate",
        str(EXAMPLES / f"{example}.toml"),
        "--rate",
        "5",
    ]
    seconds = timed(lambda: subprocess.run(command, check=True, capture_output=True))
    return Figure(f"a simulated hour at 5 tickets a second: {example}", seconds, "s", at_most=60)


def run(url: str) -> list[Figure]:
    return [hour_of(example) for example in ("browser-duel", "relaxing", "role-queue-5v5")]
