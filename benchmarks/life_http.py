"""The whole life again, with each call a request to one API process."""

from benchmarks import life
from benchmarks.harness import Figure


def run(url: str) -> list[Figure]:
    return life.run(url, over_http=True)
