import math
from collections import Counter
from dataclasses import replace

import pytest

from matchmaker import Config
from matchmaker.simulation.groups import divide
from matchmaker.simulation.playback import play
from matchmaker.simulation.population import generate
from matchmaker.simulation.summary import summarize
from matchmaker.simulation.traffic import Arrival, Demand, Traffic, arrival_times
from matchmaker.simulation.variants import Variant
from tests.builders import solo

WIDENING = {0: 40, 5: 120}
SHAPES = {
    "duels": ({"window": WIDENING, "max_rtt": {0: 60, 10: 200}, "bots_after": 12}, {"allow_bots": 0.5}),
    "plain duels": ({"window": WIDENING}, {"allow_bots": 0}),
    "crowded duels": ({"window": 30, "max_rtt": 5, "ticket_ttl": 20}, {"rating_sd": 10}),
    "tied duels": ({"window": 2, "tie_break": "lowest_rating"}, {"rating_sd": 8}),
    "groups": ({"teams": 1, "team_size": 4, "window": 120}, {"parties": {"1": 1}}),
    "parties": ({"team_size": 3, "window": WIDENING}, {"parties": {"1": 6, "2": 2, "3": 1}, "rate": 5}),
    "roles": ({"team_size": 2, "roles": {"tank": 1, "damage": 1}, "window": 200, "rating": "skill"}, {}),
    "glicko2": ({"rating": "seasonal", "match_by": "percentile", "window": 2}, {}),
    "percentiles": ({"rating": "elo", "match_by": "percentile", "window": 2}, {}),
    "pools": (
        {"split_by": ["build"], "overlap": ["map"], "window": 100, "ticket_ttl": 10},
        {"attributes": {"build": {"1": 1, 'é"/': 1}, "map": {"a": 1, "b": 1}}},
    ),
    "backfill": (
        {"team_size": 3, "backfill": True, "window": 150, "min_players": {0: 6, 4: 2}, "match_ttl": 15},
        {},
    ),
    "rematches": (
        {
            "sides": "alternate",
            "window": 300,
            "rules": {"new": {"kind": "rematch", "within": 60, "until": 5}},
        },
        {"again": 0.8, "game": 3, "rate": 1, "duration": 80},
    ),
    "a target wait": ({"team_size": 2, "target_wait": {"p90": 5, "every": 10}}, {}),
    "past retention": ({"window": 100}, {"duration": 12_000, "rate": 0.01, "patience": 400}),
}


def variant(top=None, **queue):
    boards = {"elo": {}, "skill": {"model": "openskill"}}
    boards["seasonal"] = {"model": "glicko2", "placement_games": 5, "inactive_after": 1}
    return Variant(
        "v", "q", Config.model_validate({"queues": {"q": queue}, "ratings": boards, **(top or {})})
    )


def traffic(*arrivals, duration=60):
    return Traffic([Arrival(*[*arrival, math.inf][:3]) for arrival in arrivals], duration, [])


def comparable(fates):
    """A match is named by its first ticket. Only a whole realm estimates waits."""
    names = {fate.match_id: fate.arrival.ticket.id for fate in reversed(fates)}
    return [replace(fate, match_id=fate.match_id and names[fate.match_id], estimate=None) for fate in fates]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_ticket_has_the_fate_that_it_has_on_a_real_server(shape, redis_url):
    queue, demand = SHAPES[shape]
    rules = variant(**queue)
    made = generate(Demand(**{"duration": 40, "rate": 3, "patience": 15, **demand}), [rules])
    tick = made.duration / 40
    real = play(rules, made, tick, redis_url=redis_url)
    assert comparable(play(rules, made, tick)) == comparable(real)
    outcomes = Counter(fate.outcome for fate in real)
    assert outcomes["expired" if shape == "crowded duels" else "matched"] > 10
    assert not outcomes["refused"]


def test_tickets_in_several_queues_have_the_fates_that_they_have_on_a_real_server(redis_url):
    roles = {"team_size": 2, "roles": {"tank": 1, "damage": 1}, "window": 200, "ticket_ttl": 8}
    queues = {"duel": {"window": {0: 10, 5: 30}, "ticket_ttl": 12}, "teams": roles}
    rules = Variant("v", "duel", Config.model_validate({"queues": queues}), ("teams",))
    demand = Demand(duration=60, rate=4, patience=15, queues={"duel": 1, "teams": 1}, also=0.5)
    made = generate(demand, [rules])
    real = play(rules, made, 1, redis_url=redis_url)
    assert comparable(play(rules, made, 1)) == comparable(real)
    ways = {(fate.arrival.ticket.queue, fate.matched_in) for fate in real if fate.matched_in}
    assert len(ways) == 4
    assert not any(fate.short or fate.refusal for fate in real)
    expired = {(fate.arrival.ticket.queue, fate.waited) for fate in real if fate.outcome == "expired"}
    assert expired == {("duel", 12), ("teams", 8)}


