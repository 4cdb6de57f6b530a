"""A realm has one history. A process that names another database is refused."""

import sqlite3

import pytest

from matchmaker import Client, Invalid, Unavailable
from tests.builders import settle
from tests.history.playing import outlive_retention, play, sql, tables


@pytest.fixture
def elsewhere(tmp_path):
    return f"sqlite:///{tmp_path}/other.db"


@pytest.fixture
def astray(redis_url, clock, elsewhere):
    with Client(redis_url, clock=clock, history=elsewhere) as made:
        yield made


def test_a_client_on_another_database_is_refused_and_changes_nothing(client, astray, clock, history):
    match = play(client, clock, "ann", "bob")
    outlive_retention(client, clock)
    before = tables(history)
    for call in (
        lambda: astray.erase_player("ann"),
        lambda: astray.export_player("ann"),
        lambda: astray.invalidate(match.id, "mod", "why"),
        lambda: astray.invalidate_player("ann", "mod", "why"),
        lambda: astray.invalidate_player("ann", "mod", "why", dry_run=True),
        lambda: astray.match_history("ann"),
        lambda: astray.rating_history("elo", "ann"),
        lambda: astray.get_match(match.id),
    ):
        with pytest.raises(Unavailable, match=r"another database.*history detach"):
            call()
    assert (tables(history), client.audit_trail()) == (before, [])
    assert client.get_rating("elo", "ann").rating == 1516


def test_an_archived_match_is_not_called_unknown_by_a_client_without_the_url(client, clock, redis_url):
    match = play(client, clock, "ann", "bob")
    outlive_retention(client, clock)
    with pytest.raises(Invalid, match="MATCHMAKER_HISTORY_URL"):
        Client(redis_url, clock=clock, history="").invalidate(match.id, "mod", "why")


def test_a_worker_on_another_database_matches_but_leaves_archiving_to_the_others(
    client, astray, clock, elsewhere, caplog
):
    settle(client)
    match = play(astray, clock, "ann", "bob")
    outlive_retention(astray, clock)
    assert sql(elsewhere, "SELECT id FROM matches") == []
    assert caplog.text.count("another database") == 1
    settle(client)
    assert client.match_history("ann") == [match]


def test_a_database_that_is_emptied_under_a_worker_is_another_one(client, clock, history, caplog):
    play(client, clock, "ann", "bob")
    settle(client)
    for name in tables(history).keys() - {"matchmaker_version"}:
        sql(history, f"DELETE FROM {name}")
    play(client, clock, "ann", "bob")
    outlive_retention(client, clock)
    assert "another database" in caplog.text
    assert client.status().history.overdue == 1


def test_detaching_moves_the_realm_to_its_workers_database_with_what_waited(client, astray, clock):
    settle(client)
    match = play(astray, clock, "ann", "bob")
    outlive_retention(astray, clock)
    astray.detach_history()
    outlive_retention(astray, clock)
    assert astray.match_history("ann") == [match]
    with pytest.raises(Unavailable, match="another database"):
        client.erase_player("ann")


@pytest.mark.parametrize("history", ["sqlite"], indirect=True)
def test_a_restored_copy_is_the_same_history(client, astray, clock, tmp_path):
    match = play(client, clock, "ann", "bob")
    outlive_retention(client, clock)
    sqlite3.connect(tmp_path / "history.db").backup(sqlite3.connect(tmp_path / "other.db"))
    assert astray.match_history("ann") == [match]
