"""`team_split = "fair"`, against a plain statement of its documented cost."""

import itertools
import random
from statistics import fmean

import pytest

from matchmaker.config.fairness import FairWeights
from matchmaker.rules.candidates import PastMatch
from tests.matching.builders import NOW, OPENSKILL, plans, rules_for, teams, ticket

ROLES = {"tank": 1, "healer": 1, "damage": 3}
PAIR = {"carry": 1, "support": 1}


def fair(pool, board=None, **keys):
    (match,) = plans(rules_for(board, team_split="fair", **keys), pool)
    return match


def together(match, *names):
    return any(set(names) <= set(team) for team in teams(match))


def off_role(match):
    return [m.id for team in match.teams for _, m, role in team.seats if m.roles and role != m.roles[0]]


def lobby(rng, roles, sides=2):
    """Everyone accepts every role, and everyone can have their first choice."""
    firsts = [role for role, seats in roles.items() for _ in range(sides * seats)]
    rng.shuffle(firsts)
    wishes = [[first, *rng.sample([r for r in roles if r != first], len(roles) - 1)] for first in firsts]
    return [
        ticket(f"p{n}", round(rng.gauss(1500, 200)), roles=[" ".join(own)]) for n, own in enumerate(wishes)
    ]


def test_the_two_best_are_opponents():
    pool = [ticket(str(r), r) for r in (1800, 1767, 1584, 1576, 1503, 1492, 1472, 1451, 1404, 933)]
    assert together(plans(rules_for(team_size=5), pool)[0], "1800", "1767", "1584")
    assert not together(fair(pool, team_size=5), "1800", "1767")
    assert together(fair(pool, team_size=5, fair_weights={"like": 0, "best": 0}), "1800", "1767")


def test_everyone_gets_their_first_choice_although_that_is_less_level():
    pool = [ticket(str(r), r, roles=["carry support"]) for r in (1520, 1480)]
    pool += [ticket(str(r), r, roles=["support carry"]) for r in (1505, 1495)]
    assert len(off_role(plans(rules_for(team_size=2, roles=PAIR, team_split="closest"), pool)[0])) == 2
    match = fair(pool, team_size=2, roles=PAIR)
    assert (off_role(match), teams(match)) == ([], [["1480", "1505"], ["1495", "1520"]])


@pytest.mark.parametrize("roles", [ROLES, dict.fromkeys("abcde", 1)])
@pytest.mark.parametrize("seed", [1, 2])
def test_first_choices_cost_the_odds_little(roles, seed):
    rng, rules = random.Random(seed), rules_for(team_size=5, roles=roles, team_split="fair")
    matches = [plans(rules, lobby(rng, roles))[0] for _ in range(250)]
    assert fmean(max(team.win_probability for team in match.teams) for match in matches) <= 0.525
    assert fmean(bool(off_role(match)) for match in matches) <= 0.05


@pytest.mark.parametrize(("sides", "roles"), [(3, PAIR), (4, ROLES), (2, {"tank": 2, "damage": 8})])
def test_swaps_find_the_first_choices_in_matches_too_large_to_try_every_split(sides, roles):
    rng, keys = random.Random(sides), {"teams": sides, "team_size": sum(roles.values()), "roles": roles}
    pools = [lobby(rng, roles, sides) for _ in range(10)]
    assert any(off_role(plans(rules_for(**keys, team_split="closest"), pool)[0]) for pool in pools)
    assert [name for pool in pools for name in off_role(fair(pool, **keys))] == []


def test_two_duos_are_opponents():
    pool = [ticket("a", 1550, 1550), ticket("b", 1450, 1450), *[ticket(f"s{n}", 1500) for n in range(4)]]
    assert together(plans(rules_for(team_size=4), pool)[0], "a.0", "b.0")
    assert not together(fair(pool, team_size=4), "a.0", "b.0")


