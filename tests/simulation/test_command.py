import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from matchmaker.cli import main
from matchmaker.files.tickets import ticket_line
from tests.builders import solo

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("duel.toml").write_text("[queues.q]\nwindow = 20\n")
    Path("wide.toml").write_text("[queues.q]\nwindow = 300\n")


def simulate(line, *more):
    return CliRunner().invoke(main, ["simulate", *line.split(), *more], catch_exceptions=False)


def figures(line, *more):
    result = simulate(line + " --json", *more)
    assert result.exit_code == 0, result.output
    return [json.loads(row) for row in result.stdout.splitlines()]


@pytest.mark.parametrize("example", sorted(EXAMPLES.rglob("*.toml")), ids=lambda path: path.stem)
def test_every_example_with_a_queue_takes_the_default_traffic(example):
    if "[queues." not in example.read_text():
        pytest.skip("it has no queue")
    (summary,) = figures("--duration 80 --rate 3", str(example))
    assert summary["overall"]["matched"] > 0
    assert summary["overall"]["refused"] == 0


def test_a_seed_gives_the_same_figures_in_any_process_with_no_server_on_the_path():
    command = [sys.executable, "-m", "matchmaker", "simulate", str(EXAMPLES / "role-queue-5v5.toml")]
    options = "--duration 60 --rate 3 --rating-sd 50 --json"
    outputs = {
        subprocess.check_output(
            [*command, *options.split()], env=os.environ | {"PYTHONHASHSEED": n, "PATH": ""}
        )
        for n in "12"
    }
    (output,) = outputs
    assert json.loads(output)["matches"] > 0
    assert json.loads(output) != figures(options + " --seed 2", command[-1])[0]


def test_a_comparison_and_a_sweep_see_the_same_traffic():
    narrow, wide = figures("duel.toml wide.toml --duration 1m")
    swept = figures("duel.toml --duration 1m --sweep window=20,300,{0=20,5=inf}")
    assert [one["label"] for one in swept] == ["window=20", "window=300", "window={0=20,5=inf}"]
    assert [one["groups"] for one in swept[:2]] == [narrow["groups"], wide["groups"]]
    assert narrow["overall"]["spread"]["max"] <= 20 < wide["overall"]["spread"]["max"]
    assert narrow["overall"]["wait"]["mean"] > wide["overall"]["wait"]["mean"]


def test_a_replay_keeps_the_times_and_patience_of_its_file():
    start = 1_700_000_000
    rows = [
        (solo("b"), start + 7),
        (solo("a"), start),
        (solo("c", 0), start, 3),
        (solo("x", queue="other"), start),
    ]
    Path("t.jsonl").write_text("\n".join(ticket_line(*row) for row in rows))
    overall = figures("duel.toml --tickets t.jsonl")[0]["overall"]
    assert (overall["tickets"], overall["wait"]["max"], overall["gave_up"]) == (3, 7, 1)
    assert "its own arrival times" in simulate("duel.toml --tickets t.jsonl --rate 9").stderr


def test_a_replay_takes_every_ticket_that_searched_the_queue():
    Path("t.csv").write_text("player,rating,queue,also\na,1,q,other\nb,1,other,third|q\nc,1,other,third\n")
    overall = figures("duel.toml --tickets t.csv")[0]["overall"]
    assert (overall["tickets"], overall["matched"]) == (2, 2)
    assert "2 tickets searched several" in simulate("duel.toml --tickets t.csv").stdout


def test_a_file_without_times_gets_arrivals_or_serves_as_the_distribution():
    Path("t.csv").write_text("player,rating\n" + "".join(f"p{n},{1000 + n % 2 * 10}\n" for n in range(30)))
    assert figures("duel.toml --tickets t.csv")[0]["overall"]["matched"] == 30
    assert figures("wide.toml --ratings t.csv --duration 30")[0]["overall"]["spread"]["max"] == 10


def test_a_replay_looks_up_missing_ratings_or_says_that_it_could_not():
    Path("rated.toml").write_text('[ratings.r]\n[queues.q]\nrating = "r"\n')
    Path("t.csv").write_text("player,at\na,0\nb,1\n")
    Path("r.csv").write_text("player,rating\na,1000\nb,1234\n")
    assert figures("rated.toml --tickets t.csv --ratings r.csv")[0]["overall"]["spread"]["max"] == 234
    assert "2 players have none" in simulate("rated.toml --tickets t.csv").stdout


