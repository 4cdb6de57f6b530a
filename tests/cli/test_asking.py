"""On a terminal, the command asks before it does lasting harm."""

import os
import pty
import subprocess
import sys

import pytest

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
    assert "warning: retention falls" in run("apply short.toml").stdout
    assert client.get_config().retention == 3_600


def test_made_up_players_enter_a_rated_realm_only_with_consent(client, typed, run):
    code, shown = typed("n", "enqueue", "--random", "3")
    assert (code, client.check().tickets) == (1, 0)
    assert "board ranked" in shown
    assert (
        typed("y", "enqueue", "--random", "3")[0] == typed("n", "enqueue", "--random", "3", "--yes")[0] == 0
    )
    run("enqueue --random 3")
    assert client.check().tickets == 9


@pytest.mark.parametrize(("extra", "code"), [({}, 0), ({"delivery": {}}, 1)])
def test_of_unrated_realms_only_one_with_delivery_asks(client, typed, extra, code):
    client.apply({"queues": {"q": {}}, **extra})
    assert typed("n", "enqueue", "--random", "1")[0] == code