def test_a_newcomer_takes_the_closest_partner_at_once_and_not_the_oldest():
    made = traffic((0.1, solo("old", 1400)), (0.2, solo("close", 1550)), (0.45, solo("new", 1500)))
    old, close, new = play(variant(window=100), made)
    assert close.match_id == new.match_id
    assert (close.waited, new.waited, new.spread) == (0.25, 0, 50)
    assert new.imbalance == pytest.approx(1 / (1 + 10 ** (-50 / 400)) - 0.5, abs=1e-4)
    assert (old.outcome, old.waited) == ("waiting", 59.9)


def test_tickets_give_up_expire_or_are_refused_at_their_own_time():
    made = traffic(
        (0.5, solo("hasty", 0), 2.25), (0.5, solo("patient", 900)), (1, solo("patient", id="again"))
    )
    fates = play(variant(window=1, ticket_ttl=10), made)
    assert [(fate.outcome, fate.waited) for fate in fates] == [
        ("gave_up", 2.25),
        ("expired", 10),
        ("refused", 0),
    ]


def test_ping_is_to_the_region_of_the_match():
    made = traffic((0, solo("a", rtt={"eu": 10, "us": 70})), (1, solo("b", rtt={"eu": 150, "us": 20})))
    assert [fate.ping for fate in play(variant(max_rtt=80), made)] == [70, 20]


def test_a_match_with_bots_does_not_count_as_a_close_one():
    made = traffic((0, solo("a", 1500, allow_bots=True)), (0, solo("b", 1500, allow_bots=True)))
    fate, _ = play(variant(team_size=2, bots_after=8), made)
    assert (fate.waited, fate.bots, fate.short, fate.spread, fate.imbalance) == (8, True, False, None, None)


def test_what_needs_a_live_player_changes_nothing_and_is_named():
    live = variant({"delivery": {}}, window=20, accept_within=1, heartbeat_ttl=1, joins_per_minute=1)
    made = generate(Demand(duration=30), [live])
    assert play(live, made) == play(variant(window=20), made)
    assert len(live.assumptions) == 4


def test_a_percentile_queue_ranks_players_among_the_traffic():
    made = traffic(*[(n, solo(f"p{n}", 1000 + n)) for n in range(4)])
    outcomes = [
        play(variant(rating="elo", match_by="percentile", window=w), made)[0].outcome for w in (20, 30)
    ]
    assert outcomes == ["waiting", "matched"]


def test_a_group_that_is_never_matched_is_counted_and_marked():
    rules = variant(max_rtt=50, window=0)
    near = [(n, solo(f"n{n}", region="eu")) for n in range(20)]
    made = traffic(*near, *[(20 + n, solo(f"f{n}", n, region="mars")) for n in range(10)])
    summary = summarize(rules, made, play(rules, made), divide(made, [rules]))
    eu, mars = summary.groups["region"].values()
    assert (mars.waiting, mars.wait, mars.unmatched_wait.max, mars.starved) == (10, None, 40, True)
    assert (eu.matched, eu.wait.p50, eu.wait.p90, eu.starved) == (20, 0, 1, False)
    assert (summary.matches, summary.overall.tickets) == (10, 30)


def test_arrivals_follow_the_rate_and_the_daily_curve():
    hours = Counter(at // 3600 for at in arrival_times(Demand(rate=0.5, daily=0.8), 86_400))
    assert hours.total() == pytest.approx(43_200, rel=0.02)
    assert (hours[20], hours[8]) == pytest.approx((1800 * 1.8, 1800 * 0.2), rel=0.15)


def test_parties_want_roles_in_the_shares_of_the_seats():
    rules = variant(team_size=4, roles={"tank": 1, "damage": 3})
    made = generate(Demand(duration=500, parties={"3": 1}), [rules])
    wanted = Counter(player.roles[0] for arrival in made.arrivals for player in arrival.ticket.players)
    assert wanted["tank"] / wanted.total() == pytest.approx(0.25, abs=0.015)
