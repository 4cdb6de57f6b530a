"""Other people's programs, and the files that we ship for them."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def program(*names):
    for path in filter(None, map(shutil.which, names)):
        return path
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no {names[0]} on PATH")


@contextmanager
def running(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def alerts():
    groups = yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"]
    return [rule for group in groups for rule in group["rules"]]
