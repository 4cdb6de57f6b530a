"""Which match is made, and when, among a few tickets."""

import pytest

from tests.builders import solo
from tests.choosing.playing import played, variant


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


@pytest.mark.parametrize(("queue", "longest"), [({}, 40), ({"ticket_ttl": 20}, 20)])
def test_any_legal_match_is_taken_within_four_targets_and_before_expiry(queue, longest):
    fates = played(variant(10, **queue), *crowd(-90_000, 90_000))
    assert together(fates, "p-90000", "p90000")
    assert 10 < fates["p90000"].waited <= longest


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


def test_bots_and_short_matches_come_when_the_queue_allows_them():
    alone = played(variant(30, bots_after=8), (0, solo("a", allow_bots=True)))["a"]
    assert (alone.bots, round(alone.waited)) == (True, 8)
    rules = variant(30, team_size=3, min_players={0: 6, 10: 4})
    few = played(rules, *crowd(1_500, 1_501, 1_502, 1_503, 90_000))
    assert (few["p1500"].short, round(few["p1500"].waited)) == (True, 10)


def test_an_open_seat_goes_to_a_close_ticket_at_once_and_to_a_far_one_later():
    rules = variant(30, team_size=3, min_players=4, backfill=True)
    fates = played(rules, *crowd(1_500, 1_501, 1_502, 1_503), *crowd(1_505, 60_000, at=20))
    assert fates["p1505"].waited < 1
    assert 20 < fates["p60000"].waited <= 120
    assert fates["p60000"].outcome == "matched"
