"""To the oracle, a party that wants no strangers is a party that fills its team."""

import random
from dataclasses import replace

import pytest

from tests import oracle
from tests.matching.builders import NOW, left_over, plans, random_pool, random_rules, rules_for

SHAPES = ((2, 2), (2, 3), (3, 2))


@pytest.mark.parametrize("seed", range(60))
def test_it_plays_alone_and_no_match_is_missed(seed):
    rng = random.Random(seed)
    drawn = random_rules(rng, SHAPES).queue.model_dump(exclude_defaults=True)
    # The odds count who really plays, and a whole rating cannot stand for every party's mean.
    left_out = ("max_imbalance", "max_team_gap", "roles", "min_players")
    drawn = {key: value for key, value in drawn.items() if key not in left_out}
    teams, size = rng.choice(SHAPES)
    shape = {"teams": teams, "team_size": size, "team_split": rng.choice(["closest", "fair"])}
    shape |= rng.choice([{}, {"roles": {"a": 1, "b": size - 1}}])
    shape |= rng.choice([{}, {"min_players": {0: teams * size, 10: size + 1}}])
    rules = rules_for(None, **drawn | shape)
    pool = random_pool(rng, rules, 8)
    for ticket in rng.sample(pool, 3):
        ticket.vacancies = size - len(ticket.members)

    found = plans(rules, pool)
    for team in [team for match in found for team in match.teams]:
        tickets = {ticket for ticket, _, _ in team.seats}
        if any(ticket.vacancies for ticket in tickets):
            assert (len(tickets), team.bots) == (1, [])

    def filled(tickets):
        return [replace(ticket, members=ticket.seats, vacancies=0) for ticket in tickets]

    for match in found:
        has_bots = any(team.bots for team in match.teams)
        assert has_bots or oracle.is_match(rules.queue, None, filled(match.tickets), NOW)
    assert oracle.find_match(rules.queue, None, filled(left_over(pool, found)), NOW) is None
