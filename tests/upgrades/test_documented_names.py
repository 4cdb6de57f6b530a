"""The names that the manual shows exist: today's manual, and the last release's, whose programs must work."""

import inspect
import re
import subprocess
from importlib import import_module
from pathlib import Path

import click
import fakeredis
import pytest

import matchmaker
from matchmaker import rules
from matchmaker.cli import main
from matchmaker.client.ladders import Ladder
from matchmaker.http.app import create_app

ROOT = Path(__file__).parents[2]
LAST_RELEASE = "09aa90a"


@pytest.fixture(scope="module", params=["today", LAST_RELEASE])
def manual(request):
    if request.param == "today":
        pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        return "\n".join(page.read_text(encoding="utf-8") for page in pages)
    command = ["git", "grep", "-h", "", request.param, "--", "README.md", "docs/*.md"]
    found = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    return found.stdout or pytest.skip(f"this clone has no commit {request.param}")


def test_the_imports_work(manual):
    shown = re.findall(r"^from (matchmaker[\w.]*) import ([\w, ]+)", manual, re.MULTILINE)
    assert len(shown) > 5
    names = [(module, name.strip()) for module, names in shown for name in names.split(",")]
    assert [one for one in names if not hasattr(import_module(one[0]), one[1])] == []


def test_the_clients_methods_take_the_arguments_shown(manual):
    owners = (matchmaker.Client, Ladder, matchmaker.MatchMaker, matchmaker.InputGuard, matchmaker)
    owners += tuple(getattr(rules, name) for name in rules.__all__)
    calls = re.findall(r"^\| `(\w+)\((.*?)\)`", manual, re.MULTILINE) + re.findall(
        r"\bclient\.(\w+)\(()", manual
    )
    assert len(calls) > 50
    wrong = set()
    for name, arguments in calls:
        signatures = [
            inspect.signature(one) for owner in owners if callable(one := getattr(owner, name, None))
        ]
        keywords = set(re.findall(r"(\w+)=", arguments))
        if not any(keywords <= one.parameters.keys() for one in signatures):
            wrong.add(f"{name}({arguments})")
    assert wrong == set()


def test_the_commands_take_the_options_shown(manual):
    lines = re.findall(r"(?:^(?:\$ )?|`)matchmaker ([a-z][^`\n#|]*)", manual, re.MULTILINE)
    assert len(lines) > 50
    wrong = set()
    for line in lines:
        command, words = main, line.split()
        while isinstance(command, click.Group) and words and re.fullmatch("[a-z][a-z-]*", words[0]):
            command = command.get_command(click.Context(command), words.pop(0))
        known = {"--help"} | {flag for one in getattr(command, "params", ()) for flag in one.opts}
        if command is None or not set(re.findall(r"--[a-z][a-z0-9-]*", line)) <= known:
            wrong.add(line)
    assert wrong == set()


def test_the_routes_exist(manual):
    paths = create_app(matchmaker.AsyncClient(fakeredis.FakeAsyncRedis())).openapi()["paths"]
    routes = "|".join(f"{method.upper()} {path}" for path, methods in paths.items() for method in methods)
    any_route = re.compile(re.sub(r"{\w+}", "[^/]+", routes))
    shown = re.findall(r"`((?:GET|POST|PUT|DELETE) /v1/[\w/{}]+)", manual)
    assert shown
    assert [route for route in shown if not any_route.fullmatch(route)] == []
