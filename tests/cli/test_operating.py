import json
import subprocess
import sys
from pathlib import Path

import click
import pytest
import redis

from matchmaker import Config
from matchmaker.cli import main
from matchmaker.files.tickets import TicketFile
from tests.builders import settle, solo
from tests.servers import free_port

EVERY_SHAPE = """
delivery = {}
[ratings.skill]
model = "openskill"
[queues."a.b"]
window = { 0 = 50, 10 = inf }
ticket_ttl = inf
rating = "skill"
[queues.hunt]
teams = [{ name = "monster \\"x\\"", size = 1, roles = { "é" = 1 } }, { name = "hunters", size = 4 }]
[ladders.aim]
arenas = [{ name = "pit", ct = [[0, 0, 0]], t = [[0, 900, 0]] }]
"""


@pytest.mark.parametrize("option", ["", "--defaults"])
def test_config_show_prints_what_apply_reads_back(client, run, option):
    Path("first.toml").write_text(EVERY_SHAPE, encoding="utf-8")
    run("apply first.toml")
    Path("again.toml").write_text(run(f"config show {option}").stdout, encoding="utf-8")
    assert Config.load("again.toml") == Config.load("first.toml") == client.get_config()
    assert Config.model_validate(run(f"config show {option} --json").rows[0]) == client.get_config()


def test_a_dry_run_and_an_unknown_key_change_nothing(client, run):
    before = client.get_config()
    Path("new.toml").write_text("[queues.other]\n")
    Path("bad.toml").write_text("[queues.q]\nwindwo = 5\n")
    assert "queues.other: added" in run("apply new.toml --dry-run").stdout
    assert "queues.q.windwo: unknown key" in run("apply bad.toml", 1).stderr
    assert client.get_config() == before


def test_a_queue_is_paused_drained_and_resumed(client, run):
    for verb, state in (("pause", "paused"), ("drain", "draining"), ("resume", "open")):
        run(f"queue {verb} q")
        assert [row["state"] for row in run("queue list --json").rows] == [state]


def test_a_waiting_ticket_is_listed_explained_and_cancelled(client, run):
    client.submit_many([solo("ann", 100, id="t1"), solo("bob", 500)])
    assert "2 tickets waiting; 1 shown" in run("tickets --limit 1").stdout
    assert "no estimate yet" in run("ticket t1").stdout
    assert "window 10" in run("explain t1").stdout
    assert run("explain --player ann --json").rows[0]["ruled_out"][0]["rule"] == "window"
    assert run("cancel t1 --json").rows[0]["status"] == "cancelled"
    assert "Cancelled after" in run("explain --player ann").stdout
    assert run("explain --player eve", 1).stderr.startswith("error: not_found")


def test_cancel_fails_when_the_match_came_first(client, run):
    client.submit_many([solo("ann"), solo("bob")])
    assert "was matched first" in run("cancel ann", 1).stderr


def test_events_prints_all_that_are_kept_and_filters_them(client, run):
    client.submit_many([solo(f"p{n}") for n in range(1100)])
    assert len(run("events --json").rows) == client.status().events > 1000
    assert [row["type"] for row in run("events --type match --json").rows] == ["match.ready"] * 550
    assert run("events --after now").stdout == ""


def test_exported_tickets_are_a_replay_in_arrival_order(client, run):
    client.import_ratings("ranked", [{"player_id": "p0", "rating": -700}])
    client.submit_many([solo(f"p{n}", n * 20 or None) for n in range(600)])
    client.cancel("p1")
    Path("replay.jsonl").write_text(run("events --tickets").stdout)
    rows = list(TicketFile("replay.jsonl"))
    assert [row.ticket.id for row in rows] == [f"p{n}" for n in range(600)]
    assert [row.at for row in rows] == sorted(row.at for row in rows)
    assert rows[0].ticket.players[0].rating == -700
    assert [row.ticket.id for row in rows if row.patience is not None] == ["p1"]


def test_an_abandoned_consumer_group_can_be_dropped(client, run):
    client.consume("billing", "one")
    assert "billing" in run("consumers list").stdout
    assert "billing: 1 unacknowledged" in run("status").stdout
    run("consumers drop billing")
    assert client.status().consumers == []
    run("consumers drop billing", 1)


def test_check_exits_with_1_on_a_violation(client, run, redis_url):
    client.submit(solo("ann"))
    assert "no violations" in run("check").stdout
    redis.Redis.from_url(redis_url).delete("mm:{default}:pool:q")
    assert "violation: " in run("check", 1).stdout


def test_bots_are_labelled_and_names_stay_text(client, run):
    client.apply({"queues": {"q": {"bots_after": 0}}})
    name = "[red]\x9b2J\u202e"
    match_id = client.submit(solo(name, id="t", allow_bots=True)).match_id
    settle(client)
    match_id = match_id or client.get_ticket("t").match_id
    for command in ("events", "match list --kind bot", f"match show {match_id}"):
        shown = run(command).stdout
        assert "[bot]" in shown
        assert r"[red]\x9b2J\u202e" in shown
    assert run("match list --kind human --json").rows == []


def test_redis_being_down_is_one_line_without_the_password(run):
    error = json.loads(run(f"status --json --redis redis://:hunter2@127.0.0.1:{free_port()}", 1).stderr)
    assert error["code"] == "unavailable"
    assert "hunter2" not in error["message"]


def test_a_closed_pipe_ends_the_command_quietly(client, redis_url):
    command = [sys.executable, "-m", "matchmaker", "--redis", redis_url, "status"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == 1


def test_every_command_has_help_and_json():
    context = click.Context(main)
    commands = [main.get_command(context, name) for name in main.list_commands(context)]
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        assert command.help, command.name
        assert any("--json" in parameter.opts for parameter in command.params), command.name
