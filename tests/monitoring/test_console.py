"""What the dashboard's pages read."""

import random

import pytest

from matchmaker import Client, Invalid
from matchmaker.http.keys import Role
from matchmaker.store.console import players, searching
from matchmaker.store.format import migrations
from tests.builders import match_of, party, settle, solo
from tests.history.playing import CONFIG, outlive_retention, play
from tests.http.serving import serving


def found(client, text):
    return [(hit.kind, hit.id) for hit in client.internal.search(text).hits]


@pytest.mark.parametrize("pasted", ["{}", " {}\t\n", "\u200b{}", '"{}"', "{:.8}", "`{:.8}…` "])
def test_a_match_is_found_as_it_is_pasted(realm, pasted):
    client = realm(window=10)
    client.submit_many([solo("ann"), solo("bob")])
    match_id = match_of(client, "ann").id
    assert found(client, pasted.format(match_id)) == [("match", match_id)]


def test_a_search_keeps_an_ids_own_spaces_and_has_no_wildcards(realm):
    client = realm(window=0)
    client.submit_many([solo(" ann", 1, id="a*[b]\\1"), solo("ann", 2, id="axxb-2"), solo("same", 3)])
    assert (found(client, " ann"), found(client, "ann ")) == ([("player", " ann")], [("player", "ann")])
    assert found(client, "a*[b]\\") == [("ticket", "a*[b]\\1")]
    assert found(client, "****") == found(client, "axx") == found(client, " ") == []
    assert found(client, "same") == [("player", "same"), ("ticket", "same")]


def test_a_search_says_when_there_may_be_more(realm):
    client = realm(window=0)
    client.submit_many([solo(f"p{n}", n, id=f"ticket-{n}") for n in range(30)])
    findings = client.internal.search("ticket-")
    assert (len(findings.hits), findings.partial) == (searching.MOST_HITS, True)


def test_after_retention_the_history_answers(redis_url, clock, tmp_path):
    with Client(redis_url, clock=clock, history=f"sqlite:///{tmp_path}/history.db") as client:
        client.apply(CONFIG)
        match = play(client, clock, "ann", "bob")
        outlive_retention(client, clock)
        assert found(client, match.id) == found(client, match.id[:8]) == [("match", match.id)]
        unarchived = play(client, clock, "bob", "ann")
        assert [one.id for one in client.internal.past("ann").matches] == [unarchived.id, match.id]


def test_while_the_history_is_away_redis_answers(redis_url, clock, tmp_path):
    playing = Client(redis_url, clock=clock)
    playing.apply(CONFIG)
    match = play(playing, clock, "ann", "bob")
    with Client(redis_url, clock=clock, history=f"sqlite:///{tmp_path}/no/such/folder.db") as client:
        past = client.internal.past("ann")
        assert ([one.id for one in past.matches], "history" in past.problem) == ([match.id], True)
        assert found(client, match.id) == found(client, match.id[:8]) == [("match", match.id)]


def test_a_large_realm_without_a_history_is_not_scanned(redis_url, clock, monkeypatch):
    client = Client(redis_url, clock=clock)
    client.apply(CONFIG)
    ids = [play(client, clock, "ann", "bob").id for _ in range(7)][::-1]
    past = client.internal.past("ann")
    assert (past.reach, [match.id for match in past.matches]) == ("retention", ids)
    monkeypatch.setattr(players, "MOST_SCANNED", 6)
    past = client.internal.past("ann")
    assert (past.reach, [match.id for match in past.matches]) == ("tickets", ids[:5])


def test_holds_count_players_and_explain_only_a_sample(realm):
    client = realm(window=10, team_size=2)
    client.submit_many([party(f"t{n}", {f"a{n}": 100 * n, f"b{n}": 100 * n}) for n in range(45)])
    holds = client.internal.holds("q")
    assert (holds.waiting, holds.sampled) == (45, 30)
    assert [(hold.rule, hold.players) for hold in holds.holds] == [("window", 60)]
    client.submit_many([solo(f"p{n}", 10_000 + 100 * n) for n in range(455)])
    holds = client.internal.holds("q")
    assert holds.waiting == 500
    assert 0 < holds.sampled < 15


