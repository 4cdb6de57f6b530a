import json
import re
import tomllib
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from matchmaker import Config
from matchmaker.cli import main
from matchmaker.config.queues import QueueConfig
from matchmaker.simulation.population import generate
from matchmaker.simulation.traffic import Demand
from matchmaker.simulation.tuning.schedules import hurried, rewritten, text_of, widening
from matchmaker.simulation.variants import load_variants

FILE = """retention = 60  # an hour is too long

[queues.q]
window = 500  # a guess

[queues.other]
team_size = 2
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("q.toml").write_text(FILE)


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def on_unseen_seeds(what):
    runs = [run(f"simulate {what} --rate 2 --duration 300 --seed {seed} --json") for seed in (7, 8, 9)]
    found = [json.loads(one.stdout)["overall"] for one in runs]
    return SimpleNamespace(
        wait=fmean(one["wait"]["p90"] for one in found), spread=fmean(one["spread"]["mean"] for one in found)
    )


def test_the_result_holds_on_unseen_seeds_and_is_no_wider_than_the_best_fixed_window():
    result = run("tune q.toml --wait-p90 10 --rate 2 --duration 400 --html report.html")
    assert result.exit_code == 0, result.stderr
    Path("tuned.toml").write_text(result.stdout)
    assert "# an hour is too long" in result.stdout
    assert Config.load("tuned.toml").queues["other"].team_size == 2
    assert "of every schedule tried" in Path("report.html").read_text()

    tuned = on_unseen_seeds("tuned.toml")
    assert 8 <= tuned.wait <= 12
    fixed = (on_unseen_seeds(f"q.toml --sweep window={width}") for width in range(50, 100, 5))
    assert tuned.spread <= next(one for one in fixed if one.wait <= 10).spread


def test_a_target_out_of_reach_fails_and_prints_the_quickest():
    Path("q.toml").write_text(
        "[queues.q]\nwindow = 9\ntarget_wait = { p90 = 2, min_scale = 1, max_scale = 2 }"
    )
    result = run("tune q.toml --html report.html --wait-p90 2 --rate 0.1 --duration 600")
    assert result.exit_code == 1
    assert "out of reach" in result.stderr
    assert "2 s: out of reach" in Path("report.html").read_text()
    assert tomllib.loads(result.stdout)["queues"]["q"] == {"window": float("inf"), "team_split": "fair"}


def test_recorded_tickets_are_tuned_on_and_a_short_file_is_called_short():
    arrivals = generate(Demand(rate=1, duration=120), load_variants(["q.toml"])).arrivals
    rows = [{"at": one.at, **one.ticket.model_dump(exclude_defaults=True)} for one in arrivals]
    Path("day.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = run("tune q.toml --wait-p90 10 --tickets day.jsonl --json")
    found = json.loads(result.stdout)
    assert found["reached"]
    assert found["figures"]["tickets"] == len(rows)
    assert 5 < found["figures"]["wait"]["p90"] <= 10
    assert "may not hold" in result.stderr


def test_losing_whoever_has_to_wait_does_not_count_as_meeting_a_target():
    result = run("tune q.toml --wait-p90 100 --patience 10 --rate 1 --duration 150 --json")
    figures = json.loads(result.stdout)["figures"]
    assert figures["gave_up"] < 0.15 * figures["tickets"]
    assert "well under the target" in result.stderr


def test_a_queue_without_ratings_gets_no_window_and_its_rules_relax_in_time():
    Path("q.toml").write_text(
        '[queues.q]\nrating_from = false\nrules.map = { kind = "share", attribute = "map", until = 300 }\n'
    )
    maps = ",".join("abcdefghijklmnopqrst")
    result = run(f"tune q.toml --wait-p90 10 --rate 1 --duration 150 --attribute map:{maps}")
    assert result.exit_code == 0, result.stderr
    queue = tomllib.loads(result.stdout)["queues"]["q"]
    assert "window" not in queue
    assert queue["rules"]["map"]["until"] == 8


def test_hurrying_keeps_each_limits_first_and_last_value():
    rules = {"level": {"kind": "spread", "attribute": "level", "max": {0: 5, 100: 20}}}
    queue = QueueConfig(max_rtt={0: 50, 1: 60, 200: 150}, max_team_gap={0: 10, 5: 20}, rules=rules)
    assert hurried(queue, 20) == {
        ("max_rtt",): {"0": 50, "1": 60, "17": 150},
        ("rules", "level", "max"): {"0": 5, "17": 20},
    }


@pytest.mark.parametrize(
    "text",
    [
        FILE,
        "\ufeff" + FILE.replace("\n", "\r\n"),
        "[queues.q]",
        "queues.q.teams = 2\n",
        "[queues]\nq = { teams = 2 }\n",
        "[queues.q.window]\n0 = 5\n9 = 50\n[queues.q.defaults]\na = 1\n",
        "[queues.q]\nwindow.0 = 5\nwindow.9 = 50\n",
        "[queues.q.defaults]\na = 1\n",
        "[queues.q]\nteams = 2\n[ratings.r]\n[queues.q.defaults]\na = 1\n",
    ],
)
def test_only_the_window_changes_however_the_file_is_laid_out(text):
    Path("q.toml").write_bytes(text.encode())
    expected = tomllib.loads(text.lstrip("\ufeff"))
    expected["queues"]["q"]["window"] = {"0": 10, "6": 23, "12": 51, "17": 100}
    assert tomllib.loads(rewritten(text_of("q.toml"), "q", widening(100, 0.1, 20))) == expected


@pytest.mark.parametrize("options", ["", "--wait-p90 0", "--wait-p90 soon", "--wait-p90 5 --html q.toml"])
def test_misuse_is_refused_before_any_work(options):
    result = run(f"tune q.toml {options}")
    assert (result.exit_code, result.stdout) == (2, "")


def test_it_shows_what_other_waits_would_buy_and_who_pays():
    result = run("tune q.toml --wait-p90 10 --patience 60 --rate 2 --duration 400 --html report.html --json")
    short, same, long = [one["figures"] for one in json.loads(result.stdout)["targets"]]
    assert short["wait"]["p90"] < same["wait"]["p90"] < long["wait"]["p90"]
    assert short["spread"]["mean"] > same["spread"]["mean"] > long["spread"]["mean"]
    page = Path("report.html").read_text()
    assert all(label in page for label in ("target_wait 5 s", "target_wait 20 s", "best schedule"))
    assert re.search(r"Who pays: rating (under \d+|\d+ and up) \(\d\d% unmatched", page)


def test_a_queue_with_a_target_keeps_it_and_its_hard_limit():
    Path("q.toml").write_text("[queues.q]\nwindow = 800\ntarget_wait = { p90 = 60 }  # a guess\n")
    result = run("tune q.toml --wait-p90 10 --rate 1 --duration 400")
    assert result.stdout == "[queues.q]\nwindow = 800\ntarget_wait = { p90 = 10 }  # a guess\n"


def test_the_simulator_sets_each_target_beside_the_best_schedule_for_it():
    Path("q.toml").write_text("[queues.q]\nteam_size = 2\n")
    result = run("simulate q.toml --targets 20,10 --rate 1 --duration 400 --html report.html --json")
    runs = {one["label"]: one["overall"] for one in map(json.loads, result.stdout.splitlines())}
    assert list(runs) == ["target_wait 10 s", "target_wait 20 s", "schedule 10 s", "schedule 20 s"]
    assert runs["target_wait 20 s"]["imbalance"]["mean"] < runs["schedule 20 s"]["imbalance"]["mean"]
    assert "What a longer wait buys" in Path("report.html").read_text()


@pytest.mark.parametrize("options", ["0", "1,2,3,4,5", "soon", "5 --sweep window=1", "700"])
def test_targets_that_cannot_be_tried_are_refused(options):
    result = run(f"simulate q.toml --duration 5 --targets {options}")
    assert result.exit_code
    assert "--targets" in result.stderr
