"""Seats in a live match: `join`, a leaver's return, bots' seats, and what a match offers to backfill."""

import pytest

from matchmaker import Conflict, Invalid, LockedOut, NotFound, Player, Ticket
from tests.builders import events, match_of, party, settle, solo, statuses

RATED = {"ratings": {"r": {}}}


def start(client, names, **fields):
    client.submit_many([solo(name, **fields) for name in names])
    settle(client)
    return match_of(client, names[0])


def enter(client, name, rating=1500, **fields):
    state = client.submit(solo(name, rating, **fields))
    settle(client)
    return client.get_ticket(state.id)


def team_of(client, match, name):
    teams = client.get_match(match.id).teams
    return next(team.name for team in teams if name in [seat.id for seat in team.players])


def test_a_friend_takes_a_seat_that_is_closed_to_strangers(realm):
    client = realm(team_size=2, backfill=True)
    match = start(client, "abcd")
    client.set_backfill(match.id, False)
    assert [enter(client, "stranger").status, enter(client, "friend", join=match.id).status] == [
        "waiting"
    ] * 2
    assert "is full" in client.explain("friend").summary
    client.leave(match.id, "a")
    settle(client)
    assert statuses(client, "stranger", "friend") == ["waiting", "matched"]
    assert client.get_player("friend").match.id == match_of(client, "friend").backfill_of == match.id


def test_a_friend_goes_before_strangers_and_may_name_a_backfill(realm):
    client = realm(team_size=2, backfill=True)
    match = start(client, "abcd")
    client.leave(match.id, "a")
    backfill_id = enter(client, "e").match_id
    enter(client, "stranger"), enter(client, "friend", join=backfill_id)
    client.leave(match.id, "b")
    settle(client)
    assert statuses(client, "stranger", "friend") == ["waiting", "matched"]


def test_it_takes_seats_nowhere_else_and_ends_with_the_match(realm):
    client = realm()
    match = start(client, "ab")
    tickets = [solo(name, join=match.id) for name in "cd"]
    client.submit_many([*tickets, solo("e")])
    settle(client)
    assert statuses(client, *"cde") == ["waiting"] * 3
    client.report(match.id, [1, 2])
    settle(client)
    assert [(one.status, one.reason) for one in map(client.submit, tickets)] == [
        ("cancelled", "match_ended")
    ] * 2
    assert "has ended" in client.explain("c").summary


def test_a_bad_join_is_refused_alone(realm):
    client = realm(RATED | {"queues": {"other": {}}}, rating="r", team_size=2, split_by=["build"])
    build = {"attributes": {"build": "1"}}
    match, over = start(client, "abcd", **build), start(client, "wxyz", **build)
    client.void(over.id)
    client.leave(match.id, "a")
    cases = [
        (solo("e", join="nothing", **build), NotFound),
        (solo("e", join=over.id, **build), Conflict),
        (solo("e", queue="other", join=match.id), Invalid),
        (solo("e", join=match.id, attributes={"build": "2"}), Conflict),
        (solo("e", join=match.id, guest=True, **build), Conflict),
        (solo("e", join=match.id, also=["other"], **build), Invalid),
        (solo("a", id="back", join=match.id, **build), Conflict),
        (solo("b", id="twice", join=match.id, **build), Conflict),
    ]
    *refusals, taken = client.submit_many(
        [*[ticket for ticket, _ in cases], solo("f", join=match.id, **build)]
    )
    assert [type(refusal) for refusal in refusals] == [error for _, error in cases]
    settle(client)
    assert (taken.status, *statuses(client, "f")) == ("waiting", "matched")


@pytest.mark.parametrize("backfill", [True, False])
def test_the_queues_rules_hold_but_its_map_is_the_matchs(realm, clock, backfill):
    client = realm(team_size=2, backfill=backfill, window={0: 100, 30: 500}, overlap=["map"])
    match = start(client, "abcd", attributes={"map": "dust"})
    client.leave(match.id, "a")
    enter(client, "far", 1900, join=match.id), enter(client, "foe", join=match.id, blocked=["b"])
    assert [client.explain(name).held_by for name in ("far", "foe")] == ["window", "blocked"]
    clock.advance(30)
    settle(client)
    assert statuses(client, "far", "foe") == ["matched", "waiting"]
    assert match_of(client, "far").attributes == {"map": "dust"}


def test_a_private_match_takes_a_friend_on_the_team_that_they_name(realm):
    client = realm({"delivery": {}}, team_size=3, window=0)
    match = client.create_match("q", [[Player(id="a", rating=1)], ["b", "c"]])
    assert enter(client, "friend", 3000, join=match.id, teams=["orange"]).status == "waiting"
    client.assign(match.id, {"host": "h"})
    settle(client)
    assert client.assign(match_of(client, "friend").id, {}).assignment == {"host": "h"}
    assert team_of(client, match, "friend") == "orange"


def test_a_leaver_returns_to_their_team_of_an_unrated_match_as_often_as_they_like(realm, redis):
    client = realm(team_size=2, backfill=True)
    match = start(client, "abcd")
    mine, theirs = match.teams[1].players[0].id, match.teams[0].players[0].id
    client.leave(match.id, theirs)
    sizes = []
    for visit in range(6):
        client.leave(match.id, mine)
        assert enter(client, mine, id=f"back{visit}", join=match.id).status == "matched"
        assert team_of(client, match, mine) == "orange"
        sizes.append(len(client.get_match(match.id).ticket_ids))
    now = client.get_player(mine).match
    assert (sorted(now.player_ids), len(now.seats), sizes[-1]) == ([*"abcd"], 4, sizes[1])
    assert client.report(match.id, [1, 2]).status == "finished"


