"""On a terminal, the command asks before it does lasting harm."""

import os
import pty
import subprocess
import sys

import pytest

from matchmaker import Client
from tests.builders import match_of, solo

SHORTER = '[ratings.ranked]\n[queues.q]\nwindow = 10\nrating = "ranked"\n'


@pytest.fixture
def typed(redis_url, tmp_path):
    """`typed("n", "apply", …)` gives the exit code, and what the terminal showed."""

    def run(answer, *words):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, f"{answer}\n".encode())
        command = [sys.executable, "-m", "matchmaker", "--redis", redis_url, *words]
        code = subprocess.call(command, cwd=tmp_path, stdin=terminal, stdout=terminal, stderr=terminal)
        shown = os.read(keyboard, 65_536).decode()
        os.close(keyboard)
        os.close(terminal)
        return code, shown

    return run


def test_apply_asks_before_it_shortens_retention(client, typed, run, tmp_path):
    long = client.get_config().model_copy(update={"retention": 86_400})
    (tmp_path / "short.toml").write_text(SHORTER)
    client.apply(long)
    code, shown = typed("", "apply", "short.toml")
    assert (code, client.get_config().retention) == (1, 86_400)
    assert "warning: retention falls" in shown
    assert (typed("y", "apply", "short.toml")[0], client.get_config().retention) == (0, 3_600)
    client.apply(long)
    assert "retention falls" in run("apply short.toml", 1).stderr
    assert "warning: retention falls" in run("apply short.toml --yes").stdout
    assert client.get_config().retention == 3_600


def test_made_up_players_enter_a_rated_realm_only_with_consent(client, typed, run):
    code, shown = typed("n", "enqueue", "--random", "3")
    assert (code, client.check().tickets) == (1, 0)
    assert "board ranked" in shown
    assert (
        typed("y", "enqueue", "--random", "3")[0] == typed("n", "enqueue", "--random", "3", "--yes")[0] == 0
    )
    assert client.check().tickets == 6


def test_a_script_needs_yes_for_made_up_players_except_in_a_scratch_realm(client, run, redis_url):
    client.apply({"queues": {"q": {}}})
    assert "--yes" in run("enqueue --random 1", 1).stderr
    assert client.check().tickets == 0
    client.internal.apply_if_empty(client.get_config(), scratch=True)
    run("enqueue --random 1", 1)
    with Client(redis_url, "trial") as trial:
        trial.internal.apply_if_empty(client.get_config(), scratch=True)
        run("--realm trial enqueue --random 1")
        assert trial.check().tickets == 1


@pytest.mark.parametrize(
    ("line", "question", "action"),
    [
        ("ratings adjust ranked ann -25", "from 1500.0 to 1475.0?", "adjust_rating"),
        ("ratings start-season ranked next", "Carry board ranked over into next?", "start_season"),
        ("player pardon ann", "Forget the offences of ann", "pardon"),
    ],
)
def test_a_moderators_command_asks_unless_told_yes(client, typed, line, question, action):
    queues = {"q": {"rating": "ranked", "quit_penalty": 600}}
    client.apply({"ratings": {"ranked": {}, "next": {}}, "queues": queues})
    client.submit_many([solo("ann"), solo("bob")])
    client.report(match_of(client, "ann").id, [1, 1])
    client.submit_many([solo("ann", id="again"), solo("cy")])
    client.leave(match_of(client, "cy").id, "ann")
    words = [*line.split(), "--by", "mia", "--reason", "appeal"]
    code, shown = typed("n", *words)
    assert (code, question in shown, client.audit_trail()) == (1, True, [])
    assert typed("n", *words, "--yes")[0] == 0
    assert [entry.action for entry in client.audit_trail()] == [action]
