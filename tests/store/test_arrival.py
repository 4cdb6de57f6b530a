"""Matching in the submit itself."""

import itertools
import json

import pytest
from openskill.models import PlackettLuce

from matchmaker import Match, Player, Ticket
from matchmaker.store.configuration import arrival
from tests.builders import events, match_of, party, settle, solo, statuses


def test_a_newcomer_meets_the_closest_rating_within_the_window(realm):
    client = realm(window=10)
    for name, rating in {"alice": 100, "bob": 120, "carol": 105, "dave": 115}.items():
        client.submit(solo(name, rating))
    assert [event.data["player_ids"] for event in events(client, "match.ready")] == [
        ["alice", "carol"],
        ["bob", "dave"],
    ]


@pytest.mark.parametrize(("tie_break", "partner"), [("earliest", "high"), ("lowest_rating", "low")])
def test_ties_follow_the_queue(realm, tie_break, partner):
    client = realm(window=10, tie_break=tie_break)
    client.submit_many([solo("high", 8), solo("low", -8), solo("new", 0)])
    assert match_of(client, "new").player_ids == [partner, "new"]


def test_the_earliest_of_equal_ratings_below_is_chosen(realm):
    client = realm(window=10)
    client.pause("q")
    client.submit_many([solo(name, 95) for name in "zyxwvutsrqponm"])
    client.resume("q")
    client.submit(solo("new", 100))
    assert match_of(client, "new").player_ids == ["z", "new"]


@pytest.mark.parametrize("ratings", list(itertools.permutations([1, 6, 11])))
def test_a_chain_is_no_group(realm, ratings):
    client = realm(teams=1, team_size=3, window=5)
    client.submit_many([solo(str(rating), rating) for rating in ratings])
    settle(client)
    assert statuses(client, "1", "6", "11") == ["waiting"] * 3


def test_a_group_is_the_tightest_span_that_holds_the_newcomer(realm):
    client = realm(teams=1, team_size=3, window=10)
    client.submit_many([solo("a", 91), solo("b", 99), solo("c", 110), solo("d", 111), solo("new", 101)])
    match = match_of(client, "new")
    assert match.player_ids == ["a", "b", "new"]
    assert [(team.name, team.win_probability, team.ordinal) for team in match.teams] == [("group", 1, 99)]


def test_waiting_tickets_match_when_the_window_widens(realm, clock):
    client = realm(window={0: 100, 10: 200})
    client.submit_many([solo("a", 1000), solo("b", 1150)])
    clock.advance(9.999)
    settle(client)
    assert statuses(client, "a", "b") == ["waiting", "waiting"]
    clock.advance(0.001)
    settle(client)
    assert statuses(client, "a", "b") == ["matched", "matched"]
    assert client.get_ticket("a").waited == 10


@pytest.mark.parametrize(("widen_by", "status"), [("oldest", "matched"), ("newest", "waiting")])
def test_the_window_follows_the_chosen_wait(realm, clock, widen_by, status):
    client = realm(window={0: 100, 10: 200}, widen_by=widen_by)
    client.submit(solo("a", 1000))
    clock.advance(10)
    assert client.submit(solo("b", 1150)).status == status


@pytest.mark.parametrize("choosy", [{"max_gap": 5}, {"blocked": ["b"]}])
@pytest.mark.parametrize("first", [True, False])
def test_max_gap_and_blocks_hold_both_ways_and_never_relax(realm, clock, choosy, first):
    client = realm(window={0: 100, 10: "inf"})
    pair = [solo("a", 1000, **choosy), solo("b", 1006)]
    client.submit_many(pair if first else pair[::-1])
    clock.advance(60)
    settle(client)
    assert statuses(client, "a", "b") == ["waiting", "waiting"]


def test_split_by_keeps_pools_apart_and_names_the_match(realm):
    client = realm(split_by=["version"])
    client.submit_many([solo(name, attributes={"version": v}) for name, v in zip("abc", ["1}", "2", "1}"])])
    match = match_of(client, "c")
    assert (match.player_ids, match.attributes) == (["a", "c"], {"version": "1}"})


