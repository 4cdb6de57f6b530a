"""What operators do, its audit entries, and the configuration's history."""

import json

import pytest
from click.testing import CliRunner

from matchmaker import Client, Conflict, Invalid, NotFound
from matchmaker.cli import main
from matchmaker.http.keys import Role
from matchmaker.store.configuration.history import VERSIONS_KEPT
from tests.builders import match_of, solo, statuses
from tests.http.serving import serving


def actions(client):
    return [(entry.action, entry.subject, entry.by) for entry in client.audit_trail()]


def with_window(window):
    return {"queues": {"q": {"window": window}}}


def test_the_history_says_who_changed_what_and_one_step_rolls_back(realm, clock):
    client = realm(window=10)
    with pytest.raises(Conflict, match="no earlier"):
        client.rollback()
    client.pause("q")
    clock.advance(5)
    client.apply(with_window(500), by="op-1", reason="slow night")
    client.apply(with_window(900), dry_run=True)
    newest, first = client.config_history()
    assert (newest.by, newest.reason, newest.at) == ("op-1", "slow night", clock.now)
    assert newest.changes[0].startswith("queues.q.window: ")
    assert client.rollback(dry_run=True) == client.rollback(by="op-2")
    assert client.get_config().queues["q"].window.at(0) == 10
    assert client.status().queues[0].state == "paused"
    assert client.config_history()[0].reason == f"rollback to version {first.version}"
    assert client.rollback(first.version) == []
    assert actions(client) == [("pause", "q", ""), ("rollback", "config", "op-2")]
    with pytest.raises(NotFound, match="no version 99"):
        client.rollback(99)
    with pytest.raises(Invalid, match="version"):
        client.rollback("1")


def test_the_history_is_bounded(realm, redis):
    client = realm(window=1)
    for window in range(2, VERSIONS_KEPT + 5):
        client.apply(with_window(window))
    assert [one.version for one in client.config_history()] == list(range(VERSIONS_KEPT + 4, 4, -1))
    assert len(list(redis.hscan_iter("mm:{default}:configs", "history:*"))) == VERSIONS_KEPT


def test_a_configuration_from_before_the_history_can_be_rolled_back_to(realm, redis):
    client = realm(window=10)
    redis.hdel("mm:{default}:configs", "history", "history:1")
    assert [one.at for one in client.config_history()] == [None]
    client.apply(with_window(500))
    client.rollback()
    assert client.get_config().queues["q"].window.at(0) == 10


def test_clearing_a_queue_cancels_only_what_waits_there(realm):
    client = realm({"queues": {"other": {}}}, window=0, accept_within=30)
    client.submit_many([solo(f"p{rating}", rating) for rating in range(450)])
    client.submit_many([solo("held", 0), solo("elsewhere", queue="other")])
    assert client.clear_queue("q", by="op") == 449
    assert client.get_ticket("p7").reason == "queue_cleared"
    assert statuses(client, "p0", "held", "elsewhere") == ["proposed", "proposed", "waiting"]
    assert actions(client) == [("clear_queue", "q", "op")]
    with pytest.raises(Invalid, match="no queue"):
        client.clear_queue("typo")


@pytest.mark.parametrize("by", ["", "op"])
def test_only_an_operators_cancel_and_void_are_audited_and_spare_the_player(realm, by):
    client = realm({"penalties": {"decline": [60]}}, accept_within=30)
    client.submit_many([solo(name) for name in ("ann", "bob")])
    for _ in range(2):
        assert client.cancel("ann", by=by).status == "cancelled"
    assert bool(client.get_player("ann").locked_until) == (not by)
    client.submit(solo("cy"))
    match_id = match_of(client, "cy").id
    for _ in range(2):
        client.void(match_id, by=by)
    assert actions(client) == ([("cancel", "ann", by), ("void", match_id, by)] if by else [])


def test_the_api_audits_operators_and_a_player_cannot_pose_as_one(redis_url):
    keys = {role: [role] for role in Role}
    with Client(redis_url) as client, serving(redis_url, keys) as api:

        def call(key, method, path, **options):
            reply = api.request(method, f"/v1{path}", headers={"authorization": f"Bearer {key}"}, **options)
            return reply.raise_for_status()

        call("admin", "PUT", "/config?by=op", json=with_window(0))
        call("admin", "PUT", "/config", json=with_window(1))
        assert [one["by"] for one in call("admin", "GET", "/config/history").json()] == [
            "admin key",
            "op",
        ]
        call("admin", "POST", "/config/rollback?version=1")
        client.submit_many([solo(name, rating) for rating, name in enumerate(["ann", "bob", "cy"])])
        call(client.issue_token("ann", "ann").token, "POST", "/tickets/ann/cancel?by=ann")
        call("platform", "POST", "/tickets/bob/cancel?by=support")
        call("admin", "POST", "/queues/q/drain?by=op&reason=patch")
        assert call("admin", "POST", "/queues/q/clear").json() == {"cancelled": 1}
        call("admin", "POST", "/queues/q/resume")
        for key in ("game_server", "moderator"):
            client.create_match("q", [[f"{key}-a"], [f"{key}-b"]], match_id=key)
            call(key, "POST", f"/matches/{key}/void")
        assert actions(client) == [
            ("rollback", "config", "admin key"),
            ("cancel", "bob", "support"),
            ("drain", "q", "op"),
            ("clear_queue", "q", "admin key"),
            ("resume", "q", "admin key"),
            ("void", "moderator", "moderator key"),
        ]


def test_new_commands_ask_only_on_a_terminal_and_yes_skips_it(redis_url, monkeypatch):
    def run(*words, answer=None):
        return CliRunner().invoke(main, ["--redis", redis_url, *words], input=answer, env={"USER": "op"})

    with Client(redis_url) as client:
        client.apply(with_window(0))
        client.apply(with_window(1))
        client.submit(solo("ann"))
        client.create_match("q", [["x"], ["y"]], match_id="m")
        commands = [("queue", "clear", "q"), ("config", "rollback"), ("match", "void", "m")]
        with monkeypatch.context() as terminal:
            for module in ("queues", "configuration", "matches"):
                terminal.setattr(f"matchmaker.cli.commands.{module}.on_terminal", lambda: True)
            assert [run(*words, answer="n\n").exit_code for words in commands] == [1, 1, 1]
            assert actions(client) == []
            assert run(*commands[0], "--yes").stdout == "Cancelled 1 ticket in queue q.\n"
            assert run(*commands[1], answer="y\n").exit_code == 0
        assert run(*commands[2]).exit_code == 0
        assert actions(client) == [
            ("clear_queue", "q", "op"),
            ("rollback", "config", "op"),
            ("void", "m", "op"),
        ]
        listed = [json.loads(line) for line in run("config", "history", "--json").stdout.splitlines()]
        assert [one["version"] for one in listed] == [3, 2, 1]
        assert "rollback to version 1" in " ".join(run("config", "history").stdout.split())
