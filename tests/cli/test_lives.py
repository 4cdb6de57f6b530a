"""The made-up players of `up --traffic`."""

import random

import pytest

from matchmaker import Client, Config
from matchmaker.cli.devstack.lives import MadeUpPlayers
from tests.builders import events, settle, solo
from tests.monitoring.programs import ROOT

FILES = sorted([*ROOT.glob("examples/*.toml"), *ROOT.glob("matchmaker/cli/templates/*.toml")])


def live(client, clock, turns, arrivals, until=lambda: False):
    players = MadeUpPlayers(client, random.Random(turns), clock)
    for _ in range(turns):
        players.take_turn(arrivals)
        settle(client)
        clock.advance(4)
        if until():
            break


@pytest.mark.parametrize("file", FILES, ids=lambda path: path.name)
def test_they_reach_a_result_under_any_configuration(file, redis_url, clock):
    with Client(redis_url, clock=clock) as client:
        client.apply(Config.load(file))
        results = lambda: {"match.finished", "ladder.decided"} & {event.type for event in events(client)}  # noqa: E731
        live(client, clock, 40, 20, until=results)
        assert results()
        status = client.status()
        assert (status.refusals, sum(queue.expired + queue.requeued for queue in status.queues)) == ({}, 0)


def test_they_come_in_parties_come_back_and_leave_others_matches_alone(redis_url, clock):
    with Client(redis_url, clock=clock) as client:
        client.apply({"ratings": {"r": {}}, "queues": {"q": {"team_size": 2, "rating": "r"}}})
        client.submit(solo("ann"))
        live(client, clock, 15, 12)
        assert client.get_player("ann").match.status == "ready"
        assert max(row.games for row in client.leaderboard("r")) > 1
        assert any(len(match.ticket_ids) < 4 for match in client.list_matches(limit=100))
