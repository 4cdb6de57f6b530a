"""Runs a load in a process of its own, on the release's code or on today's."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from statistics import median

from benchmarks.harness import alternate, ratio
from tests.servers import Server

RELEASE = "ec1550b"
TODAY = Path(__file__).parents[2]

Measures = dict[str, float]


@contextmanager
def release_tree() -> Iterator[Path]:
    command = ["git", "-C", str(TODAY), "archive", RELEASE, "matchmaker", "workers"]
    archive = subprocess.run(command, capture_output=True, check=False)
    if archive.returncode:
        sys.exit(f"this benchmark needs commit {RELEASE}; run it in a git clone with its whole history")
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
        yield Path(folder)


@contextmanager
def started(tree: Path, load: str, *arguments: object) -> Iterator[Callable[[], Measures]]:
    """Gives a function that runs one more round. `load` is `module.generator`, which yields each round's."""
    path = os.pathsep.join(map(str, (tree, tree / "workers", TODAY)))
    command = [sys.executable, "-P", "-m", f"{__package__}.trees", str(tree), load, json.dumps(arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": path}, **pipes) as child:

        def one_round() -> Measures:
            print(file=child.stdin, flush=True)
            if not (line := child.stdout.readline()):
                raise RuntimeError(f"{load} failed on {tree}")
            return json.loads(line)

        yield one_round


class Rounds:
    def __init__(self, taken: list[Measures]) -> None:
        self._taken = taken

    def values(self, name: str) -> list[float]:
        return [measures[name] for measures in self._taken]

    def median(self, name: str) -> float:
        return median(self.values(name))

    def over(self, other: "Rounds", name: str) -> float:
        return ratio(self.values(name), other.values(name))


def both(
    url: str, load: str, *arguments: object, rounds: int, today: Sequence[object] = ()
) -> tuple[Rounds, Rounds]:
    """The release's rounds, on a server of its own, and today's, on `url` and with more arguments."""
    with ExitStack() as stack:
        release, server = stack.enter_context(release_tree()), stack.enter_context(Server())
        then, now = alternate(
            stack.enter_context(started(release, load, server.url, *arguments)),
            stack.enter_context(started(TODAY, load, url, *arguments, *today)),
            rounds=rounds,
        )
    return Rounds(then), Rounds(now)


def _serve(tree: str, load: str, arguments: str) -> None:
    if not import_module("matchmaker").__file__.startswith(os.path.join(tree, "matchmaker")):
        raise RuntimeError(f"another matchmaker was imported in place of the one in {tree}")
    module, name = load.split(".")
    rounds = getattr(import_module(f"{__package__}.{module}"), name)(*json.loads(arguments))
    try:
        for _ in sys.stdin:
            print(json.dumps(next(rounds)), flush=True)
    finally:
        rounds.close()


if __name__ == "__main__":
    _serve(*sys.argv[1:])
