"""What players can make a realm hold is bounded, and harms only their own queue."""

import pytest

from matchmaker import RateLimited
from matchmaker.lifecycle.turnover import LEAVERS_KEPT
from tests.builders import match_of, settle, solo, statuses


def test_junk_split_values_close_only_their_own_queue_to_new_pools(realm, monkeypatch):
    monkeypatch.setattr("matchmaker.store.configuration.queues.MAX_POOLS", 50)
    client = realm(
        {"queues": {"other": {"split_by": ["version"], "window": 0}}}, split_by=["version"], window=0
    )

    def ticket(name, version, queue="q", rating=0):
        return solo(name, rating, queue, attributes={"version": str(version)})

    outcomes = client.submit_many([ticket(f"junk{n}", n) for n in range(52)])
    assert [type(one) for one in outcomes[50:]] == [RateLimited] * 2
    assert outcomes[50].retry_after > 0
    assert client.status().refusals == {"rate_limited": 2}
    client.submit_many([ticket(f"crowd{n}", "a", "other", n) for n in range(60)])
    assert client.submit(ticket("elsewhere", "b", "other")).status == "waiting"
    assert client.submit(ticket("known", 7, rating=5)).status == "waiting"
    client.cancel("junk0")
    assert client.submit(ticket("next", "new")).status == "waiting"
    with pytest.raises(RateLimited, match="queue 'q'"):
        client.submit(ticket("last", "newer"))


@pytest.mark.parametrize("redis", ["real"], indirect=True)
@pytest.mark.parametrize("delivery", [{}, {"delivery": {}}])
def test_constant_turnover_leaves_a_match_bounded_filled_and_rated(realm, redis, delivery):
    client = realm({"ratings": {"r": {}}, **delivery}, team_size=2, backfill=True, rating="r")
    client.submit_many(map(solo, "abcd"))
    settle(client)
    match_id = client.assign(match_of(client, "a").id, {"port": 1}).id
    leaver, sizes = "a", []
    for number in range(3 * LEAVERS_KEPT):
        client.leave(match_id, leaver)
        leaver = client.submit(solo(f"p{number:03}")).id
        settle(client)
        client.assign(match_of(client, leaver).id, {"port": 1})
        if number == 0:
            client.begin_play(match_id)
        elif number == 1:
            client.flag(match_id, leaver, "speed")
        sizes.append(redis.hstrlen("mm:{default}:matches", match_id))
    assert max(sizes) < sizes[LEAVERS_KEPT + 3] * 1.02
    assert statuses(client, leaver) == ["matched"]
    assert (match_of(client, "p002").status, match_of(client, "p002").reason) == ("finished", "players_left")
    assert client.status().live_matches <= LEAVERS_KEPT + 4
    match = client.get_match(match_id)
    assert [entry.player_id for entry in match.timeline if entry.type == "flagged"] == ["p001"]
    assert ("p001" in match.player_ids, "p002" in match.player_ids) == (True, False)
    ranks = [2 if "a" in [seat.id for seat in team.players] else 1 for team in match.teams]
    losses = {
        one.player_id for one in client.report(match_id, ranks).result.changes if one.after < one.before
    }
    assert {"a", "p000"} <= losses