def test_two_newcomers_are_opponents():
    pool = [ticket(str(rating), rating) for rating in (1500, 1440, 1480, 1460)]
    for each, sigma in zip(pool, (25 / 3, 25 / 3, 2, 2)):
        each.members[0].mu, each.members[0].sigma = each.rating / 60, sigma
    assert together(fair(pool, OPENSKILL, team_size=2, fair_weights={"newcomers": 0}), "1500", "1440")
    assert not together(fair(pool, OPENSKILL, team_size=2), "1500", "1440")


def test_the_balance_limits_still_bind():
    pool = [ticket(str(r), r) for r in (1800, 1767, 1584, 1576, 1503, 1492, 1472, 1451, 1404, 933)]
    first, second = (fmean(map(int, team)) for team in teams(fair(pool, team_size=5, max_team_gap=2)))
    assert abs(first - second) <= 2


def test_a_short_handed_match_keeps_its_sizes_and_near_even_odds():
    pool = [ticket(f"p{n}", rating) for n, rating in enumerate((1600, 1550, 1500, 1500, 1500))]
    match = fair(pool, team_size=3, min_players=5, player_worth=75, fair_weights={"odds": 10})
    assert ["p0", "p1"] in teams(match)
    assert [team.win_probability for team in match.teams] == [0.5, 0.5]


def role_cost(members, roles, weights):
    seats = [role for role, count in roles.items() for _ in range(count)]
    return min(
        (
            sum(
                m.roles.index(r) * (weights.roles + weights.spare * m.was_off_role)
                for m, r in zip(members, way)
            )
            for way in set(itertools.permutations(seats))
            if all(role in member.roles for member, role in zip(members, way))
        ),
        default=float("inf"),
    )


def cost(split, roles, weights):
    members = [[member for each in team for member in each.members] for team in split]
    ratings = [sorted(member.rating for member in team) for team in members]
    partners = [len(players) - len(tickets) for players, tickets in zip(members, split)]
    return (
        weights.odds * abs(fmean(ratings[0]) - fmean(ratings[1]))
        + (sum(role_cost(team, roles, weights) for team in members) if roles else 0)
        + weights.like * fmean(abs(a - b) for a, b in zip(*ratings))
        + weights.best * abs(ratings[0][-1] - ratings[1][-1])
        + weights.parties * abs(partners[0] - partners[1])
    )


@pytest.mark.parametrize("seed", range(40))
def test_no_split_of_two_teams_is_cheaper(seed):
    rng, roles = random.Random(seed), {"tank": 1, "healer": 1, "damage": 2} if seed % 2 else {}
    # With roles, `like` depends on which of several equally good seatings is taken.
    given = {key: rng.choice([0, 0.5, 2]) for key in ("odds", "like", "best")} | (
        {"like": 0} if roles else {}
    )
    given |= {key: rng.choice([1, 30, 200]) for key in ("roles", "spare", "parties")}
    pool = []
    for number, size in enumerate(rng.choice([[1] * 8, [2, 2, 1, 1, 1, 1], [3, 2, 1, 1, 1]])):
        wishes = [" ".join(rng.sample(list(roles), len(roles))) for _ in range(size)]
        pool.append(ticket(f"t{number}", *[round(rng.gauss(1500, 200)) for _ in wishes], roles=wishes))
        pool[-1].members[0].recent = {"m": PastMatch(NOW, "blue", rng.random() < 0.3)}
    firsts = [team for count in range(1, 5) for team in itertools.combinations(pool, count)]
    splits = [(t, [e for e in pool if e not in t]) for t in firsts if sum(len(e.members) for e in t) == 4]
    match = fair(pool, team_size=4, roles=roles, fair_weights=given)
    chosen, weights = [{seat[0] for seat in team.seats} for team in match.teams], FairWeights(**given)
    assert cost(chosen, roles, weights) == pytest.approx(min(cost(split, roles, weights) for split in splits))


def test_fractional_ratings_are_not_rounded_away():
    pool = [ticket(name, 1) for name in "abcd"]
    for each, exact in zip(pool, (1.4, 1.3, 0.6, 0.7)):
        each.rating = each.members[0].exact_rating = exact
        each.members[0].attributes = {"skill": exact}
    assert teams(fair(pool, team_size=2, rating_from="skill")) == [["a", "c"], ["b", "d"]]
