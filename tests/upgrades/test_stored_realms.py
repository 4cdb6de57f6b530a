"""What a release stored, every later one opens. Never edit or remove a released dump."""

import json
from pathlib import Path

import pytest

from matchmaker import Client
from tests.builders import Clock, match_of, settle, solo, statuses
from tests.upgrades.dumps import load, losses

HERE = Path(__file__).parent


@pytest.fixture(params=sorted(path.name for path in HERE.glob("format-*.json")))
def stored(request, redis, monkeypatch):
    monkeypatch.delenv("MATCHMAKER_SECRET", raising=False)
    realm = json.loads((HERE / request.param).read_text(encoding="utf-8"))
    load(redis, realm["keys"])
    clock = Clock(realm["now"])
    return Client(redis, clock=clock), clock, realm


def test_a_stored_realm_opens_whole(stored):
    client, _, realm = stored
    assert losses(realm, client) == []
    assert client.check().violations == []


def test_a_stored_realm_goes_on_where_it_stopped(stored, redis):
    client, clock, realm = stored
    assert client.submit(solo("Zoë")).status == "matched"
    assert client.submit(solo("near", 2510)).status == "placing"
    assert client.accept("yes2", "yes2").status == "placing"
    assert [state.id for state in client.drop_connection("gw")] == ["rich"]
    assert client.invalidate(match_of(client, "Zoë").id, by="moderator-1", reason="test").result.invalidated
    assert client.get_rating("elo", "Zoë").rating == 1500
    client.assign(match_of(client, "t6").id, {})
    teams = client.reconnect(realm["token"])
    assert "t6" in teams.player_ids
    assert len(client.report(teams.id, [1, 2]).result.changes) == 6
    assert [arena.player_ids for arena in client.ladder("aim").advance().arenas] == [
        ["l2", "l3"],
        ["l1", "l4"],
    ]
    clock.advance(1_000)
    settle(client)
    assert statuses(client, "duo", "failed1", "placing1") == ["expired"] * 3
    assert client.check().violations == []
    for _ in range(2):
        clock.advance(100_000)
        settle(client)
    assert not redis.exists("mm:{default}:tickets", "mm:{default}:matches")
