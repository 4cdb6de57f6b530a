"""The figures about players, stacks, roles, rematches, sides and estimates."""

import math
import re
from collections import Counter

import pytest

from matchmaker import Config
from matchmaker.simulation import charts
from matchmaker.simulation.groups import divide
from matchmaker.simulation.playback import play
from matchmaker.simulation.population import generate
from matchmaker.simulation.summary import summarize
from matchmaker.simulation.traffic import Arrival, Demand, Traffic, arrival_times
from matchmaker.simulation.variants import Variant
from tests.builders import party, solo


def variant(**queue):
    return Variant("v", "q", Config(queues={"q": queue}))


def summary(rules, *arrivals, duration=100, redis_url=None):
    made = Traffic([Arrival(at, ticket, math.inf) for at, ticket in arrivals], duration, [])
    return summarize(rules, made, play(rules, made, redis_url=redis_url), divide(made, [rules]))


def test_a_wide_party_shows_in_the_spread_between_players():
    tickets = party("duo", {"a": 2000, "b": 500}), solo("c", 1250), solo("d", 1250)
    figures = summary(variant(team_size=2), *[(0, ticket) for ticket in tickets]).overall
    assert (figures.spread.mean, figures.player_spread.mean) == (0, 1500)


def test_stacks_that_meet_no_stack_are_counted():
    trios = [party(name, {f"{name}{n}": 1500 for n in range(3)}) for name in "abc"]
    solos = [solo(f"s{n}") for n in range(3)]
    found = summary(variant(team_size=3), *zip([0, 0, 10, 10, 10, 10], trios + solos))
    assert found.overall.stack_mismatch_share == pytest.approx(1 / 3, abs=1e-4)
    assert found.groups["party"]["1"].stack_mismatch_share is None


def test_players_off_their_first_choice_are_counted():
    rules = variant(teams=1, team_size=2, roles={"carry": 1, "support": 1})
    both = [(0, solo(name, roles=["carry", "support"])) for name in "ab"]
    assert summary(rules, *both).overall.off_role_share == 0.5


def test_rematches_and_sides_are_counted_among_those_who_come_back():
    first = [(0, solo("a", 1600)), (1, solo("b"))]
    again = [(10, solo("a", 1600, id="a2")), (11, solo("b", id="b2"))]
    other = [(20, solo("a", 1600, id="a3")), (21, solo("c", 1700))]
    figures = summary(variant(), *first, *again, *other).overall
    assert (figures.rematch_share, figures.same_side_share) == (0.6667, 0.6667)
    assert figures.favourite_first_share == 1


def test_the_estimate_s_error_is_against_the_wait_that_followed(redis_url):
    waits = [(20 * n + at, solo(f"p{n}.{at}")) for n in range(5) for at in (0, 8)]
    last = (100, solo("a")), (111, solo("b"))
    figures = summary(variant(), *waits, *last, duration=120, redis_url=redis_url).overall
    assert figures.estimate_error.mean == 3


def test_tickets_that_have_only_just_arrived_are_not_starved():
    near = [(n, solo(f"n{n}", region="eu")) for n in range(20)]
    late = [(97, solo(f"f{n}", n, region="mars")) for n in range(10)]
    mars = summary(variant(max_rtt=50, window=0), *near, *late).groups["region"]["mars"]
    assert (mars.waiting, mars.starved) == (10, False)


def test_players_come_back_after_their_game():
    rules = variant()
    made = generate(Demand(duration=200, rate=0.3, again=0.9, game=20), [rules])
    fates = play(rules, made)
    ends = {fate.arrival.ticket.id: fate.arrival.at + fate.waited for fate in fates}
    pauses = [
        ends[first.ticket.id + ".2"] - ends[first.ticket.id]
        for first in made.arrivals[:20]
        if first.ticket.id + ".2" in ends
    ]
    assert len(pauses) > 12
    assert min(pauses) >= 25
    assert not any(fate.refusal for fate in fates)
    assert summarize(rules, made, fates, divide(made, [rules])).overall.tickets == len(fates)


def test_the_rate_follows_its_steps():
    parts = Counter(at // 1000 for at in arrival_times(Demand(rate=2, rate_steps=[1, 0, 0.5]), 3000))
    assert [parts[0], parts[1], parts[2]] == pytest.approx([2000, 0, 1000], rel=0.1)


def test_a_sweep_s_labels_are_whole_and_inside_the_plot():
    names = [f"window={{0=100,{second}=200,300=400}}" for second in (30, 60, 90)]
    svg = charts.scatter(list(zip(names, [(1, 9), (5, 5), (10, 1)])), "wait", "spread", joined=True)
    labels = re.findall(r'class="name" x="([-\d.]+)"[^>]*>([^<]*)', svg)
    assert [label for _, label in labels] == names
    assert all(0 <= float(x) <= 480 - 7 * len(label) for x, label in labels)


@pytest.mark.parametrize("widest", [0, 200])
def test_made_up_parties_keep_within_max_party_spread(widest):
    rules = variant(team_size=5, max_party_spread=widest)
    fates = play(rules, generate(Demand(duration=20, parties={"5": 1}), [variant(team_size=5), rules]))
    assert {fate.outcome for fate in fates} - {"waiting"} == {"matched"}
