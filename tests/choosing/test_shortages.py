"""A lack of some kind of player, which no patience cures."""

import pytest

from matchmaker.matching.planner import Planner
from tests.choosing.playing import ROLES, flow, matched, mean, p90, variant
from tests.matching.builders import NOW, plans, rules_for, ticket

SOLOS = {"parties": {"1": 1}}
SIDES = [{"name": "monster", "size": 1}, {"name": "hunters", "size": 4}]


def with_rule(**rule):
    return {"team_size": 3, "rules": {"r": {"attribute": "job", "scope": "team", **rule}}}


def jobs(**shares):
    return SOLOS | {"attributes": {"job": shares}}


# A queue, traffic that is short of something, and traffic that is not.
SHORTAGES = {
    "a role": (
        {"team_size": 5, "roles": ROLES},
        SOLOS | {"roles": {"tank": 10, "healer": 20, "damage": 70}},
        SOLOS | {"flexible": 0.5},
    ),
    "a side": ({"teams": SIDES}, SOLOS | {"sides": {"monster": 1, "hunters": 9}}, SOLOS),
    "at least one": (
        with_rule(kind="count", value="medic", min=1),
        jobs(medic=1, gun=5),
        jobs(medic=1, gun=1),
    ),
    "at most one": (with_rule(kind="count", value="spy", max=1), jobs(spy=2, gun=1), jobs(spy=1, gun=5)),
    "all different": (
        with_rule(kind="distinct"),
        jobs(a=6, b=2, c=1, d=1),
        jobs(**dict.fromkeys("abcdefg", 1)),
    ),
    "solos": ({"team_size": 3}, {"parties": {"1": 1, "2": 3}}, {"parties": {"1": 3, "2": 1}}),
}


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(SHORTAGES)))
def test_a_shortage_does_not_spoil_the_matches(seed, kind):
    queue, short, ample = SHORTAGES[kind]
    rules, scales = variant(20, **queue), []
    fates = flow(rules, scales, seed=seed, rate=3, duration=450, **short)
    assert len(matched(fates)) < 0.7 * len(fates)
    # Beside a queue that makes as many matches.
    usual = flow(rules, seed=seed, rate=3 * len(matched(fates)) / len(fates), duration=450, **ample)
    assert mean(fates, "spread") < 1.3 * mean(usual, "spread")
    assert all(scale < 3 for _, scale in scales)


@pytest.mark.parametrize("seed", [1, 2])
def test_nor_does_one_in_which_the_others_wait_about_until_the_deadline(seed):
    rules, wanted = variant(50, team_size=5, roles=ROLES), {"tank": 16, "healer": 20, "damage": 64}
    short, usual = (
        flow(rules, seed=seed, rate=2, duration=1_200, roles=wanted, flexible=share, **SOLOS)
        for share in (0, 0.4)
    )
    assert p90(short) > 3 * 50
    assert mean(short, "spread") < 1.3 * mean(usual, "spread")


@pytest.mark.parametrize("seed", [1, 2])
def test_scarce_players_are_not_wasted_nor_kept_waiting(seed):
    queue, short, _ = SHORTAGES["a role"]
    fates = flow(variant(20, **queue), seed=seed, rate=3, duration=500, **short)
    tanks = [fate for fate in fates if fate.arrival.ticket.players[0].roles == ["tank"]]
    assert len(matched(tanks)) > 0.9 * len(tanks)
    assert p90(tanks) < 1.5 * 20


@pytest.mark.parametrize(
    ("overdue", "late", "new", "made"),
    [
        (1, 30, 10, True),
        (2, 30, 10, True),
        # Nobody has come for a whole target, so nothing says that a better tank will.
        (30, 0, 0, True),
        # Most of them would stay overdue whatever was done.
        (30, 0, 10, False),
    ],
)
def test_the_deadline_binds_in_a_shortage_unless_it_is_deep_and_goes_on(overdue, late, new, made):
    rules = rules_for(team_size=2, roles={"tank": 1, "damage": 1}, target_wait={"p90": 10})
    waits = [39] * overdue + [15] * late + [1] * new
    pool = [ticket(f"d{n}", roles=["damage"], waited=waited) for n, waited in enumerate(waits)]
    tanks = [ticket(f"t{rating}", rating, roles=["tank"]) for rating in (-90_000, 90_000)]
    found = plans(rules, pool + tanks)
    assert len(found) == made
    assert not found or set(pool[:overdue]).intersection(found[0].tickets)


@pytest.mark.parametrize(
    "rule",
    [
        {"kind": "count", "value": "medic", "min": 1, "until": 25},
        {"kind": "count", "value": "medic", "min": {0: 1, 25: 0}},
        {"kind": "distinct", "until": 25},
    ],
)
def test_a_shortage_ends_when_its_rule_relaxes(rule):
    fates = flow(variant(10, **with_rule(**rule)), rate=2, duration=300, **jobs(medic=1, gun=20))
    assert max(fate.waited for fate in fates) < 40


def test_a_shortage_in_one_region_does_not_lift_the_deadline_in_another():
    rules = rules_for(team_size=2, roles={"tank": 1, "damage": 1}, max_rtt=80, target_wait={"p90": 10})
    backlog = [ticket(f"a{n}", roles=["damage"], rtt={"asia": 10}, waited=n) for n in range(60)]
    pool = [ticket(f"d{n}", roles=["damage"], rtt={"eu": 10}, waited=39) for n in range(2)]
    pool += [ticket(f"t{rating}", rating, roles=["tank"], rtt={"eu": 10}) for rating in (-90_000, 90_000)]
    assert [set(found.tickets) for found in plans(rules, backlog + pool)] == [set(pool)]


@pytest.mark.parametrize("keys", [{"min_players": 5}, {"bots_after": 1}])
def test_an_arrival_costs_no_search_for_each_of_a_backlog(keys):
    def steps(backlog):
        rules = rules_for(target_wait={"p90": 10}, **with_rule(kind="count", value="medic", min=1), **keys)
        pool = [ticket(f"t{n}", 1_000 + n, waited=100 * bool(n), allow_bots=True) for n in range(backlog)]
        for each in pool:
            each.members[0].attributes = {"job": "gun"}
        planner = Planner(rules, pool[1:])
        for second in range(5):
            assert not any(planner.plan(NOW + 1_000 * second))
        planner.add(pool[0])
        before = planner.pool.meter.steps
        assert not any(planner.plan(NOW + 5_000))
        return planner.pool.meter.steps - before

    assert steps(500) < 2 * steps(50)
