"""Migrations run by themselves before the first write, never for a read, and go on after a crash."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
import redis as redis_py
from click.testing import CliRunner

from benchmarks.versus import environment_of, tree_at
from matchmaker import Client
from matchmaker.cli import main
from matchmaker.store.format import migrations
from matchmaker.store.format.versions import FORMAT
from tests.builders import Clock, solo
from tests.kills import killed_after
from tests.upgrades.dumps import differences, dump, load, losses, view

META = "mm:{default}:meta"
RELEASES = {1: "ec1550b", 2: "09aa90a"}


@pytest.fixture(params=RELEASES)
def old(request, redis_url, monkeypatch):
    """A real server that holds a realm of an older format."""
    monkeypatch.delenv("MATCHMAKER_SECRET", raising=False)
    realm = json.loads(Path(__file__).with_name(f"format-{request.param}.json").read_text(encoding="utf-8"))
    with redis_py.Redis.from_url(redis_url, decode_responses=True) as connection:
        load(connection, realm["keys"])
        yield connection, realm | {"format": request.param}


def assert_migrated(connection):
    assert connection.hmget(META, "format", "migration") == [str(FORMAT), None]
    assert connection.keys("*:played") == []
    assert connection.hget("mm:{default}:stats", "checked pools") == "1"


def test_reading_changes_nothing(old):
    connection, realm = old
    clock, before = Clock(realm["now"]), dump(connection)
    client = Client(connection, clock=clock)
    assert losses(realm, client) == []
    # Past every match's deadline, and the boards' reviews.
    clock.advance(20_000)
    for match_id in realm["view"]["matches"]:
        assert client.get_match(match_id).final
    client.leaderboard(list(client.get_config().ratings)[-1])
    client.explain("far")
    client.export_player("Zoë")
    client.apply(client.get_config().model_copy(update={"retention": 90_000}), dry_run=True)
    assert dump(connection) == before


@pytest.mark.parametrize("command", ["status", "check", "match list", "ratings show elo Zoë", "config show"])
def test_a_command_that_reads_migrates_nothing(old, redis_url, command):
    connection, _ = old
    before = dump(connection)
    result = CliRunner().invoke(main, ["--redis", redis_url, *command.split()])
    assert result.stdout, result.stderr
    assert dump(connection) == before


@pytest.mark.parametrize(
    "write",
    [Client.tick, lambda client: client.submit(solo("new")), lambda client: client.accept("yes2", "yes2")],
)
def test_the_first_write_migrates(old, write):
    connection, realm = old
    client = Client(connection, clock=Clock(realm["now"]))
    write(client)
    assert_migrated(connection)
    assert differences(realm["view"]["boards"], view(client)["boards"]) == []
    assert client.check().violations == []


def test_a_migration_that_is_killed_anywhere_reads_whole_and_goes_on(old):
    connection, realm = old
    clock = Clock(realm["now"])
    for scripts in count(1):
        connection.flushall()
        load(connection, realm["keys"])
        killed = killed_after(scripts, Client(connection, clock=clock), migrations.migrate)
        client = Client(connection, clock=clock)
        assert losses(realm, client) == []
        client.cancel("never-arrived")
        assert_migrated(connection)
        assert losses(realm, client) == []
        if not killed:
            break
    assert scripts > 2 * len(migrations.STEPS)


def test_processes_that_start_together_migrate_a_large_board_once(old, redis_url):
    connection, realm = old
    times = {f"p{n}": 1_600_000_000_000 + n for n in range(5_000)}
    connection.hset("mm:{default}:board:elo", mapping=dict.fromkeys(times, "1400.5\t\t\t2\t50"))
    connection.hset("mm:{default}:board:elo:played", mapping=times | {"erased": 1})
    clients = [Client(redis_url, clock=Clock(realm["now"])) for _ in range(4)]
    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(lambda client: client.cancel("never-arrived"), clients))
    assert_migrated(connection)
    stored = connection.hgetall("mm:{default}:board:elo")
    assert "erased" not in stored
    assert all(stored[name] == f"1400.5\t\t\t2\t50\t\t{at}\t\t" for name, at in times.items())


def test_the_release_that_wrote_it_then_refuses_it_clearly(old, redis_url):
    connection, realm = old
    Client(connection, clock=Clock(realm["now"])).tick()
    program = "import sys, matchmaker; matchmaker.Client(sys.argv[1]).cancel('far')"
    try:
        with tree_at(RELEASES[realm["format"]]) as tree:
            command = [sys.executable, "-P", "-c", program, redis_url]
            refused = subprocess.run(command, env=environment_of(tree), capture_output=True, text=True)
    except LookupError as lack:
        pytest.skip(str(lack))
    assert f"has format {FORMAT}, newer than this release's" in refused.stderr
