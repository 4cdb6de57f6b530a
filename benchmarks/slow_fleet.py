"""Real worker processes whose game server takes a set time for each call."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from matchmaker import Client, Match

REFUSED_BUILD = "refused"

_SECONDS_VARIABLE = "BENCHMARK_CALL_SECONDS"
_START_WITHIN_SECONDS = 60


def start_match(match: Match) -> dict[str, str]:
    abort_match(match)
    if match.attributes.get("build") == REFUSED_BUILD:
        raise RuntimeError("no fleet has this build")
    return {"address": match.id}


def abort_match(match: Match) -> None:
    time.sleep(float(os.environ[_SECONDS_VARIABLE]))


@contextmanager
def workers(url: str, realm: str, call_seconds: float, concurrency: int, count: int = 1) -> Iterator[None]:
    command = [sys.executable, "-P", "-m", "matchmaker", "worker", "--game-server", __name__]
    settings = {
        "MATCHMAKER_REDIS_URL": url,
        "MATCHMAKER_REALM": realm,
        "MATCHMAKER_CONCURRENCY": str(concurrency),
        "MATCHMAKER_LOG_LEVEL": "error",
        _SECONDS_VARIABLE: str(call_seconds),
    }
    with ExitStack() as stack, Client(url, realm) as client:
        for _ in range(count):
            process = subprocess.Popen(command, env=os.environ | settings, cwd=Path(__file__).parents[1])
            stack.callback(process.wait)
            stack.callback(process.kill)
        give_up = time.monotonic() + _START_WITHIN_SECONDS
        while len(client.status().workers) < count:
            if time.monotonic() > give_up:
                raise RuntimeError("the workers did not start")
            time.sleep(0.1)
        yield
