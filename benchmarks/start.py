"""How long a new process takes to load the package, and to run a short command."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.harness import Figure, alternate, timed

_EXAMPLE = Path(__file__).parents[1] / "examples/ranked-5v5.toml"
_FLOOR = "import click, pydantic, redis; pydantic.create_model('Empty')"


def run(url: str) -> list[Figure]:
    programs = {
        "import matchmaker": ["-c", "import matchmaker"],
        "from matchmaker import Client": ["-c", "from matchmaker import Client"],
        "matchmaker status": ["-m", "matchmaker", "--redis", url, "status"],
        "only redis-py, pydantic and click": ["-c", _FLOOR],
    }
    with tempfile.TemporaryDirectory() as compiled:
        # An installed package has its modules compiled.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": compiled, "PYTHONDONTWRITEBYTECODE": ""}

        def python(arguments: list[str]) -> None:
            command = [sys.executable, "-P", *arguments]
            subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)

        python(["-m", "matchmaker", "--redis", url, "apply", str(_EXAMPLE)])
        taken = alternate(*[partial(timed, partial(python, one)) for one in programs.values()], rounds=3)
    return [Figure(name, 1000 * median(times), "ms") for name, times in zip(programs, taken)]
