"""The `parties` and `rematch` rules, and `widen_by = "mean"`."""

import random
from collections import Counter

import pytest

from matchmaker import Invalid
from tests.builders import events, match_of, party, settle, solo, statuses

STACKS = {"kind": "parties", "max": 1}
NO_REMATCH = {"fresh": {"kind": "rematch", "within": 600}}


def stack(name, size=5, rating=1500):
    return party(name, {f"{name}{n}": rating for n in range(size)})


def solos(name, count=5, rating=1500):
    return [solo(f"{name}{n}", rating) for n in range(count)]


def queue_again(client, *names):
    client.submit_many([solo(name, id=f"{name} again") for name in names])
    settle(client)
    return statuses(client, *[f"{name} again" for name in names])


def duel(client, a="a", b="b"):
    client.submit_many([solo(a), solo(b)])
    settle(client)
    return match_of(client, a)


@pytest.mark.parametrize("ticking", [False, True])
def test_parties_meet_parties_and_solos_meet_solos(realm, ticking):
    client = realm(team_size=5, rules={"stacks": STACKS})
    for ticket in (stack("first"), *solos("a"), stack("second"), *solos("b")):
        client.submit(ticket)
        if ticking:
            settle(client)
    settle(client)
    assert match_of(client, "first").ticket_ids == ["first", "second"]
    assert len(match_of(client, "a0").ticket_ids) == 10


def test_a_stack_meets_solos_once_the_rule_is_lifted(realm, clock):
    client = realm(team_size=5, rules={"stacks": STACKS | {"until": 60}})
    client.submit_many([stack("five"), *solos("a")])
    clock.advance(59)
    settle(client)
    assert statuses(client, "five") == ["waiting"]
    assert "stacks" in client.explain("five").model_dump_json()
    clock.advance(1)
    settle(client)
    assert match_of(client, "five").quality.party_gap == 4


@pytest.mark.parametrize("seed", range(3))
def test_the_fair_split_and_the_sides_keep_the_rules_in_a_crowd(realm, seed):
    keys = {"team_split": "fair", "fair_weights": {"parties": 0}, "sides": "random"}
    client, rng = (
        realm(team_size=5, window=200, rules={"stacks": STACKS} | NO_REMATCH, **keys),
        random.Random(seed),
    )
    tickets = [
        stack(f"t{n}.", rng.choice([1, 1, 1, 1, 2, 3, 4, 5]), round(rng.gauss(1500, 100))) for n in range(120)
    ]
    for turn in range(2):
        client.submit_many([ticket.model_copy(update={"id": f"{ticket.id}{turn}"}) for ticket in tickets])
        settle(client)
    matches = [event.data for event in events(client, "match.ready")]
    seated = sum(len(match["ticket_ids"]) for match in matches)
    assert seated > 0.75 * 2 * len(tickets)
    assert max(match["quality"]["party_gap"] for match in matches) == 1
    met = Counter(
        frozenset((a["id"], b["id"]))
        for match in matches
        for a in match["teams"][0]["players"]
        for b in match["teams"][1]["players"]
    )
    assert max(met.values()) == 1


def test_opponents_meet_again_only_once_the_time_is_up(realm, clock):
    client = realm(rules=NO_REMATCH)
    duel(client)
    assert queue_again(client, "a", "b") == ["waiting", "waiting"]
    assert [each.rule for each in client.explain("a again").ruled_out] == ["fresh"]
    clock.advance(599)
    settle(client)
    assert statuses(client, "a again") == ["waiting"]


def test_the_pool_is_looked_at_again_when_the_time_is_up(realm, clock):
    client = realm(rules=NO_REMATCH, ticket_ttl=900)
    duel(client)
    queue_again(client, "a", "b")
    clock.advance(600)
    settle(client)
    assert statuses(client, "a again") == ["matched"]


def test_the_time_counts_from_the_end_of_a_long_game(realm, clock):
    client = realm(rules=NO_REMATCH)
    match = duel(client)
    clock.advance(1800)
    client.report(match.id, [1, 2])
    assert queue_again(client, "a", "b") == ["waiting", "waiting"]
    client.submit(solo("c"))
    settle(client)
    assert match_of(client, "c").player_ids == ["a", "c"]


def test_former_opponents_may_be_teammates(realm):
    client = realm(team_size=2, rules=NO_REMATCH)
    client.submit_many(solos("p", 4))
    settle(client)
    a, b = (team.players[0].id for team in match_of(client, "p0").teams)
    client.submit_many([solo("strong", 1600), solo("weak", 1450)])
    assert queue_again(client, a, b) == ["matched", "matched"]
    assert {a, b} in [{seat.id for seat in team.players} for team in match_of(client, "weak").teams]


def test_a_backfill_does_not_bring_a_recent_opponent_back(realm):
    client = realm(team_size=2, backfill=True, min_players=2, rules=NO_REMATCH)
    client.report(duel(client).id, [1, 2])
    client.submit(solo("c"))
    assert queue_again(client, "a") == ["matched"]
    assert queue_again(client, "b") == ["matched"]
    assert {"a", "b"} in [{seat.id for seat in team.players} for team in match_of(client, "c").teams]


def test_a_weighted_rematch_is_avoided_but_never_prevented(realm):
    client = realm(rules={"fresh": NO_REMATCH["fresh"] | {"weight": 100}})
    duel(client)
    duel(client, "c", "d")
    assert queue_again(client, "c", "d") == ["matched", "matched"]
    client.submit_many([solo("a", id="a again"), solo("b", id="b again"), solo("other", 1550)])
    settle(client)
    assert match_of(client, "other").player_ids == ["a", "other"]


@pytest.mark.parametrize("within", [0, "inf", -1, {0: 60, 30: 600}])
def test_a_rematch_rule_must_lapse_and_only_relax(realm, within):
    with pytest.raises(Invalid, match="within"):
        realm(rules={"fresh": {"kind": "rematch", "within": within}})


@pytest.mark.parametrize(("widen_by", "status"), [("oldest", "matched"), ("mean", "waiting")])
def test_one_long_wait_opens_the_window_for_nine_newcomers_only_by_oldest(realm, clock, widen_by, status):
    client = realm(team_size=5, window={0: 100, 180: "inf"}, widen_by=widen_by)
    client.submit(solo("star", 2500))
    clock.advance(181)
    client.submit_many(solos("p", 9, 1750))
    settle(client)
    assert statuses(client, "star", "p0") == [status, status]
    client.submit(solo("tenth", 1750))
    settle(client)
    assert statuses(client, "star", "p0") == [status, "matched"]
