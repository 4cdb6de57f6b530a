"""Pools that once stalled the planner, or on which its searches disagreed. Work is counted, not timed."""

import random
from pathlib import Path

import pytest

from benchmarks import large_matches
from matchmaker import Config, Player, Ticket
from matchmaker.matching.explain import diagnosis
from matchmaker.matching.planner import Planner
from matchmaker.matching.queue_rules import Rules
from matchmaker.rules.candidates import PastMatch
from tests import oracle
from tests.builders import match_of, settle, solo, statuses
from tests.matching.builders import NOW, left_over, plans, rules_for, ticket
from tests.rules.builders import player

RANKED = Config.load(Path(__file__).parents[2] / "examples" / "ranked-5v5.toml")


def steps_a_ticket(backlog, seed):
    rng, rules = random.Random(seed), Rules(RANKED.queues["ranked"], RANKED.ratings["ranked"])

    def arrival(name, role, created_ms):
        made = ticket(name, round(rng.gauss(1500, 300)), roles=[role], rtt={rng.choice(["eu", "us"]): 40})
        made.created_ms, member = created_ms, made.members[0]
        member.mu, member.sigma, member.attributes = member.rating / 60, 4, {}
        return made

    planner = Planner(
        rules, [arrival(f"d{n}", "damage", NOW - rng.randrange(50_000)) for n in range(backlog)]
    )
    assert not any(planner.plan(NOW))
    before, made = planner.pool.meter.steps, 0
    for number, role in enumerate(rng.choices(["tank", "healer", "damage"], [16, 20, 64], k=400)):
        planner.add(arrival(f"t{number}", role, now_ms := NOW + 50 * number))
        made += len(list(filter(None, planner.plan(now_ms))))
    assert made >= 20
    assert not planner.budget.anchors()
    return (planner.pool.meter.steps - before) / 400


@pytest.mark.parametrize("seed", [1, 2])
def test_ranked_5v5_with_few_tanks_costs_little_and_hardly_more_with_ten_times_the_backlog(seed):
    usual = steps_a_ticket(300, seed)
    assert usual < 1_500
    assert steps_a_ticket(3_000, seed) < 2 * usual


def candidates_of(tickets):
    found = []
    for each in tickets:
        players = each["players"]
        made = ticket(
            each["id"], *[p["rating"] for p in players], roles=[" ".join(p["roles"]) for p in players]
        )
        for member, given in zip(made.members, players):
            member.id = given["id"]
        made.blocked = frozenset(name for given in players for name in given["blocked"])
        found.append(made)
    return found


def steps_to_the_first_match(rules, pool):
    planner = Planner(rules, pool)
    match = next(filter(None, planner.plan(NOW)))
    assert oracle.violations(rules.queue, None, match, NOW) == []
    assert sum(len(each.members) for each in match.tickets) == rules.size
    return planner.pool.meter.steps


@pytest.mark.parametrize("players", [600, 6_000])
@pytest.mark.parametrize("shape", large_matches.SHAPES)
def test_the_first_large_match_comes_soon_however_many_wait(shape, players):
    keys, largest, blocks = large_matches.SHAPES[shape]
    pool = candidates_of(large_matches.waiting(keys, largest, blocks, players, seed=2))
    assert steps_to_the_first_match(rules_for(**keys), pool) < 400_000


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("blocks", [1, 3])
def test_a_group_of_100_is_found_among_300_who_block_each_other(blocks, seed):
    keys = {"teams": 1, "team_size": 100}
    pool = candidates_of(large_matches.waiting(keys, 1, blocks, 300, seed))
    assert steps_to_the_first_match(rules_for(**keys), pool) < 200_000


def test_a_large_match_that_just_fails_to_fit_the_window_is_ruled_out_at_once():
    pool = [ticket(f"t{n}", 1000 + 5 * n) for n in range(300)]
    planner = Planner(rules_for(teams=25, team_size=4, window=490, min_players={0: 100, 60: 40}), pool)
    assert not any(planner.plan(NOW))
    assert planner.next_change_ms() == NOW + 60_000
    assert planner.pool.meter.steps < 300 * 200


def never_level(count):
    return [ticket(f"t{n}", 2**n) for n in range(count)]


def test_explain_does_not_call_a_search_hopeless_before_it_has_ended():
    rules, (own, *others) = rules_for(team_size=5, max_team_gap=0), never_level(20)
    told = diagnosis.explain(rules, own, others, NOW)
    assert "the search for teams that meet every rule goes on" in told.summary
    assert told.held_by is None
    assert "no teams with you meet every rule" in diagnosis.explain(rules, own, others[:9], NOW).summary