def test_a_duel_gets_the_region_with_the_lowest_worst_ping(realm):
    client = realm(max_rtt=80)
    client.submit(solo("far", rtt={"asia": 20}))
    client.submit(solo("a", rtt={"eu": 10, "us": 60, "asia": 81}))
    client.submit(solo("b", rtt={"eu": 70, "us": 50}))
    match = match_of(client, "b")
    assert (match.player_ids, match.region) == (["a", "b"], "us")


def test_a_partner_beyond_the_scripts_bound_is_found_by_the_planner(realm):
    client = realm(window=500)
    client.submit_many([solo(f"picky{n}", 1000 + n, max_gap=0) for n in range(1, 60)] + [solo("far", 1400)])
    assert client.submit(solo("new", 1000)).status == "waiting"
    settle(client)
    assert match_of(client, "new").player_ids == ["far", "new"]


def test_a_party_completes_a_group(realm):
    client = realm(teams=1, team_size=3, window=10)
    client.submit_many([party("duo", {"a": 100, "b": 101}), solo("c", 111)])
    settle(client)
    assert match_of(client, "c").player_ids == ["a", "b", "c"]


def test_the_event_is_the_whole_match_and_users_text_survives(realm, redis):
    client = realm()
    names = ['Zoë "the/\\ 007" 😀', "{a} b:c %s"]
    extras = {"big": 12345678901234567890, "none": None, "empty": [], "text": "a\tb\n"}
    client.submit(
        Ticket(id=names[1], queue="q", players=[Player(id=names[0], rating=1400, attributes=extras)])
    )
    client.submit(solo(names[1], 1600, id=names[0], loadout="heavy"))
    match = match_of(client, names[0])
    assert (match.player_ids, match.ticket_ids) == (names, names[::-1])
    assert [(team.name, team.win_probability, team.ordinal) for team in match.teams] == [
        ("blue", 0.7597, 1600),
        ("orange", 0.2403, 1400),
    ]
    assert (match.seats[0].loadout, match.seats[1].attributes) == ("heavy", extras)
    assert events(client, "match.ready")[0].data == match.model_dump()
    _, raw = redis.xrevrange("mm:{default}:events", count=1)[0]
    assert Match.model_validate(json.loads(raw[b"data"])) == match


@pytest.mark.parametrize(("mu", "sigma"), [(25.5, 8.3), (31, 1.5), (60, 0.5), (-300, 2)])
def test_an_openskill_duel_has_the_librarys_win_probability(realm, mu, sigma):
    client = realm({"ratings": {"r": {"model": "openskill"}}}, rating="r")
    client.submit_many([solo("a", None, mu=mu, sigma=sigma), solo("b", None)])
    model = PlackettLuce()
    chance = model.predict_win([[model.rating(mu, sigma)], [model.rating()]])[0]
    teams = match_of(client, "a").teams
    (team,) = [team for team in teams if team.players[0].id == "a"]
    assert team.win_probability == pytest.approx(chance, abs=1e-4)
    assert (team.ordinal, team.players[0].rating) == (pytest.approx(mu - 3 * sigma), round(60 * mu))
    assert teams[0].ordinal >= teams[1].ordinal


@pytest.mark.parametrize("queue", [{}, {"teams": 1, "team_size": 2}], ids=["duel", "group"])
@pytest.mark.parametrize("fields", ["_TICKET_FIELDS", "_PLAYER_FIELDS"])
@pytest.mark.parametrize("order", [["novel", "plain"], ["plain", "novel"]])
def test_a_field_that_lua_does_not_know_leaves_its_ticket_to_the_planner(
    realm, monkeypatch, queue, fields, order
):
    monkeypatch.setattr(arrival, fields, getattr(arrival, fields) - {"max_gap", "loadout"})
    client = realm(window=10, **queue)
    client.submit(solo("further", 108))
    client.pause("q")
    tickets = {"novel": solo("novel", 95, max_gap=50, loadout="axe"), "plain": solo("plain", 98)}
    client.submit(tickets[order[0]])
    client.resume("q")
    assert client.submit(tickets[order[1]]).status == "waiting"
    settle(client)
    assert statuses(client, "plain") == ["matched"]