@pytest.mark.parametrize("top", [{}, {"delivery": {}}], ids=["ready at once", "placed"])
def test_a_human_takes_a_bots_seat_once_the_server_allows_it(realm, top):
    client = realm(RATED | top, rating="r", team_size=2, roles={"x": 1, "y": 1}, backfill=True, bots_after=0)
    match = start(client, "a", roles=["x"], allow_bots=True)
    client.assign(match.id, {})
    assert enter(client, "b", roles=["y"]).status == "waiting"
    client.set_backfill(match.id, True, replace_bots=True)
    settle(client)
    for name, role in ("cy", "dx", "ex"):
        enter(client, name, roles=[role])
    bots = {seat.id: seat.role for seat in match.seats if seat.bot}
    newcomers = [client.assign(match_of(client, name).id, {}).seats[0] for name in "bcd"]
    assert {seat.replaces: seat.role for seat in newcomers} == bots
    now = client.get_match(match.id)
    assert (sorted(seat.id for seat in now.seats if not seat.out), now.rated) == ([*"abcd"], False)
    assert statuses(client, "e") == ["waiting"]


@pytest.mark.parametrize("key", ["overlap", "split_by"])
def test_backfill_follows_the_attributes_that_the_server_sets(realm, redis, key):
    client = realm(team_size=2, backfill=True, **{key: ["map"]})
    match = start(client, "abcd", attributes={"map": "dust"})
    client.leave(match.id, "a")
    assert enter(client, "new", attributes={"map": "nuke"}).status == "waiting"
    for _ in range(2):
        assert client.set_backfill(match.id, True, attributes={"map": "nuke"}).attributes == {"map": "nuke"}
    client.leave(match.id, "b")
    enter(client, "old", attributes={"map": "dust"})
    assert statuses(client, "new", "old") == ["matched", "waiting"]
    assert [event.data["attributes"] for event in events(client, "match.updated")] == [{"map": "nuke"}]
    client.void(match.id)
    assert not redis.exists("mm:{default}:openings")


@pytest.mark.parametrize(
    "queue", [{}, {"team_split": "fair"}, {"roles": {"x": 1, "y": 2}}, {"max_team_gap": 50}]
)
def test_a_party_can_have_a_team_without_strangers(realm, queue):
    client = realm(teams=3, team_size=3, backfill=True, **queue)
    client.submit(party("duo", {"a": 1500, "b": 1500}, no_fill=True))
    match = start(client, "cdefghi")
    assert sorted(len(team.players) for team in match.teams) == [2, 3, 3]
    assert ["a", "b"] in [[seat.id for seat in team.players] for team in match.teams]
    assert statuses(client, "i") == ["waiting"]
    assert enter(client, "friend", join=match.id).status == "matched"
    assert team_of(client, match, "friend") == team_of(client, match, "a")


def test_bots_stay_off_such_a_team_too(realm):
    client = realm(team_size=3, bots_after=0)
    match = start(client, "a", no_fill=True, allow_bots=True)
    assert sorted([seat.bot for seat in team.players] for team in match.teams) == [[False], [True] * 3]


@pytest.mark.parametrize("teams", [1, [{"name": "few", "size": 2}, {"name": "many", "size": 4}]])
def test_no_fill_needs_opponents_and_one_size_of_team(realm, teams):
    with pytest.raises(Invalid, match="no_fill"):
        realm(teams=teams).submit(Ticket(queue="q", players=[Player(id="a", rating=1)], no_fill=True))


def test_a_lobby_can_join_a_match_together(realm):
    client = realm(team_size=3, rating_from=False)
    match = client.create_match("q", [["a"], ["b", "c"]])
    lobby = client.create_lobby("d")
    client.join_lobby(lobby.code, "e")
    client.set_ready(lobby.id, "e")
    client.queue_lobby(lobby.id, "q", join=match.id)
    settle(client)
    assert [team_of(client, match, name) for name in "de"] == ["blue", "blue"]
    assert client.get_lobby(lobby.id).status == "playing"


@pytest.mark.parametrize(
    ("board", "queue"),
    [({"by_role": True}, {}), ({}, {"target_wait": {"p90": 30}})],
    ids=["by role", "patient"],
)
def test_both_work_under_other_ways_of_matching(realm, clock, board, queue):
    rules = {"team_size": 2, "roles": {"x": 1, "y": 1}, "overlap": ["map"], "regions": ["eu"], **queue}
    client, wishes = realm({"ratings": {"r": board}}, rating="r", **rules), {"attributes": {"map": "dust"}}
    client.submit(solo("a", None, no_fill=True, rtt={"us": 5, "eu": 50}, **wishes))
    client.submit_many([solo(name, None, **wishes) for name in "bc"])
    clock.advance(60)
    settle(client)
    match = match_of(client, "a")
    assert (sorted(len(team.players) for team in match.teams), match.region) == ([1, 2], "eu")
    assert enter(client, "friend", None, join=match.id).status == "matched"
    assert len(client.report(match.id, [1, 2]).result.changes) == 4


def test_a_locked_out_leaver_may_return_to_their_match_but_join_no_other(realm):
    client = realm({"penalties": {"leave": [300]}}, team_size=2)
    match, other = start(client, "abcd"), start(client, "wxyz")
    client.leave(match.id, "a")
    client.leave(other.id, "w")
    for fields in ({}, {"join": other.id}):
        with pytest.raises(LockedOut):
            client.submit(solo("a", id="elsewhere", **fields))
    assert enter(client, "a", id="back", join=match.id).status == "matched"
