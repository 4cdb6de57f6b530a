"""Random queues and pools, with every feature combined, held to brute force."""

import os
import random

import pytest

from matchmaker.matching.pool import pool as pool_module
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.search import turns
from tests import oracle
from tests.matching.builders import (
    NOW,
    ids,
    left_over,
    next_change_ms,
    plans,
    random_opening,
    random_pool,
    random_rules,
)

# Raise it for a longer hunt: ORACLE_ROUNDS=20 pytest tests/matching/test_against_oracle.py
ROUNDS = int(os.environ.get("ORACLE_ROUNDS", "1"))


def seeds(count):
    for seed in range(count * ROUNDS):
        print("seed", seed)
        yield random.Random(seed)


def players(tickets):
    return sum(len(each.members) for each in tickets)


def has_bots(match):
    return any(team.bots for team in match.teams)


def check_pass(rules, pool):
    found = plans(rules, pool)
    for match in found:
        assert oracle.violations(rules.queue, rules.board, match, NOW) == []
    assert oracle.find_match(rules.queue, rules.board, left_over(pool, found), NOW) is None
    return found


def test_every_match_is_valid_with_the_best_split_and_none_is_left_unmade():
    made = 0
    for rng in seeds(1_200):
        rules = random_rules(rng)
        for match in check_pass(rules, random_pool(rng, rules, rng.randint(1, 12))):
            best = oracle.best_gap(rules.queue, rules.board, match.tickets, NOW, has_bots(match))
            assert oracle.gap_of(rules.queue, rules.board, match) == pytest.approx(best)
            made += 1
    assert made > 1_200


def test_the_split_is_the_best_up_to_six_a_side():
    made = 0
    for rng in seeds(80):
        rules = random_rules(rng, shapes=((2, 4), (2, 5), (2, 6), (3, 3), (4, 2)))
        for match in check_pass(rules, random_pool(rng, rules, rng.randint(8, 12))):
            best = oracle.best_gap(rules.queue, rules.board, match.tickets, NOW, has_bots(match))
            assert oracle.gap_of(rules.queue, rules.board, match) == pytest.approx(best)
            made += 1
    assert made > 30


def test_the_sweep_of_a_crowd_obeys_the_rules_and_leaves_no_match(monkeypatch):
    monkeypatch.setattr(turns, "CROWD_MATCHES", 1)
    monkeypatch.setattr(pool_module, "_BURST_MATCHES", 1)
    for rng in seeds(300):
        rules = random_rules(rng, shapes=((2, 2), (2, 3), (3, 1), (3, 2)))
        check_pass(rules, random_pool(rng, rules, rng.randint(8, 14)))


def test_full_matches_come_first_then_bots_then_the_largest_and_always_the_oldest():
    for rng in seeds(500):
        rules = random_rules(rng)
        waiting = random_pool(rng, rules, rng.randint(2, 8))
        if not (found := plans(rules, waiting)):
            continue
        human = oracle.all_matches(rules.queue, rules.board, waiting, NOW)
        full = [tickets for tickets in human if players(tickets) == rules.size]
        rivals = full or oracle.all_matches(rules.queue, rules.board, waiting, NOW, bots=True) or human
        fullest = [tickets for tickets in rivals if players(tickets) == max(map(players, rivals))]
        oldest = min((each for tickets in fullest for each in tickets), key=lambda t: (t.created_ms, t.seq))
        assert set(found[0].tickets) in [set(tickets) for tickets in fullest if oldest in tickets]


def test_a_duel_or_group_is_the_tightest_that_holds_the_oldest_ticket():
    for rng in seeds(500):
        rules = random_rules(rng, shapes=((2, 1), (1, 2), (1, 3), (1, 4)))
        waiting = random_pool(rng, rules, rng.randint(2, 9))

        def closeness(tickets, by_lowest=rules.queue.tie_break == "lowest_rating"):
            ratings = [each.rating for each in tickets]
            return max(ratings) - min(ratings), by_lowest * min(ratings), sorted(t.seq for t in tickets)

        for match in plans(rules, waiting):
            if rules.by_closeness and players(match.tickets) == rules.size:
                full = [
                    m
                    for m in oracle.all_matches(rules.queue, rules.board, waiting, NOW)
                    if players(m) == rules.size
                ]
                oldest = min((each for m in full for each in m), key=lambda t: (t.created_ms, t.seq))
                assert set(match.tickets) == set(min((m for m in full if oldest in m), key=closeness))
                waiting = left_over(waiting, [match])


def test_a_backfill_obeys_the_rules_and_fills_all_that_can_be_filled():
    filled = 0
    for rng in seeds(700):
        rules = random_rules(rng)
        pool, opening = random_pool(rng, rules, rng.randint(1, 8)), random_opening(rng, rules)
        found = plans(rules, pool, [opening])
        assert not any(oracle.violations(rules.queue, rules.board, m, NOW, [opening]) for m in found)
        seated = [players(match.tickets) for match in found if match.backfill_of]
        assert sum(seated) == oracle.most_backfilled(rules.queue, opening, pool, NOW)
        assert len(seated) <= 1
        assert oracle.find_match(rules.queue, rules.board, left_over(pool, found), NOW) is None
        filled += len(seated)
    assert filled > 200


def test_larger_pools_and_matches_are_valid_and_leave_nothing_for_a_second_pass():
    shapes = ((2, 1), (1, 4), (2, 2), (2, 3), (2, 5), (3, 2), (2, 10), (6, 3))
    for rng in seeds(60):
        rules = random_rules(rng, shapes)
        pool = random_pool(rng, rules, rng.choice([30, 100, 300]))
        openings = [random_opening(rng, rules, f"live{n}") for n in range(rng.choice([0, 3]))]
        found = plans(rules, pool, openings)
        assert not any(oracle.violations(rules.queue, rules.board, m, NOW, openings) for m in found)
        if rules.size <= 12:
            assert plans(rules, left_over(pool, found)) == []


def test_a_pass_depends_neither_on_the_order_given_nor_on_earlier_passes():
    for rng in seeds(60):
        rules = random_rules(rng, shapes=((2, 2), (2, 3), (1, 3), (5, 3)))
        pool = random_pool(rng, rules, rng.choice([10, 90]))
        plans(rules, random_pool(rng, rules, 20))
        assert ids(plans(rules, pool)) == ids(plans(Rules(rules.queue, rules.board), pool[::-1]))


def test_nothing_can_be_matched_before_the_next_change():
    for rng in seeds(300):
        rules = random_rules(rng)
        pool = random_pool(rng, rules, 6)
        left = left_over(pool, plans(rules, pool))
        change_ms = next_change_ms(rules, left, NOW)
        assert change_ms is None or change_ms > NOW
        assert oracle.find_match(rules.queue, rules.board, left, (change_ms or 2 * NOW) - 1) is None
