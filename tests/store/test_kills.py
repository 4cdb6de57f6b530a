"""A call is killed after each of its requests in turn, and made again. It must count once, and whole."""

import re
from itertools import count

import pytest
import redis as redis_py

from matchmaker import Client
from tests.builders import Clock, match_of, settle, solo
from tests.kills import killed_after
from tests.upgrades.dumps import dump, load

CONFIG = {
    "ratings": {"r": {}},
    "queues": {"q": {"rating": "r", "window": 0}, "asked": {"accept_within": 60}},
    "penalties": {"decline": [60]},
}
NARROWER = CONFIG | {"queues": CONFIG["queues"] | {"q": CONFIG["queues"]["q"] | {"loadouts": ["bow"]}}}
SIGNED = {"by": "kim", "reason": "why"}
CALLS = {
    "adjust_rating": (["r", "ann", 25], SIGNED | {"key": "k"}),
    "apply": ([NARROWER], {"force": True}),
    "cancel": (["yes"], {}),
    "clear_queue": (["q"], {}),
    "create_match": (["q", [["x"], ["y"]]], {"key": "k"}),
    "decline": (["yes", "yes"], {}),
    "drop_connection": (["gateway"], {}),
    "erase_player": (["ann"], SIGNED),
    "erase_rating": (["r", "ann"], SIGNED),
    "import_ratings": (["r", [{"player_id": f"p{n}", "rating": n} for n in range(201)]], {}),
    "invalidate_player": (["ann"], SIGNED),
    "pause": (["q"], {}),
    "rollback": ([], {"key": "k", "force": True}),
}
# These are audited when they begin, so the trail has an entry for each attempt.
AUDITED_FIRST = ("clear_queue", "import_ratings")


def prepare(client):
    client.apply(CONFIG | {"retention": 5_000})
    client.apply(CONFIG | {"retention": 5_000, "max_events": 10}, force=True)
    client.apply(CONFIG, force=True)
    for game, rival in enumerate(["bob", "cy"]):
        client.submit_many([solo("ann", id=f"t{game}"), solo(rival)])
        client.report(match_of(client, rival).id, [1, 2])
    client.submit_many([solo(f"w{n}", n, loadout="axe", connection_id="gateway") for n in range(3)])
    client.submit_many([solo("yes", queue="asked"), solo("other", queue="asked")])


def outcome(client, call):
    settle(client)
    assert client.check().violations == []
    seen = [
        [one.version for one in client.config_history()],
        sorted((one.ticket.id, one.state.status, one.state.reason) for one in client.scan_tickets()[1]),
        sorted(
            (one.player_ids, one.status, one.result and one.result.invalidated)
            for one in client.list_matches()
        ),
        [(one.player_id, one.rating, one.games) for one in client.leaderboard("r", 1_000)],
        [entry.action for entry in client.audit_trail() if call not in AUDITED_FIRST],
        client.get_player("yes").offences,
    ]
    # However many attempts it took, one placeholder stands for an erased player.
    assert len(set(re.findall(r"erased-\w+", str(seen)))) <= 1
    return re.sub(r"erased-\w+", "erased", str(seen))


@pytest.mark.parametrize("call", CALLS)
def test_a_call_that_is_killed_anywhere_and_repeated_counts_once(redis_url, call):
    args, options = CALLS[call]
    connection, clock = redis_py.Redis.from_url(redis_url, decode_responses=True), Clock()
    prepare(Client(connection, clock=clock))
    start, outcomes = dump(connection), []
    for requests in count():
        connection.flushall()
        load(connection, start)
        op = getattr(Client, call).__wrapped__
        killed = killed_after(requests, Client(connection, clock=clock), op, *args, **options)
        client = Client(connection, clock=clock)
        getattr(client, call)(*args, **options)
        outcomes.append(outcome(client, call))
        assert outcomes[-1] == outcomes[0], f"killed after {requests} requests"
        if not killed:
            break
