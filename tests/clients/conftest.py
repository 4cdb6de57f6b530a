import os
import subprocess

import pytest

from tests.monitoring.programs import ROOT, program


@pytest.fixture(scope="session")
def npm():
    """Runs npm in a folder, and returns what it printed."""
    path = program("npm")
    if not (ROOT / "examples/playable-duel/node_modules").exists():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("`make test` installs the packages")

    def run(folder, *arguments):
        done = subprocess.run([path, "--silent", *arguments], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
