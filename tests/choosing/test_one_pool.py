"""Which match is made, and when, among a few tickets."""

import pytest

from tests.builders import solo
from tests.choosing.playing import played, variant
from tests.matching.builders import ids, plans, rules_for, ticket


def crowd(*ratings, at=0):
    return [(at, solo(f"p{rating}", rating)) for rating in ratings]


def together(fates, *names):
    return len({fates[name].match_id for name in names}) == 1 and fates[names[0]].match_id is not None


def test_a_poor_match_waits_for_a_better_one():
    fates = played(variant(30), *crowd(1_000, 1_900), *crowd(1_010, at=5))
    assert together(fates, "p1000", "p1010")
    assert fates["p1010"].waited < 1


def test_who_plays_is_chosen_by_the_teams_that_they_would_make():
    # The first four are the closest, but one of them outweighs any partner.
    fates = played(variant(30, team_size=2), *crowd(1_500, 1_501, 1_502, 1_560, 1_563))
    assert fates["p1563"].outcome == "matched"
    assert fates["p1563"].imbalance < 0.002


@pytest.mark.parametrize(
    ("queue", "shortest", "longest"),
    [({}, 10, 40), ({"ticket_ttl": 20}, 10, 19), ({"ticket_ttl": 11}, 8, 10)],
)
def test_any_legal_match_is_taken_within_four_targets_and_before_expiry(queue, shortest, longest):
    fates = played(variant(10, **queue), *crowd(-90_000, 90_000))
    assert together(fates, "p-90000", "p90000")
    assert shortest < fates["p90000"].waited <= longest


def test_an_overdue_ticket_takes_the_first_partner_who_comes():
    fates = played(variant(10), *crowd(-90_000), *crowd(90_000, at=100))
    assert fates["p90000"].waited < 1


def test_hard_limits_hold_however_long_the_wait():
    assert played(variant(10, window=800), *crowd(800, 2_800))["p800"].outcome == "waiting"
    blocking = (0, solo("a", blocked=["b"])), (0, solo("b"))
    assert played(variant(10), *blocking)["a"].outcome == "waiting"


def test_max_scale_times_the_window_is_the_hard_limit():
    rules = variant(window=100, target_wait={"p90": 10, "min_scale": 0.5, "max_scale": 3})
    fates = played(rules, *crowd(1_000, 1_300, 5_000, 5_301))
    assert [fate.outcome for fate in fates.values()] == ["matched", "matched", "waiting", "waiting"]


def test_ping_and_preferences_are_part_of_the_cost():
    eu, us = {"eu": 10, "us": 110}, {"eu": 110, "us": 10}
    pool = (0, solo("a", 1_500, rtt=eu)), (0, solo("far", 1_500, rtt=us)), (0, solo("near", 1_510, rtt=eu))
    assert together(played(variant(30), *pool), "a", "near")
    assert together(played(variant(30, fair_weights={"ping": 0}), *pool), "a", "far")

    voice = {"voice": {"kind": "share", "attribute": "language", "weight": 500}}
    speakers = [("a", 1_500, "en"), ("other", 1_500, "de"), ("same", 1_510, "en")]
    pool = [(0, solo(name, rating, attributes={"language": tongue})) for name, rating, tongue in speakers]
    assert together(played(variant(30, rules=voice), *pool), "a", "same")


def test_overdue_tickets_at_both_ends_are_not_put_in_one_match():
    ends = [ticket("low", -9_000, waited=120), ticket("high", 9_000, waited=120)]
    others = [ticket(f"p{rating}", rating) for rating in (-3_000, 3_000)]
    found = plans(rules_for(target_wait={"p90": 30}), ends + others)
    assert sorted(ids(found)) == [["high", "p3000"], ["low", "p-3000"]]


def test_bots_and_short_matches_come_when_the_queue_allows_them():
    alone = played(variant(30, bots_after=8), (0, solo("a", allow_bots=True)))["a"]
    assert (alone.bots, round(alone.waited)) == (True, 8)
    rules = variant(30, team_size=3, min_players={0: 6, 10: 4})
    few = played(rules, *crowd(1_500, 1_501, 1_502, 1_503, 90_000))
    assert (few["p1500"].short, round(few["p1500"].waited)) == (True, 10)


@pytest.mark.parametrize("queue", [{"bots_after": 1}, {"min_players": 2}])
def test_a_match_that_is_not_full_weighs_ping(queue):
    eu, far = {"eu": 10, "us": 3_000}, {"eu": 3_000, "us": 10}
    pool = [("a", 1_500, eu, 2), ("far", 1_500, far, 0), ("near", 1_510, eu, 0)]
    tickets = [
        ticket(name, rating, rtt=rtt, waited=waited, allow_bots=True) for name, rating, rtt, waited in pool
    ]
    assert ids(plans(rules_for(team_size=3, target_wait={"p90": 30}, **queue), tickets)) == [["a", "near"]]


def test_a_short_match_with_uneven_teams_waits_until_it_is_put_up_with():
    rules = variant(30, team_size=3, min_players=4, fair_weights={"odds": 500})
    even, uneven = (played(rules, *crowd(1_500, 1_501, third, 1_601)) for third in (1_600, 1_502))
    assert even["p1500"].waited + 5 < uneven["p1500"].waited < 120
