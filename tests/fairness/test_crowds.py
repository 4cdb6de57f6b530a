"""A large crowd under `parties` and `rematch`, most of which is swept before the general search."""

import random
from itertools import product

import pytest

from benchmarks import pools
from matchmaker.rules.candidates import PastMatch
from tests.matching.builders import NOW, from_dicts, left_over, plans, rules_for, teams

RULES = {"stacks": {"kind": "parties", "max": 1}, "fresh": {"kind": "rematch", "within": 600}}


def crowd(seed):
    """Neighbours in rating have just played each other, and some have waited a minute."""
    keys, tickets = pools.mixed(900, seed)
    pool, rng = from_dicts(tickets), random.Random(seed)
    for number, each in enumerate(sorted(pool, key=lambda one: one.rating)):
        each.created_ms -= rng.choice([0, 0, 60_000])
        for member in each.members:
            member.recent = {f"m{number // 3}": PastMatch(NOW - 1, rng.choice("ab"), False)}
    return keys | {"window": {0: 150, 30: 250}, "widen_by": "mean", "rules": RULES}, pool


def means(match):
    return [sum(member.rating for _, member, _ in team.seats) / 5 for team in match.teams]


@pytest.mark.parametrize("split", ["closest", "fair"])
@pytest.mark.parametrize("seed", [1, 2])
def test_every_match_keeps_every_rule_and_none_is_left_unmade(seed, split):
    keys, pool = crowd(seed)
    rules = rules_for(**keys, team_split=split)
    found = plans(rules, pool)
    for match in found:
        ours, theirs = ({ticket for ticket, _, _ in team.seats} for team in match.teams)
        assert abs(max(len(t.members) for t in ours) - max(len(t.members) for t in theirs)) <= 1
        for a, b in product(ours, theirs):
            for one, other in product(a.members, b.members):
                assert one.recent.keys() != other.recent.keys() or one.recent == other.recent
        waited = sum(NOW - ticket.created_ms for ticket in match.tickets) / len(match.tickets)
        ratings = [ticket.rating for ticket in match.tickets]
        assert max(ratings) - min(ratings) <= (250 if waited >= 30_000 else 150)
        assert all(ticket.rtt[match.region] <= 80 for ticket in match.tickets)
    left = left_over(pool, found)
    assert len(left) < len(pool) / 5
    assert plans(rules, left) == []


def test_a_swept_match_has_the_closest_split_that_it_would_have_alone():
    keys, pool = crowd(3)
    rules = rules_for(**keys)
    for match in plans(rules, pool)[:40]:
        (alone,) = plans(rules, match.tickets)
        assert sorted(means(match)) == sorted(means(alone)), teams(match)
