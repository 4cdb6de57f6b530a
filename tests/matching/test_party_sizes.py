"""The search leaves out parties that no other team could answer, and misses no match by that."""

import random
from itertools import combinations

import pytest

from matchmaker.matching.planner import Planner
from tests.matching.builders import NOW, left_over, plans, rules_for, ticket


def queue(teams, gap):
    stacks = {"kind": "parties", "max": gap}
    return rules_for(teams=teams, team_size=4, roles={"tank": 1, "damage": 3}, rules={"s": stacks})


def party(name, size, tank):
    return ticket(name, *[1500] * size, roles=["tank" if tank else "damage"] + ["damage"] * (size - 1))


def has_a_match(tickets, count, gap):
    tanks = [each for each in tickets if each.members[0].roles[0] == "tank"]
    others = [each for each in tickets if each not in tanks]

    def fill(tanks_left, free, largest):
        if largest and max(largest) - min(largest) > gap:
            return False
        if not tanks_left:
            return True
        own = len(tanks_left[0].members)
        for mates in {mates for n in range(4) for mates in combinations(free, n) if sum(mates) == 4 - own}:
            rest = list(free)
            for size in mates:
                rest.remove(size)
            if fill(tanks_left[1:], rest, [*largest, max([own, *mates])]):
                return True
        return False

    sizes = sorted(len(each.members) for each in others)
    return any(fill(chosen, sizes, []) for chosen in combinations(tanks, count))


@pytest.mark.parametrize(("count", "gap"), [(2, 0), (2, 1), (3, 0), (3, 1)])
def test_no_match_is_left_unmade(count, gap):
    outcomes = set()
    for seed in range(60):
        rng = random.Random(seed)
        tickets = [party(f"t{n}", rng.randint(1, 4), tank=True) for n in range(count + rng.randrange(2))]
        tickets += [party(f"d{n}", rng.choices([1, 2, 3], [20, 2, 1])[0], tank=False) for n in range(14)]
        rng.shuffle(tickets)
        found = plans(queue(count, gap), tickets)
        assert bool(found) == has_a_match(tickets, count, gap), seed
        assert not has_a_match(left_over(tickets, found), count, gap), seed
        outcomes.add(bool(found))
    assert outcomes == {True, False}


@pytest.mark.parametrize("seed", [1, 2])
def test_a_lone_stack_that_holds_a_scarce_role_costs_little(seed):
    rng, roles = random.Random(seed), ["healer"] * 10 + ["damage"] * 20
    tickets = [ticket("tank", 1500, roles=["tank"]), party("stack", 4, tank=True)]
    tickets += [ticket(f"p{n}", rng.randrange(1400, 1600), roles=[role]) for n, role in enumerate(roles)]
    tickets += [party(f"duo{n}", 2, tank=False) for n in range(3)]
    keys = {"team_size": 5, "roles": {"tank": 1, "healer": 1, "damage": 3}, "window": 150}
    planner = Planner(rules_for(**keys, rules={"s": {"kind": "parties", "max": 1}}), tickets)
    assert not any(planner.plan(NOW))
    assert planner.pool.meter.steps < 5_000
