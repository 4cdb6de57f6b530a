"""Who gets the open seats of a live match."""

import pytest

from matchmaker.matching.pool.entries import Opening
from tests.builders import solo
from tests.choosing.playing import played, variant
from tests.matching.builders import ids, plans, rules_for, ticket

RULES = rules_for(team_size=3, backfill=True, target_wait={"p90": 30})


def live(*teams, rules=RULES, region=None, roles=None, bots=0):
    """Each team is its players' ratings. The first also has so many `bots`."""
    names = rules.seats.names
    seated = {name: [ticket(f"{name}{r}", r) for r in own] for name, own in zip(names, teams)}
    taken = dict(zip(names, roles or [[None] * len(own) for own in teams]))
    taken[names[0]] += [None] * bots
    return [Opening("m", region, {}, taken, seated, frozenset())]


def test_an_open_seat_goes_to_a_close_ticket_at_once_and_to_a_far_one_later():
    rules = variant(30, team_size=3, min_players=4, backfill=True)
    ratings = {1_500: 0, 1_501: 0, 1_502: 0, 1_503: 0, 1_505: 20, 60_000: 20}
    fates = played(rules, *[(at, solo(f"p{rating}", rating)) for rating, at in ratings.items()])
    assert fates["p1505"].waited < 1
    assert 20 < fates["p60000"].waited <= 120
    assert fates["p60000"].outcome == "matched"


@pytest.mark.parametrize(("short", "wanted"), [([1_400, 1_500], 1_600), ([1_500, 1_600], 1_400)])
def test_the_seat_goes_to_whoever_evens_the_teams(short, wanted):
    pool = [ticket(f"p{rating}", rating) for rating in (1_500, 1_400, 1_600)]
    (found,) = plans(RULES, pool, live(short, [1_400, 1_500, 1_600]))
    assert ids([found]) == [[f"p{wanted}"]]
    assert (found.cost["spread"], found.cost["odds"]) == (200, pytest.approx(0))


def test_a_backfill_records_the_gap_that_it_leaves():
    (found,) = plans(RULES, [ticket("a", 1_470)], live([1_400, 1_600], [1_400, 1_500, 1_600]))
    assert found.cost["odds"] == pytest.approx(RULES.weights.odds * 10)


def test_of_two_newcomers_the_stronger_joins_the_weaker_team():
    for pool in ([1_400, 1_600], [1_600, 1_400]):
        (found,) = plans(RULES, [ticket(f"p{r}", r) for r in pool], live([1_400, 1_500], [1_500, 1_600]))
        assert [team.seats[0][1].rating for team in found.teams] == [1_600, 1_400]


def test_the_smaller_team_is_filled_first_whatever_the_ratings():
    (found,) = plans(RULES, [ticket("a", 1_600)], live([1_400, 1_400], [1_600]))
    assert [team.name for team in found.teams] == RULES.seats.names[1:]


def test_a_much_longer_wait_outweighs_a_small_gap():
    pool = [ticket("ideal", 1_500), ticket("old", 1_490, waited=25)]
    assert ids(plans(RULES, pool, live([1_400, 1_600], [1_400, 1_500, 1_600]))) == [["old"]]


def test_an_overdue_ticket_is_seated_before_a_better_one():
    pool = [ticket("ideal", 1_500), ticket("overdue", 90_000, waited=115)]
    assert ids(plans(RULES, pool, live([1_400, 1_600], [1_400, 1_500, 1_600]))) == [["overdue"]]


def test_ping_and_first_choices_count_for_a_seat():
    pool = [ticket("far", rtt={"eu": 60, "us": 10}), ticket("near", rtt={"eu": 60, "us": 70})]
    assert ids(plans(RULES, pool, live([1_500] * 2, [1_500] * 3, region="eu"))) == [["near"]]

    rules = rules_for(team_size=2, roles={"tank": 1, "damage": 1}, backfill=True, target_wait={"p90": 30})
    opening = live([1_500], [1_500] * 2, rules=rules, roles=[["damage"], ["tank", "damage"]])
    pool = [ticket("willing", roles=["damage tank"]), ticket("keen", roles=["tank damage"])]
    assert ids(plans(rules, pool, opening)) == [["keen"]]
    assert plans(rules, pool[:1], opening)[0].cost["roles"] == rules.weights.roles


def test_beside_bots_the_gap_is_unknown_and_costs_nothing():
    (found,) = plans(RULES, [ticket("a", 1_400)], live([1_400], [1_500, 1_550, 1_600], bots=1))
    assert found.cost["odds"] == 0