@pytest.mark.parametrize("slow_pools", [4, 12])
def test_slow_pools_do_not_hold_up_a_plain_one(realm, slow_pools):
    client = realm()
    slow = {f"slow{n}": {"team_size": 5, "max_team_gap": 0} for n in range(slow_pools)}
    client.apply({"queues": {"plain": {"team_size": 2}, **slow}})
    for queue in slow:
        client.submit_many(solo(f"{queue}-{n}", 2**n, queue=queue) for n in range(19))
    for _ in range(2 * slow_pools):
        assert client.tick()
    client.submit_many(solo(name, queue="plain") for name in "abcd")
    for _ in range(2):
        client.tick()
    assert statuses(client, *"abcd") == ["matched"] * 4


def test_a_match_is_committed_while_the_search_of_its_pool_goes_on(realm):
    client = realm(team_size=5, max_team_gap=0, overlap=["mode"])
    client.submit_many(solo(f"e{n}", attributes={"mode": "easy"}) for n in range(10))
    client.submit_many(solo(f"h{n}", 2**n, attributes={"mode": "hard"}) for n in range(19))
    for _ in range(6):
        assert client.tick()
    assert statuses(client, "e0", "h0") == ["matched", "waiting"]


@pytest.mark.parametrize("seed", range(3))
def test_a_rule_that_all_meet_leaves_the_same_newest_five(seed):
    rng = random.Random(seed)
    pool = [player(f"t{n}", rng.randint(1000, 2000), waited=85 - n, platform="pc") for n in range(85)]
    for rules in ({}, {"crossplay": {"kind": "share", "attribute": "platform"}}):
        assert left_over(pool, plans(rules_for(team_size=5, rules=rules), pool)) == pool[-5:]


def test_a_rule_that_changes_little_costs_little():
    def steps(rules):
        rng = random.Random(1)
        pool = [player(f"t{n}", round(rng.gauss(1500, 350))) for n in range(2_000)]
        for number, each in enumerate(pool):
            each.members[0].recent = {f"m{number // 2}": PastMatch(NOW, "ab"[number % 2], False)}
        planner = Planner(rules_for(window=100, rules=rules), pool)
        assert len(list(filter(None, planner.plan(NOW)))) > 990
        return planner.pool.meter.steps

    assert steps({"fresh": {"kind": "rematch", "within": 600}}) < 1.6 * steps({})


@pytest.mark.parametrize("rules", [{}, {"any": {"kind": "share", "attribute": "game"}}], ids=["keys", "rule"])
@pytest.mark.parametrize("blocker", ["leaver", "new"])
def test_a_player_who_has_left_a_party_no_longer_blocks_or_is_blocked(realm, rules, blocker):
    client = realm(team_size=2, backfill=True, rules=rules, defaults={"game": "x"})
    blocks = {"leaver": [], "new": [], blocker: ["new" if blocker == "leaver" else "leaver"]}
    party = [Player(id="stayer", rating=1500), Player(id="leaver", rating=1500, blocked=blocks["leaver"])]
    client.submit_many([Ticket(id="duo", queue="q", players=party), solo("a"), solo("b")])
    settle(client)
    client.submit(Ticket(id="new", queue="q", players=[Player(id="new", rating=1500, blocked=blocks["new"])]))
    client.leave(match_of(client, "duo").id, "leaver")
    settle(client)
    assert match_of(client, "new").backfill_of == match_of(client, "duo").id


def test_a_match_that_ends_while_its_players_wait_again_starts_their_rematch_time_anew(realm, clock):
    client = realm(window={0: 0, 20: 100}, rules={"fresh": {"kind": "rematch", "within": 30}})
    client.submit_many([solo(f"far{n}", 10_000 * (n + 1)) for n in range(40)] + [solo("a"), solo("b")])
    settle(client)
    first = match_of(client, "a")
    client.submit_many([solo("a", id="a2"), solo("b", 1550, id="b2")])
    for seconds, report in ((10, True), (25, False)):
        settle(client)
        clock.advance(seconds)
        if report:
            client.report(first.id, [1, 2], key="k")
    settle(client)
    assert statuses(client, "a2", "b2") == ["waiting"] * 2
    clock.advance(5)
    settle(client)
    assert statuses(client, "a2", "b2") == ["matched"] * 2
