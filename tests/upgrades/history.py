"""Plays a realm into holding every kind of record and event."""

import random

from matchmaker import Client, Player, Ticket
from matchmaker.store.matches.placement import Answer
from tests.builders import Clock, match_of, party, settle, solo

ARENAS = [{"name": name, "ct": [[0, 0, 0]], "t": [[0, 900, 0]]} for name in ("pit", "yard")]
CONFIG = {
    "ratings": {"elo": {}, "skill": {"model": "openskill"}},
    "queues": {
        "q": {
            "window": {0: 50, 600: 100},
            "rating": "elo",
            "joins_per_minute": 9,
            "bots_after": 5,
            "ticket_ttl": 900,
        },
        "checked": {"accept_within": 500, "split_by": ["version"], "heartbeat_ttl": 400},
        "teams": {"team_size": 2, "rating": "skill", "backfill": True, "quit_penalty": 300},
        "roles": {"team_size": 2, "roles": {"tank": 1, "healer": 1}, "overlap": ["map"], "max_rtt": 80},
        "brief": {"ticket_ttl": 1},
        "closed": {},
    },
    "ladders": {"aim": {"arenas": ARENAS, "rating": "elo", "round_seconds": 500}},
}
DELIVERY = {"delivery": {"mode": "direct", "place_within": 500, "attempt_timeout": 400}}


def play(connection):
    """Returns the client, its clock, and a reconnect token that is still good."""
    clock = Clock()
    client = Client(connection, clock=clock, rng=random.Random(1))
    client.apply(CONFIG)
    _results(client)
    _ladder(client)
    client.submit_many([solo("late", queue="brief"), solo("lonely", 900, allow_bots=True)])
    clock.advance(6)
    settle(client)
    token = _backfills_and_placements(client)
    _waiting(client)
    for change in (client.pause, client.resume, client.drain):
        change("closed")
    (first,) = client.consume("game", "host-1", limit=1)
    assert first.type == "config.applied"
    client.internal.check_in("worker-1")
    client.internal.sample()
    return client, clock, token


def _duel(client, one, other, queue="q", **fields):
    client.submit_many([solo(one, 1500, queue, **fields), solo(other, 1500, queue, **fields)])
    return match_of(client, one).id


def _results(client):
    client.import_ratings(
        "elo", [{"player_id": name, "rating": 1612.5, "games": 3} for name in ("007", "gone")]
    )
    client.erase_rating("elo", "gone")
    client.report(_duel(client, "Zoë", 'a"b'), [1, 2], key="k1")
    cheated = _duel(client, "cheat", "victim")
    client.flag(cheated, "cheat", "input_rate", {"per_second": 900})
    client.report(cheated, [1, 2], key="k2")
    client.invalidate(cheated, by="moderator-1", reason="macro")
    client.void(_duel(client, "void1", "void2"))
    client.assign(_duel(client, "live1", "live2"), {"host": "one"})
    client.create_match("q", [["friend1"], [Player(id="friend2", guest=True)]], match_id="private")
    _duel(client, "no1", "no2", "checked", attributes={"version": "1"})
    client.decline("no1", "no1")
    _duel(client, "yes1", "yes2", "checked", attributes={"version": "2"})
    client.accept("yes1", "yes1")
    client.cancel("never-arrived")


def _ladder(client):
    ladder = client.ladder("aim")
    for name in ("l1", "l2", "l3", "l4", "l5", "l6"):
        ladder.join(name)
    ladder.report(ladder.advance().round, "l2")
    ladder.leave("l6")


def _backfills_and_placements(client):
    client.submit_many([solo(name, None, "teams") for name in ("t1", "t2", "t3", "t4")])
    settle(client)
    parent = match_of(client, "t1").id
    client.begin_play(parent)
    client.leave(parent, "t1")
    client.submit(solo("t5", None, "teams"))
    settle(client)
    client.reconnect(client.disconnect(parent, "t3"))
    for is_open in (False, True):
        client.set_backfill(parent, is_open)

    client.submit_many([solo(name, None, "teams") for name in ("u1", "u2", "u3", "u4")])
    settle(client)

    client.apply(CONFIG | DELIVERY)
    client.leave(parent, "t2")
    client.submit(solo("t6", None, "teams"))
    settle(client)
    client.leave(match_of(client, "u1").id, "u1")
    client.internal.begin_attempts([_duel(client, "placing1", "placing2")])
    failed = _duel(client, "failed1", "failed2")
    client.cancel("failed2")
    (attempt,) = client.internal.begin_attempts([failed])
    client.internal.end_attempts([Answer(attempt, error="full")])
    client.fail_placement(failed)
    return client.disconnect(parent, "t4")


def _waiting(client):
    rich = Player(
        id="rich",
        rating=-40,
        rtt={"eu": 20.5},
        roles=["tank"],
        loadout="heavy",
        blocked=["x"],
        attributes={"n": [1]},
    )
    client.submit(
        Ticket(id="rich", queue="roles", players=[rich], attributes={"map": ["a", "b"]}, connection_id="gw")
    )
    client.submit(
        party("duo", {"d1": 1400, "d2": 1401}, "roles", attributes={"map": "a"}, max_gap=5, region="eu")
    )
    client.submit(solo("t1", 3000, "teams", id="quitter", max_gap=0))
    client.submit(solo("far", 2500))
