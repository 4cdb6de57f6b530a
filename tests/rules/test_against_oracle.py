"""Random named rules and pools, held to brute force."""

import pytest

from matchmaker.matching.pool import pool as pool_module
from matchmaker.matching.search import search, turns
from tests import oracle
from tests.matching.builders import NOW, left_over, next_change_ms, plans
from tests.matching.test_against_oracle import check_pass, has_bots, players, seeds
from tests.rules import oracle as named
from tests.rules.builders import random_opening, random_pool, random_rules


@pytest.fixture(params=["small pools", "as if large"])
def _either_search(request, monkeypatch):
    if request.param == "as if large":
        monkeypatch.setattr(search, "EXACT_TICKETS", 0)
        monkeypatch.setattr(turns, "CROWD_MATCHES", 2)
        monkeypatch.setattr(pool_module, "_BURST_MATCHES", 1)


def by_age(ticket):
    return ticket.created_ms, ticket.seq


@pytest.mark.usefixtures("_either_search")
def test_every_match_is_valid_and_none_is_left_unmade():
    made = 0
    for rng in seeds(300):
        rules = random_rules(rng)
        made += len(check_pass(rules, random_pool(rng, rules, rng.randint(2, 11))))
    assert made > 250


def test_the_oldest_ticket_that_can_play_gets_its_cheapest_match():
    compared = 0
    for rng in seeds(200):
        rules = random_rules(rng, preferences=0.7)
        waiting = random_pool(rng, rules, rng.randint(4, 12))
        for match in plans(rules, waiting) if rules.named_rules.preferred else ():
            if players(match.tickets) < rules.size:
                break
            full = [
                m
                for m in oracle.all_matches(rules.queue, rules.board, waiting, NOW)
                if players(m) == rules.size
            ]
            oldest = min((each for tickets in full for each in tickets), key=by_age)
            cheapest = min(oracle.least_cost(rules.queue, rules.board, m, NOW) for m in full if oldest in m)
            assert oldest in match.tickets
            assert named.cost(rules.queue, oracle.split_of(rules.queue, match), NOW) == cheapest
            waiting = left_over(waiting, [match])
            compared += 1
    assert compared > 150


def test_without_preferences_the_split_is_the_fairest_that_keeps_the_rules():
    made = 0
    for rng in seeds(200):
        rules = random_rules(rng, shapes=((2, 2), (2, 3), (2, 4), (3, 2)), preferences=0)
        for match in plans(rules, random_pool(rng, rules, 10)):
            if players(match.tickets) == rules.size and not rules.queue.advantage:
                best = oracle.best_gap(rules.queue, rules.board, match.tickets, NOW, has_bots(match))
                assert oracle.gap_of(rules.queue, rules.board, match) == pytest.approx(best)
                made += 1
    assert made > 50


def test_a_backfill_keeps_the_rules_with_those_seated_and_fills_all_that_can_be_filled():
    filled = 0
    for rng in seeds(600):
        rules = random_rules(rng)
        pool, opening = random_pool(rng, rules, rng.randint(1, 8)), random_opening(rng, rules)
        found = plans(rules, pool, [opening])
        assert not any(oracle.violations(rules.queue, rules.board, m, NOW, [opening]) for m in found)
        seated = [players(match.tickets) for match in found if match.backfill_of]
        assert sum(seated) == oracle.most_backfilled(rules.queue, opening, pool, NOW)
        filled += len(seated)
    assert filled > 150


def test_larger_pools_and_matches_are_valid():
    made = 0
    for rng in seeds(20):
        rules = random_rules(rng, shapes=((2, 1), (1, 4), (2, 2), (2, 5), (3, 2), (2, 8), (5, 3)))
        found = plans(rules, random_pool(rng, rules, rng.choice([30, 100])))
        assert not any(oracle.violations(rules.queue, rules.board, match, NOW) for match in found)
        made += len(found)
    assert made > 100


def test_nothing_can_be_matched_before_the_next_change():
    for rng in seeds(200):
        rules = random_rules(rng)
        pool = random_pool(rng, rules, 6)
        left = left_over(pool, plans(rules, pool))
        change_ms = next_change_ms(rules, left, NOW)
        assert change_ms is None or change_ms > NOW
        # A mean wait that is nearly there is looked at a moment late.
        margin_ms = 201 if rules.steps_by["mean"] else 1
        assert oracle.find_match(
            rules.queue, rules.board, left, (change_ms or 2 * NOW) - margin_ms
        ) is None or (change_ms - margin_ms < NOW)
