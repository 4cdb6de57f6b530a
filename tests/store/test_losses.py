"""What `apply` would take away, it says, and takes only when forced."""

from functools import partial

import pytest

from matchmaker import Conflict
from tests.builders import settle, solo, statuses


def warned(changes):
    return [line for line in changes if line.startswith("warning: ")]


@pytest.mark.parametrize("key", ["retention", "event_retention", "max_events"])
def test_a_file_that_omits_a_long_retention_is_refused(realm, key):
    client = realm()
    assert not warned(client.apply({"queues": {"q": {}}, key: 10**7}))
    (line,) = warned(client.apply({"queues": {"q": {}}}, dry_run=True))
    assert line.startswith(f"warning: {key} falls")
    for lose in (partial(client.apply, {"queues": {"q": {}}}), client.rollback):
        with pytest.raises(Conflict, match=f"^{key} falls.*force=True"):
            lose()
        assert getattr(client.get_config(), key) == 10**7
        assert warned(lose(force=True)) == [line]
        client.rollback()


@pytest.mark.parametrize("before", [[], ["bow", "axe"]])
def test_tickets_with_a_loadout_that_goes_are_counted_and_end(realm, before):
    client = realm({"queues": {"other": {}}}, loadouts=before, window=0)
    client.submit_many([solo(f"axe{n}", n, loadout="axe") for n in range(3)])
    client.submit_many(
        [solo("bow", 10, loadout="bow"), solo("none", 20), solo("away", queue="other", loadout="axe")]
    )
    narrower = {"queues": {"q": {"loadouts": ["bow"]}, "other": {}}}
    (line,) = warned(client.apply(narrower, dry_run=True))
    assert "queues.q.loadouts: 3 tickets" in line
    with pytest.raises(Conflict):
        client.apply({"queues": {"q": {"loadouts": ["bow"]}}}, force=True)
    with pytest.raises(Conflict, match="3 tickets"):
        client.apply(narrower)
    assert statuses(client, "axe0") == ["waiting"]
    assert warned(client.apply(narrower, force=True)) == [line]
    settle(client)
    assert {client.get_ticket(f"axe{n}").reason for n in range(3)} == {"loadout_removed"}
    assert statuses(client, "axe0", "bow", "none", "away") == ["cancelled", "matched", "matched", "waiting"]


def test_a_held_ticket_does_not_wait_again_with_such_a_loadout(realm):
    client = realm({"delivery": {}})
    match_id = client.submit_many([solo("ann", loadout="axe"), solo("bob")])[1].match_id
    client.apply({"delivery": {}, "queues": {"q": {"loadouts": ["bow"]}}}, force=True)
    client.fail_placement(match_id)
    assert statuses(client, "ann", "bob") == ["cancelled", "waiting"]
    assert client.get_ticket("ann").reason == "loadout_removed"
