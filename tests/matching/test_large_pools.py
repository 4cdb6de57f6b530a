"""Crowds, hidden groups, huge matches and hopeless pools. Work is counted in checkpoints, not timed."""

import random
from statistics import mean

import pytest

from benchmarks import pools
from matchmaker.matching.planner import plan
from tests import oracle
from tests.matching.builders import NOW, from_dicts, left_over, plans, rules_for, ticket


def spread(match):
    return max(each.rating for each in match.tickets) - min(each.rating for each in match.tickets)


# Roles dealt at random, one each, are uneven along the ratings, which forces wider matches.
@pytest.mark.parametrize(
    ("traffic", "share", "widest"),
    [(pools.solos, 0.995, 3), (pools.level, 0.99, 13), (pools.flexible, 0.99, 13), (pools.mixed, 0.99, 22)],
)
def test_a_crowd_is_matched_almost_wholly_and_tightly(traffic, share, widest):
    keys, tickets = traffic()
    rules, pool = rules_for(**keys), from_dicts(tickets)
    found = plans(rules, pool)
    assert len(left_over(pool, found)) <= (1 - share) * len(pool)
    assert mean(map(spread, found)) <= widest
    assert not any(oracle.violations(rules.queue, None, match, NOW) for match in found[::10])


@pytest.mark.parametrize(
    "traffic",
    [pools.hidden_among_one_role, pools.hidden_among_trios, pools.hidden_among_regions, pools.hidden_duel],
)
def test_the_one_valid_group_is_found_with_a_few_steps_for_each_ticket(traffic):
    keys, tickets = traffic(20_000)
    pool = from_dicts(tickets)
    steps = list(plan(rules_for(**keys), pool, (), NOW))
    [match] = filter(None, steps)
    assert {each for each in pool if each.id.startswith("needle")} <= set(match.tickets)
    assert 10 < len(steps) < 250


def test_a_group_is_found_behind_thousands_who_can_never_match():
    pool = [ticket(f"far{n}", 10_000 + 100 * n) for n in range(10_000)] + [ticket(f"t{n}") for n in range(4)]
    [match] = plans(rules_for(teams=1, team_size=4, window=10), pool)
    assert match.tickets == pool[-4:]


@pytest.mark.parametrize(
    "keys",
    [
        {"teams": 25, "team_size": 4, "fill": "pack"},
        {"teams": 50, "team_size": 4},
        {"teams": 2, "team_size": 100},
        {"teams": 1, "team_size": 200},
    ],
)
def test_matches_of_up_to_200_players_are_full_and_valid(keys):
    rules, pool = rules_for(**keys), from_dicts(pools.squads(400)[1])
    found = plans(rules, pool)
    assert len(found) == sum(len(each.members) for each in pool) // rules.size
    assert not any(oracle.violations(rules.queue, None, match, NOW) for match in found)


def test_squads_are_completed_although_the_oldest_tickets_leave_gaps():
    pool = [ticket(f"t{n}", *[1500] * size) for n, size in enumerate([3] * 40 + [2] * 40 + [1] * 5)]
    [match] = plans(rules_for(teams=25, team_size=4, fill="pack"), pool)
    assert [len(team.seats) for team in match.teams] == [4] * 25


def test_teams_too_large_for_the_exact_split_still_come_out_level():
    rng = random.Random(1)
    pool = [ticket(f"t{n}", rng.randint(1000, 2000)) for n in range(400)]
    for rules, most in ((rules_for(team_size=20), 1), (rules_for(teams=10, team_size=10), 3)):
        assert max(oracle.gap_of(rules.queue, None, plan) for plan in plans(rules, pool[: rules.size])) < most


def test_a_search_that_cannot_succeed_ends_and_pauses_on_the_way():
    pool = [ticket(f"t{n}", 2**n) for n in range(28)]
    steps = list(plan(rules_for(team_size=5, max_team_gap=0), pool, (), NOW))
    assert not any(steps)
    assert 100 < len(steps) < 1_000
