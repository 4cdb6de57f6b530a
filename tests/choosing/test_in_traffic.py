"""What a target wait does to a queue's figures."""

import pytest

from tests.choosing.playing import flow, matched, mean, p90, variant

SHAPES = {
    "duels": ({}, {"rate": 0.4}),
    "groups": ({"teams": 1, "team_size": 4}, {"rate": 0.7}),
    "teams with parties": ({"team_size": 3}, {"rate": 0.7, "parties": {"1": 7, "2": 2, "3": 1}}),
    "roles and regions": (
        {"team_size": 3, "roles": {"tank": 1, "damage": 2}, "max_rtt": {0: 80, 40: 200}},
        {"rate": 1.2, "flexible": 0.6},
    ),
    "a named rule": (
        {"team_size": 2, "rules": {"tongue": {"kind": "share", "attribute": "language"}}},
        {"rate": 1.5, "attributes": {"language": {"en": 3, "es": 2, "de": 2}}},
    ),
    "another scale of ratings": ({"team_size": 2}, {"rate": 0.7, "rating_mean": 25_000, "rating_sd": 5_000}),
    "few duels": ({}, {"rate": 0.1}),
    "few teams with parties": ({"team_size": 2}, {"rate": 0.16}),
    "a crowd for four teams": ({"teams": 4, "team_size": 2}, {"rate": 3.2, "parties": {"1": 1}}),
    "a rule on a number": (
        {"team_size": 3, "rules": {"level": {"kind": "spread", "attribute": "level", "max": 10}}},
        {"rate": 3, "parties": {"1": 1}, "attributes": {"level": dict.fromkeys(map(str, range(50)), 1)}},
    ),
}


@pytest.mark.parametrize(("seed", "shape"), list(enumerate(SHAPES)))
def test_nine_in_ten_are_matched_in_about_the_target(seed, shape):
    queue, demand = SHAPES[shape]
    fates = flow(variant(30, **queue), seed=seed, duration=2_000 / demand["rate"], **demand)
    assert p90(fates) == pytest.approx(30, rel=0.1)
    assert len(matched(fates)) > 0.96 * len(fates)


@pytest.mark.parametrize("seed", [1, 2])
def test_teams_are_far_more_even_than_under_a_window_with_the_same_waits(seed):
    demand = {"seed": seed, "rate": 0.5, "duration": 1_500}
    windowed = flow(variant(team_size=3, window=220), **demand)
    chosen = flow(variant(round(p90(windowed)), team_size=3), **demand)
    assert mean(chosen, "imbalance") < 0.5 * mean(windowed, "imbalance")
    assert mean(chosen, "spread") < 1.1 * mean(windowed, "spread")
    assert len(matched(chosen)) >= len(matched(windowed))


def test_waits_hold_through_a_lull_and_the_scale_hardly_moves():
    scales = []
    fates = flow(variant(20), scales, rate=1, rate_steps=[1, 0.25, 1], duration=2_400)
    # The lull has only 200 tickets, so its percentile is rough.
    for start in (0, 800, 1_600):
        assert 12 < p90([fate for fate in fates if start <= fate.arrival.at < start + 800]) < 32
    assert all(0.6 < scale < 1.7 for _, scale in scales)
    assert len(scales) <= 8


def test_the_ends_of_the_board_start_wider_and_are_not_left_behind():
    fates = flow(variant(30, team_size=2), rate=0.7, duration=1_500)
    ends = [fate for fate in fates if abs(fate.arrival.ticket.players[0].rating - 1_500) > 550]
    quick = [[fate for fate in matched(some) if fate.waited < 15] for some in (ends, fates)]
    assert mean(quick[0], "spread") > 1.3 * mean(quick[1], "spread")
    assert len(matched(ends)) > 0.9 * len(ends)


def test_a_busy_queue_does_not_use_up_its_target():
    fates = flow(variant(120, team_size=3), rate=15, duration=60)
    assert p90(fates) < 15
    assert mean(fates, "spread") < 80


def test_large_matches_are_made_close_and_in_time():
    fates = flow(variant(40, team_size=12), rate=3, duration=300, parties={"1": 3, "2": 1, "4": 1})
    assert 25 < p90(fates) < 50
    assert mean(fates, "spread") < 0.4 * mean(flow(variant(team_size=12), rate=3, duration=300), "spread")


@pytest.mark.parametrize("sooner", [{"bots_after": 10}, {"min_players": {0: 10, 10: 2}}])
def test_bots_and_short_starts_do_not_crowd_out_the_full_matches_of_a_busy_queue(sooner):
    fates = matched(flow(variant(20, team_size=5, **sooner), rate=1.5, duration=800))
    assert sum(fate.bots or fate.short for fate in fates) < 0.05 * len(fates)
    assert p90(fates) == pytest.approx(20, rel=0.1)
