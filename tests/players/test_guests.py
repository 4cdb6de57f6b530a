"""A guest costs nobody else a rated team match."""

import pytest

from matchmaker import Player, Ticket
from tests.builders import match_of, settle, solo, statuses

TOP = {"ratings": {"r": {}}}


@pytest.mark.parametrize("shape", [{"team_size": 2}, {"teams": 4}])
def test_tickets_with_a_guest_meet_only_each_other(realm, shape):
    client = realm(TOP, rating="r", **shape)
    client.submit_many([solo("g0", guest=True), *[solo(name) for name in "abc"]])
    settle(client)
    assert client.explain("g0").ruled_out[0].rule == "guests"
    client.submit_many([solo("d"), *[solo(f"g{n}", guest=True) for n in (1, 2, 3)]])
    settle(client)
    assert [(match_of(client, one).player_ids, match_of(client, one).rated) for one in ("a", "g0")] == [
        ([*"abcd"], True),
        (["g0", "g1", "g2", "g3"], False),
    ]


def test_no_guest_is_backfilled_into_a_rated_match(realm):
    client = realm(TOP, rating="r", team_size=2, backfill=True)
    client.submit_many([solo(name) for name in "abcd"])
    settle(client)
    for seat in match_of(client, "a").teams[0].players:
        client.leave(match_of(client, "a").id, seat.id)
    client.submit(Ticket(id="duo", queue="q", players=[Player(id="host"), Player(id="g", guest=True)]))
    client.submit(solo("e"))
    settle(client)
    assert (statuses(client, "duo", "e"), match_of(client, "a").rated) == (["waiting", "matched"], True)


def test_an_unrated_queue_mixes_them(realm):
    client = realm(team_size=2)
    client.submit_many([solo("g", guest=True), *[solo(name) for name in "abc"]])
    settle(client)
    assert statuses(client, "g") == ["matched"]
