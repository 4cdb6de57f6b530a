"""An assignment's `per_player` table, through backfills."""

import pytest

from matchmaker import Conflict, Invalid
from tests.builders import match_of, settle, solo

FIRST = {"host": "h", "per_player": {"a": 1, "b": 2}}


def backfill(client):
    client.submit_many([solo("a"), solo("b")])
    settle(client)
    parent = client.assign(match_of(client, "a").id, FIRST)
    client.leave(parent.id, "b")
    client.submit(solo("c"))
    settle(client)
    return match_of(client, "c")


@pytest.mark.parametrize("top", [{}, {"delivery": {}}], ids=["ready at once", "placed"])
def test_a_backfill_adds_its_own_entries_to_the_parents_server(realm, top):
    client = realm(top, backfill=True)
    late = backfill(client)
    for _ in range(2):
        client.assign(late.id, {"per_player": {"c": 3}})
    assert client.get_ticket("c").assignment == {"host": "h", "per_player": {"c": 3}}
    assert client.get_ticket("a").assignment == FIRST
    with pytest.raises(Conflict):
        client.assign(late.id, {"per_player": {"c": 4}})


def test_a_backfill_inherits_nobody_elses_entry(realm):
    client = realm({"delivery": {}}, backfill=True)
    assert client.assign(backfill(client).id, {}).assignment == {"host": "h", "per_player": {}}


def test_it_must_be_a_table(realm):
    client = realm()
    with pytest.raises(Invalid, match="per_player"):
        client.assign(client.create_match("q", [["a"], ["b"]]).id, {"per_player": ["a"]})
