"""A short program loads only what it uses. `python -m benchmarks start` has the times."""

import subprocess
import sys

from matchmaker import Client


def loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_importing_the_package_loads_no_library():
    assert not {"redis", "pydantic"} & loaded_by("-c", "import matchmaker")


def test_status_loads_neither_the_planner_nor_other_calls(redis_url):
    with Client(redis_url) as client:
        client.apply({"queues": {"q": {"team_size": 5}}})
    loaded = loaded_by("-m", "matchmaker", "--redis", redis_url, "status")
    assert "matchmaker.store.realm" in loaded
    unneeded = (
        "matchmaker.matching.search",
        "matchmaker.store.tickets",
        "matchmaker.config.key_rules",
        "chardet",
    )
    assert sorted(name for name in loaded if name.startswith(unneeded)) == []