def test_the_audit_trail_is_read_backwards_and_only_by_a_moderator(redis_url):
    client = Client(redis_url)
    client.apply({"queues": {"q": {}}})
    for switch in (client.pause, client.drain, client.resume):
        switch("q", by="olga")
    newest = client.internal.latest_entries()[0]
    with serving(redis_url, {Role.READ_ONLY: "reader", Role.MODERATOR: "mod"}) as http:
        url = f"/dashboard/audit?before={newest.id}"
        older = http.get(url, headers={"Authorization": "Bearer mod"}).json()
        assert [entry["action"] for entry in older] == ["drain", "pause"]
        assert http.get(url, headers={"Authorization": "Bearer reader"}).status_code == 403
        for page in ("search?text=a", "ticket?id=a", "player?id=a", "past?id=a", "holds?queue=q", "audit"):
            assert http.get(f"/dashboard/{page}").status_code == 401


def test_a_period_has_its_quality_unless_the_first_release_sampled_it(realm, redis, clock):
    client = realm(team_size=2)
    client.internal.sample()
    client.submit_many([party("a", {"a1": 1400, "a2": 1600}), party("b", {"b1": 1540, "b2": 1540})])
    while client.tick():
        pass
    clock.advance(5)
    client.internal.sample()
    quality, period = match_of(client, "a").quality, client.internal.trends(60)["q"].overall
    assert (period.spread, period.player_spread) == (40, quality.spread)
    assert period.imbalance == pytest.approx(quality.imbalance, abs=1e-4)

    ((first, at),) = redis.zpopmin("mm:{default}:samples")
    text = first.decode() if isinstance(first, bytes) else first
    redis.zadd("mm:{default}:samples", {text.partition("\nq+")[0]: at})
    period = client.internal.trends(60)["q"].overall
    assert (period.human_per_minute, period.spread, period.cancelled_per_minute) == (12, None, None)


def test_the_history_opens_in_a_process_that_lacks_a_plug_in(realm, redis, clock):
    client = realm(rules={"r": {"kind": "distinct", "attribute": "clan"}})
    client.pause("q")
    for name, field in (("meta", "config"), ("configs", "history:1")):
        key = f"mm:{{{client.realm}}}:{name}"
        redis.hset(key, field, redis.hget(key, field).replace(b"distinct", b"clans"))
    lacking = Client(redis, clock=clock)
    assert [one.version for one in lacking.config_history()] == [1]
    lacking.apply({"queues": {"q": {}}})
    with pytest.raises(Invalid, match="there is no kind 'clans'"):
        lacking.rollback()


def test_waiting_players_are_counted_through_matches_requeues_and_cancels(realm):
    def counted():
        queues = client.status().queues
        return {one.name: (one.waiting, one.waiting_players, one.visiting_players) for one in queues}

    client = realm()
    client.apply({"queues": {name: {"team_size": 4, "accept_within": 9} for name in ("q", "r")}})
    client.submit(party("four", dict.fromkeys("abcd", 1500), also=["r"]))
    client.submit(party("three", dict.fromkeys("xyz", 1500)))
    assert (before := counted()) == {"q": (2, 7, 0), "r": (1, 4, 4)}
    client.submit(solo("one"))
    settle(client)
    assert counted() == {"q": (0, 0, 0), "r": (0, 0, 0)}
    client.decline("one", "one")
    assert counted() == before

    realm_of = client.internal._subject
    client._driver.redis.hset(
        realm_of.prefix + "stats", mapping={"q companions": 0, "r visiting companions": 9}
    )
    for queue, following in (("", "r"), ("r", "")):
        assert client._driver.run(migrations._count_players(realm_of, queue)) == following
    assert counted() == before
    client.cancel("four")
    assert counted() == {"q": (1, 3, 0), "r": (0, 0, 0)}


@pytest.mark.parametrize("keys", [{}, {"accept_within": 3}, {"split_by": ["map"]}])
def test_the_count_of_waiting_players_agrees_with_the_tickets_whatever_happens(realm, clock, keys):
    client, rng = realm(), random.Random(7)
    client.apply(
        {"queues": {name: {"team_size": 3, "window": 200, "ticket_ttl": 9, **keys} for name in "qr"}}
    )
    for step in range(80):
        ratings = {f"p{step}-{n}": rng.randrange(1_300, 1_700) for n in range(rng.randint(1, 3))}
        also = ["r"] * (rng.random() < 0.2)
        client.submit(party(f"t{step}", ratings, also=also, attributes={"map": "dust"}))
        if rng.random() < 0.2:
            client.cancel(f"t{rng.randint(0, step)}")
        clock.advance(0.5)
        settle(client)
        for queue in client.status().queues:
            sizes = [len(one.ticket.players) for one in client.list_tickets(queue.name)]
            assert (queue.waiting, queue.waiting_players) == (len(sizes), sum(sizes))
    assert keys.get("accept_within") or client.status().queues[0].human_matches > 3
