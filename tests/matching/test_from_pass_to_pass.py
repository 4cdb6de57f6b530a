"""One planner, kept while tickets come and go and time passes, held to brute force after every pass."""

import random
from dataclasses import replace

import pytest

from matchmaker.matching.planner import Planner
from matchmaker.matching.pool import pool as pool_module
from matchmaker.matching.pool.bitsets import bitset
from matchmaker.matching.pool.ranking import Ranking
from matchmaker.matching.search import budget, search
from tests import oracle
from tests.matching import builders
from tests.matching.builders import NOW, left_over, rules_for, ticket
from tests.matching.test_against_oracle import seeds
from tests.rules import builders as named


@pytest.mark.parametrize("build", [builders, named], ids=["keys", "named rules"])
@pytest.mark.parametrize("as_if_large", [False, True])
def test_no_match_is_left_after_a_pass_or_becomes_possible_before_the_next(monkeypatch, build, as_if_large):
    if as_if_large:
        monkeypatch.setattr(search, "EXACT_TICKETS", 0)
        monkeypatch.setattr(budget, "_MOST_LARGE_GROUPS", 10**9)
        monkeypatch.setattr(pool_module, "_SPARE_NUMBERS", 2)
    made = 0
    for rng in seeds(100):
        rules = build.random_rules(rng)
        planner, waiting, now_ms = Planner(rules), [], NOW
        for number in range(8):
            for new in build.random_pool(rng, rules, rng.randint(0, 3), prefix=f"r{number}-"):
                new.created_ms = now_ms - rng.choice([0, 0, 0, 4_000, 11_000])
                waiting.append(new)
                planner.add(new)
            while len(waiting) > 8 or (waiting and rng.random() < 0.1):
                planner.remove(waiting.pop(rng.randrange(len(waiting))))
            found = list(filter(None, planner.plan(now_ms)))
            assert not any(oracle.violations(rules.queue, rules.board, match, now_ms) for match in found)
            waiting, made = left_over(waiting, found), made + len(found)
            due_ms = planner.next_change_ms() or now_ms + 60_000
            assert due_ms > now_ms
            late_ms = 201 if rules.steps_by["mean"] else 1
            assert oracle.find_match(rules.queue, rules.board, waiting, max(due_ms - late_ms, now_ms)) is None
            now_ms = rng.choice([due_ms, now_ms + 500, now_ms + 4_000])
    assert made > 150


def test_an_opening_that_stays_as_it_is_takes_whoever_comes_to_suit_it():
    filled = 0
    for rng in seeds(200):
        rules = named.random_rules(rng)
        opening, planner, waiting = named.random_opening(rng, rules), Planner(rules), []
        for number in range(5):
            now_ms = NOW + 5_000 * number
            waiting += (new := named.random_pool(rng, rules, 1, prefix=f"r{number}-"))
            planner.add(new[0])
            found = list(filter(None, planner.plan(now_ms, [opening])))
            seated = sum(len(each.members) for match in found if match.backfill_of for each in match.tickets)
            assert seated == oracle.most_backfilled(rules.queue, opening, waiting, now_ms)
            waiting = left_over(waiting, found)
            if seated:
                filled += 1
                break
    assert filled > 50


def test_an_arrival_costs_the_same_however_many_wait():
    def steps(backlog):
        rng = random.Random(1)
        rules = rules_for(
            team_size=5, roles={"tank": 1, "damage": 4}, window={0: 100, 30: 300}, widen_by="mean"
        )
        old = [ticket(f"d{n}", rng.randint(1000, 2000), waited=99, roles=["damage"]) for n in range(backlog)]
        planner = Planner(rules, old)
        assert not any(planner.plan(NOW))
        spent, made = [], 0
        for number in range(150):
            planner.add(ticket(f"t{number}", rng.randint(1000, 2000), roles=[rng.choice(["tank", "damage"])]))
            made += len(list(filter(None, planner.plan(NOW))))
            spent.append(planner.pool.meter.steps)
        assert made > 25
        # The first searches build parts of the index.
        return spent[-1] - spent[30]

    assert steps(5_000) < 1.5 * steps(500)


def test_a_clock_that_goes_back_takes_back_what_had_relaxed():
    first = ticket("a", waited=20, rtt={"eu": 90})
    planner = Planner(rules_for(max_rtt={0: 50, 10: 100}), [first])
    assert not any(planner.plan(NOW))
    planner.add(ticket("b", waited=20, rtt={"eu": 10}))
    assert not any(planner.plan(NOW - 15_000))
    assert any(planner.plan(NOW))


def test_a_ticket_plays_in_one_of_its_casts_and_at_that_casts_rating():
    def flexible(name, **ratings):
        whole = ticket(name, roles=[" ".join(ratings)])
        members = [replace(whole.members[0], roles=(role,), rating=own) for role, own in ratings.items()]
        whole.casts = tuple(replace(whole, members=(one,), rating=one.rating) for one in members)
        return whole

    planner = Planner(rules_for(teams=1, team_size=2, roles={"tank": 1, "damage": 1}, window=50))
    planner.add(flexible("ann", tank=2000, damage=1010))
    planner.add(flexible("bob", tank=500, damage=500))
    assert not any(planner.plan(NOW))
    for name in ("cat", "dan"):
        planner.add(ticket(name, 1000, roles=["tank"]))
    [match] = filter(None, planner.plan(NOW))
    assert [(m.id, m.rating, role) for _, m, role in match.teams[0].seats] == [
        ("ann", 1010, "damage"),
        ("cat", 1000, "tank"),
    ]
    planner.add(ticket("eve", 2000, roles=["damage"]))
    assert not any(planner.plan(NOW))


def test_a_ranking_answers_as_a_sorted_list_does():
    for rng in seeds(20):
        ranking, keys = Ranking(), []
        for _ in range(60):
            values = [rng.randrange(50) for _ in range(rng.choice([1, 1, 2, 3, 9]))]
            new = [(value, len(keys) + place) for place, value in enumerate(sorted(values))]
            ranking.extend(new)
            keys += new
            value, some = rng.randrange(50), sorted(rng.sample(keys, rng.randint(1, len(keys))))
            bits = bitset([number for _, number in some])
            assert ranking.at_most[value] == bitset([number for own, number in keys if own <= value])
            assert ranking.at_least[value] == bitset([number for own, number in keys if own >= value])
            assert list(ranking.rising(bits)) == [number for _, number in some]
            assert ranking.lowest(bits) == some[0][1]
            assert ranking.highest(bits) == min(number for own, number in some if own == some[-1][0])