def test_pings_come_from_the_table():
    Path("p.json").write_text('{"a": {"a": 500, "b": 900}, "b": {"a": 900, "b": 1}}')
    Path("near.toml").write_text("[queues.q]\nmax_rtt = 200\n")
    regions = figures("near.toml --pings p.json --duration 30")[0]["groups"]["region"]
    assert regions["a"]["matched"] == 0 < regions["b"]["matched"]


def test_names_stay_text_and_the_report_loads_nothing():
    name = "<script>[red]&"
    result = simulate(f"duel.toml wide.toml --duration 30 --regions {name},eu --html r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert name in result.stdout
    assert "&lt;script&gt;[red]&amp;" in page
    assert "<circle" in page
    assert not any(text in page for text in ("<script", "src=", "href=", "url("))


def test_a_run_that_matches_nobody_still_has_a_report():
    (summary,) = figures("duel.toml --duration 10 --sweep gather=100 --html r.html")
    assert summary["overall"]["waiting"] == summary["overall"]["tickets"] > 0
    assert "none matched" in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("--rate nan", "--rate: 'nan' is not a number"),
        ("--duration soon", "as in 90, 30m or 2h"),
        ("--duration 7d --rate 100", "lower --rate"),
        ("--duration 1 --rate 0.001", "no ticket arrives"),
        ("--queue nope", "choose from q"),
        ("--parties 2=1", "does not fit"),
        ("--parties duo", "not a party's size"),
        ("--roles tank", "has no roles"),
        ("--regions a=0", "every share is 0"),
        ("--attribute map:a", "not in the queue's split_by or overlap"),
        ("--pings duel.toml", "write pings as"),
        ("--ratings none.csv", "cannot be read"),
        ("--sweep windo=1", "no key 'windo'"),
        ("--sweep window", "no values"),
        ("--sweep window=-1", "a limit is a number"),
        ("--sweep accept_within=5", "no effect"),
        ("wide.toml --sweep window=1", "give one file"),
        ("--tickets t.csv --parties 1", "made-up players"),
        ("--html duel.toml", "--html"),
    ],
)
def test_a_bad_option_gets_one_line(options, says):
    result = simulate(f"duel.toml {options}")
    assert result.exit_code in (1, 2)
    (line,) = result.output.splitlines()
    assert says in line


MODES = "[queues.a]\nwindow = 20\n[queues.b]\nwindow = 20\n"


def test_searching_two_queues_shortens_the_wait():
    Path("modes.toml").write_text(MODES)
    (summary,) = figures("modes.toml --queues a,b --also 0.3 --duration 15m")
    waits = {name: group["wait"]["mean"] for name, group in summary["groups"]["queue"].items()}
    assert max(waits["a+b"], waits["b+a"]) < min(waits["a"], waits["b"])
    assert 2 * sum(summary["queues"].values()) == summary["overall"]["matched"]


@pytest.mark.parametrize(("option", "matches"), [("", {"a": 0}), ("--queues a,b", {"a": 0, "b": 1})])
def test_a_replay_keeps_also_among_the_queues_that_are_played(option, matches):
    Path("modes.toml").write_text(MODES)
    Path("t.csv").write_text("player,rating,queue,also,at\nann,1500,a,b,0\nbob,1500,b,,1\n")
    (summary,) = figures(f"modes.toml --tickets t.csv {option}")
    assert summary["queues"] == matches
    assert any("see --queues" in note for note in summary["notes"]) == (not option)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--also 0.5", "needs two or more"),
        ("--queues a,c", "no queue 'c'"),
        ("--queue a --queues b", "add it"),
    ],
)
def test_queues_that_cannot_be_played_together_are_refused(options, complaint):
    Path("modes.toml").write_text(MODES)
    assert complaint in simulate(f"modes.toml {options}").stderr


def test_a_live_run_has_the_same_figures_and_measures_estimates_too():
    alone, live = (figures(f"duel.toml --duration 120 {flag}")[0]["overall"] for flag in ("", "--live"))
    assert live["estimate_error"]["mean"] > 0
    assert live | {"estimate_error": None} == alone
