"""The example plug-in, built and installed as its user would."""

import subprocess
import sys
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from matchmaker import Client, Invalid
from matchmaker.rules.registry import rule_class

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"
CONFIG = {"queues": {"wars": {"rules": {"clans": {"kind": "rivals", "attribute": "clan"}}}, "duel": {}}}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    (wheel,) = WheelBuilder(str(EXAMPLE)).build(directory=str(folder), versions=["standard"])
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--target", folder / "site", wheel]
    subprocess.run(install, check=True)
    return str(folder / "site")


@pytest.fixture
def have_plugin(installed, monkeypatch):
    def have(present):
        monkeypatch.setattr(
            sys, "path", [path for path in sys.path if path != installed] + [installed] * present
        )
        rule_class.cache_clear()

    yield have
    rule_class.cache_clear()


def ticket(name, clan, queue="wars"):
    return {"id": name, "queue": queue, "players": [{"id": name, "rating": 0, "attributes": {"clan": clan}}]}


def test_an_installed_kind_binds_and_explains_itself(have_plugin, redis, clock):
    client = Client(redis, clock=clock)
    with pytest.raises(Invalid, match="there is no kind 'rivals'; install its package"):
        client.apply(CONFIG)
    have_plugin(True)
    client.apply(CONFIG)
    client.submit_many([ticket("a", "wolves"), ticket("b", "wolves")])
    while client.tick():
        pass
    assert "in the same clan, and clans keeps" in client.explain("a").ruled_out[0].message
    client.submit(ticket("c", "bears"))
    while client.tick():
        pass
    assert client.get_match(client.get_ticket("a").match_id).player_ids == ["a", "c"]


def test_a_process_without_the_kind_refuses_that_queue_and_leaves_it_to_others(
    have_plugin, redis, clock, caplog
):
    have_plugin(True)
    equipped = Client(redis, clock=clock)
    equipped.apply(CONFIG)
    equipped.submit_many([ticket("a", "wolves"), ticket("b", "bears")])
    have_plugin(False)
    lacking = Client(redis, clock=clock)
    with pytest.raises(Invalid, match="queue 'wars' needs the kind 'rivals' for its rule 'clans'"):
        lacking.submit(ticket("c", "bears"))
    assert lacking.submit_many([ticket(name, "", "duel") for name in "de"])[1].status == "matched"
    while lacking.tick():
        pass
    assert lacking.get_ticket("a").status == "waiting"
    assert "needs the kind 'rivals'" in caplog.text
    lacking.pause("duel")
    have_plugin(True)
    clock.advance(1)
    while equipped.tick():
        pass
    assert equipped.get_ticket("a").status == "matched"
