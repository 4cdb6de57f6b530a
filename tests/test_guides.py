"""The tutorial and the recipes work as they are written."""

import json
import os
import re
import shlex
import subprocess
import sys
import threading
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest

from matchmaker import Client

DOCS = Path(__file__).parents[1] / "docs"
INTRODUCTION, *RECIPES = (DOCS / "recipes.md").read_text(encoding="utf-8").split("\n## ")


def blocks(text):
    return re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL)


def test_the_tutorial_leads_to_a_rated_match(needs_server, tmp_path):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    place = {"cwd": tmp_path, "env": environment, "text": True, "stdout": subprocess.PIPE}
    printed, promised = "", None
    with ExitStack() as running:
        for language, code in blocks((DOCS / "tutorial.md").read_text(encoding="utf-8")):
            if language == "python":
                (tmp_path / code.split()[1]).write_text(code)
            elif language == "sh":
                printed = subprocess.run(["bash", "-ec", code], check=True, **place).stdout
            elif code.startswith("$ matchmaker up"):
                command = [*shlex.split(code)[1:], "--json", "--port", "0", "--redis-port", "0"]
                up = running.enter_context(subprocess.Popen(command, **place))
                running.callback(up.terminate)
                environment["MATCHMAKER_REDIS_URL"] = json.loads(up.stdout.readline())["redis"]
            elif language == "text":
                promised = code
    assert set(promised.splitlines()) <= set(printed.splitlines())


@pytest.mark.parametrize(
    "recipe", [one for one in RECIPES if blocks(one)], ids=lambda text: text.split("\n")[0]
)
def test_a_recipe_does_what_it_says(recipe, redis_url, monkeypatch):
    monkeypatch.setenv("MATCHMAKER_REDIS_URL", redis_url)
    code = dict(blocks(recipe))
    done = threading.Event()

    def work():
        while not done.wait(0.02):
            worker.tick()

    with Client(redis_url) as worker:
        worker.apply(tomllib.loads(code["toml"]))
        thread = threading.Thread(target=work)
        thread.start()
        try:
            exec(dict(blocks(INTRODUCTION))["python"] + code["python"], {})
        finally:
            done.set()
            thread.join()


def test_a_worker_runs_without_the_packages_for_trying_things_out():
    barred = "import sys; sys.modules.update(lupa=None, fakeredis=None, fastapi=None, sqlalchemy=None)"
    started = "import matchmaker.cli.commands.worker, matchmaker_workers.worker, matchmaker_workers.jobs"
    subprocess.run([sys.executable, "-c", f"{barred}; {started}"], check=True)
