"""Runs a benchmark of today's tree on the product as it was at any commit."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import Figure

TODAY = Path(__file__).parents[1]

_CHILD = """
import dataclasses, json, pathlib, sys, matchmaker
from benchmarks.__main__ import measure
tree, name, output = sys.argv[1:]
assert pathlib.Path(matchmaker.__file__).parents[1].samefile(tree), "another matchmaker was imported"
pathlib.Path(output).write_text(json.dumps([dataclasses.asdict(figure) for figure in measure(name)]))
"""


@contextmanager
def tree_at(commit: str) -> Iterator[Path]:
    command = ["git", "-C", str(TODAY), "archive", commit, "matchmaker", "workers"]
    archive = subprocess.run(command, capture_output=True, check=False)
    if archive.returncode:
        raise LookupError(f"this clone has no commit {commit!r}")
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
        yield Path(folder)


def environment_of(tree: Path) -> dict[str, str]:
    """Under it, `python -P` imports the product from that tree, and the benchmarks from today's."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (tree, tree / "workers", TODAY)))}


def measure_on(tree: Path, name: str) -> list[Figure]:
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as output:
        command = [sys.executable, "-P", "-c", _CHILD, str(tree), name, output.name]
        subprocess.run(command, env=environment_of(tree), check=True)
        return [Figure(**fields) for fields in json.load(output)]
