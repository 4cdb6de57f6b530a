"""`matchmaker init`, and the schema that editors check a configuration with."""

import json
import tomllib
from contextlib import chdir

import jsonschema_rs
import pytest
from click.testing import CliRunner

from matchmaker import Config
from matchmaker.cli import main
from matchmaker.cli.commands.init import KINDS
from tests.monitoring.programs import ROOT

PUBLISHED = ROOT / "matchmaker.schema.json"


def run(*words):
    return CliRunner().invoke(main, words)


def faults(text):
    """An editor has `inf` as a number, which JSON lacks."""
    values = tomllib.loads(text, parse_float=lambda number: min(float(number), 1e8))
    return [error.message for error in jsonschema_rs.iter_errors(json.loads(PUBLISHED.read_text()), values)]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_game_is_valid_and_makes_matches(kind, tmp_path):
    with chdir(tmp_path):
        assert run("init", kind).exit_code == 0
        written = (tmp_path / "matchmaker.toml").read_text()
        assert faults(written) == []
        assert (tmp_path / "matchmaker.schema.json").exists()
        simulated = run("simulate", "matchmaker.toml", "--duration", "3m", "--rate", "2", "--json")
    assert json.loads(simulated.stdout)["matches"] > 0
    with_suggestions = "\n".join(
        line.removeprefix("# ") if line.startswith("# [") or line[2:].split(" = ")[0].isidentifier() else line
        for line in written.splitlines()
    )
    assert Config.model_validate(tomllib.loads(with_suggestions)).delivery.abort_unreported


def test_a_file_is_not_replaced_unasked(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text("mine")
    refused = run("init", "-o", str(file))
    assert (refused.exit_code, file.read_text()) == (1, "mine")
    assert "--force" in refused.stderr
    assert run("init", "-o", str(file), "--force").exit_code == 0
    assert file.read_text().endswith(run("init", "-o", "-").stdout)


def test_the_published_schema_is_current():
    assert PUBLISHED.read_text(encoding="utf-8") == run("config", "schema").stdout, "run: make types"


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_the_schema_takes_every_example(example):
    assert faults(example.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    "mistake", ["windw = 5", 'sides = "left"', 'rules.x = { kind = "spread", attribute = "a", most = 1 }']
)
def test_the_schema_finds_a_mistake(mistake):
    assert faults(f"[queues.q]\n{mistake}")


@pytest.mark.parametrize("kind", KINDS)
def test_no_template_makes_a_hopeless_rated_match(kind):
    (queue,) = Config.model_validate(tomllib.loads(run("init", kind, "-o", "-").stdout)).queues.values()
    assert queue.window.values[-1] <= 1_000
