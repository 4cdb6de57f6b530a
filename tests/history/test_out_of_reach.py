"""`invalidate_player` says how many games it could not take back."""

from click.testing import CliRunner

from matchmaker import Client
from matchmaker.cli import main
from tests.history.playing import CONFIG, outlive_retention, play


def test_without_a_history_purged_games_are_counted(realm, clock):
    client = realm(CONFIG)
    began = clock.now
    for queue in ("elo", "glicko2"):
        play(client, clock, "cheat", "ann", queue=queue)
    outlive_retention(client, clock)
    play(client, clock, "cheat", "bob")

    def reach(since, dry_run=True):
        done = client.invalidate_player("cheat", "mod", "aimbot", since, dry_run=dry_run)
        return len(done.match_ids), done.out_of_reach

    assert [reach(since) for since in (None, 0, began, clock.now - 50)] == [(1, 2), (1, 2), (1, 2), (1, 0)]
    assert [reach(0, dry_run=False) for _ in range(2)] == [(1, 2), (0, 2)]


def test_with_a_history_none_is(client, clock):
    for _ in range(2):
        play(client, clock, "cheat", "ann")
    outlive_retention(client, clock)
    done = client.invalidate_player("cheat", "mod", "aimbot")
    assert (len(done.match_ids), done.out_of_reach) == (2, 0)


def test_the_command_says_so(redis_url, clock):
    with Client(redis_url, clock=clock) as client:
        client.apply(CONFIG)
        play(client, clock, "cheat", "ann")
        outlive_retention(client, clock)
    line = ["--redis", redis_url, "player", "invalidate", "cheat", "--by", "kim", "--reason", "aimbot"]
    assert "Took back 0 results.\nOut of reach: 1 game," in CliRunner().invoke(main, line).stdout
