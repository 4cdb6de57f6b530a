import json

import pytest
from click.testing import CliRunner
from rich.console import Console

from matchmaker import Client, Unavailable
from matchmaker.cli.commands import top
from matchmaker.cli.root import main
from tests.builders import Clock, solo
from tests.servers import free_port


@pytest.fixture
def busy(redis_url):
    """A realm that made two matches in the last ten seconds, by Redis's own clock."""
    clock = Clock(Client(redis_url).status().at - 10)
    client = Client(redis_url, clock=clock)
    client.apply({"queues": {"duel": {"window": 0}, "idle": {}}})
    client.internal.sample()
    client.submit_many([solo(f"p{n}", n // 2, "duel") for n in range(5)])
    clock.advance(10)
    client.internal.sample()
    client.pause("idle")
    client.consume("[red]billing[/red]", "reader")
    return redis_url


def run(url, *options):
    return CliRunner().invoke(main, ["--redis", url, "top", *options])


def test_into_a_pipe_it_prints_one_reading_with_names_as_text(busy):
    output = run(busy).output
    name, waiting, _oldest, human, bot, *_ = next(ln for ln in output.splitlines() if "duel" in ln).split()
    assert (name, waiting, human, bot) == ("duel", "1", "12", "0")
    for text in ("idle (paused)", "No worker is running", "[red]billing[/red]"):
        assert text in output


def test_json_is_one_line_with_the_status_and_the_last_minute(busy):
    reading = json.loads(run(busy, "--json").output)
    assert (reading["queues"][0]["waiting"], reading["last_minute"]["duel"]["human_per_minute"]) == (1, 12)


def test_an_empty_realm_says_what_to_do(redis_url):
    assert "matchmaker apply FILE" in run(redis_url, "--once").output


def test_without_redis_it_fails_in_one_line():
    result = run(f"redis://127.0.0.1:{free_port()}")
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert result.output.startswith("error: unavailable")


@pytest.mark.parametrize("interval", ["0", "nan", "inf"])
def test_a_senseless_interval_is_a_usage_error(redis_url, interval):
    assert run(redis_url, "--interval", interval).exit_code == 2


def test_on_a_terminal_it_outlasts_an_outage_and_ends_cleanly_on_ctrl_c(busy, monkeypatch):
    reading = top._Reading.of(Client(busy))
    answers = iter([reading, Unavailable("Redis is away"), reading, KeyboardInterrupt()])

    def read(client):
        if isinstance(answer := next(answers), BaseException):
            raise answer
        return answer

    monkeypatch.setattr(top._Reading, "of", read)
    monkeypatch.setattr(top, "console", lambda: Console(force_terminal=True, _environ={"TERM": "xterm"}))
    result = run(busy, "--interval", "0.1")
    frames = result.output.split("\x1b[H")
    assert result.exit_code == 0
    assert ["Redis is away" in frame for frame in frames[-2:]] == [True, False]


def test_a_narrow_terminal_loses_whole_columns_and_keeps_the_names(busy, monkeypatch):
    monkeypatch.setattr(top, "console", lambda: Console(width=48))
    output = run(busy, "--once").output
    name, waiting, _oldest, human = next(line for line in output.splitlines() if "duel" in line).split()
    assert (name, waiting, human) == ("duel", "1", "12")
