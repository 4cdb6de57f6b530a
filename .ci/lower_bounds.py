"""Prints requirements for the oldest versions that pyproject.toml allows, with every extra.

The `dev` extra's test tools have no bounds, and keep the versions of constraints.txt.
"""

import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
# The run needs none of these, and some would ask for newer versions of what it tests.
LEFT_OUT = {"import-linter", "mypy", "openapi-generator-cli", "ruff", "schemathesis"}

project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
tested = {
    line.partition("==")[0].lower(): line for line in (ROOT / "constraints.txt").read_text().splitlines()
}

for tool in extras.pop("dev"):
    if tool not in LEFT_OUT:
        print(tested.get(tool.lower(), tool))
for requirement in sorted({*project["dependencies"], *(one for extra in extras.values() for one in extra)}):
    if requirement.startswith(project["name"]):
        continue
    pinned, bounds = re.subn(">=", "==", requirement, count=1)
    if not bounds:
        sys.exit(f"pyproject.toml: give {requirement} a lower bound")
    print(pinned)
