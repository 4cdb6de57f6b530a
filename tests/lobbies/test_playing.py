from itertools import combinations

import pytest

from matchmaker import AlreadyQueued, Client, Conflict, Player, Unavailable
from tests.builders import events, party, settle, solo
from tests.lobbies.builders import gather, names, player, sides
from tests.relay import Relay


def test_a_lobby_queues_as_a_party_and_is_there_for_the_next_game(realm):
    client = realm(team_size=2, split_by=["mode"])
    lobby = gather(client, "ann", "bob", ready=False, attributes={"mode": "ctf"})
    for game in range(2):
        with pytest.raises(Conflict, match="wait for 'bob'"):
            client.queue_lobby(lobby.id, "q")
        client.set_ready(lobby.id, "bob")
        ticket = client.queue_lobby(lobby.id, "q", region="eu")
        assert client.queue_lobby(lobby.id, "q", region="eu") == ticket
        with pytest.raises(Conflict, match="already queued"):
            client.queue_lobby(lobby.id, "q", region="us")
        now = client.get_lobby(lobby.id)
        assert (now.status, now.ticket_id, now.match_id) == ("queued", ticket.id, None)

        client.submit(party(f"rivals-{game}", {"cy": 1500, "dee": 1500}, attributes={"mode": "ctf"}))
        settle(client)
        now = client.get_lobby(lobby.id)
        assert (now.status, now.match_id) == ("playing", client.get_ticket(ticket.id).match_id)
        assert (["ann", "bob"] in sides(now.match).values(), now.match.region) == (True, "eu")
        assert client.queue_lobby(lobby.id, "q", region="eu").id == ticket.id

        client.report(now.match_id, [0, 1])
        now = client.get_lobby(lobby.id)
        assert (now.status, now.ticket_id, now.match_id, now.match) == ("open", None, None, None)


def test_a_member_is_told_what_their_lobby_waits_for(realm):
    client = realm(team_size=2)
    lobby = gather(client, "ann", "bob")
    assert client.explain_player("bob").summary.endswith("of 2, which waits for its leader to start a game.")
    client.queue_lobby(lobby.id, "q")
    client.set_ready(lobby.id, "bob", False)
    said = client.explain_player("ann").summary
    assert ("your lobby changed" in said, said.endswith("waits for 1 of them to get ready.")) == (True, True)


def test_a_leader_cannot_start_one_game_server_after_another(realm):
    client = realm()
    lobby = gather(client, "ann")
    first = client.start_lobby(lobby.id, "q", caller="ann")
    client.set_ready(lobby.id, "ann")
    assert client.start_lobby(lobby.id, "q", caller="ann").id == first.id
    with pytest.raises(Conflict, match="still in match"):
        client.start_lobby(lobby.id, "another", caller="ann")
    assert client.start_lobby(lobby.id, "q").id != first.id


def test_a_game_that_is_never_reported_does_not_hold_up_the_next(realm):
    client = realm(teams=1, team_size=1)
    lobby = gather(client, "ann")
    first = client.queue_lobby(lobby.id, "q")
    client.set_ready(lobby.id, "ann")
    assert client.queue_lobby(lobby.id, "q").match_id not in (None, first.match_id)


@pytest.mark.parametrize(
    "change",
    [
        lambda client, lobby: client.join_lobby(lobby.code, player("cy")),
        lambda client, lobby: client.leave_lobby(lobby.id, "ann"),
        lambda client, lobby: client.remove_member(lobby.id, "bob"),
        lambda client, lobby: client.set_ready(lobby.id, "bob", False),
        lambda client, lobby: client.set_ready(lobby.id, "ann", False),
        lambda client, lobby: client.update_member(lobby.id, "bob", roles=["tank"]),
        lambda client, lobby: client.update_lobby(lobby.id, attributes={"mode": "x"}),
        lambda client, lobby: client.close_lobby(lobby.id),
    ],
)
def test_a_change_of_the_party_cancels_its_ticket(realm, change):
    client = realm(team_size=3, split_by=["mode"])
    lobby = gather(client, "ann", "bob", attributes={"mode": "ctf"})
    ticket = client.queue_lobby(lobby.id, "q")
    client.update_lobby(lobby.id, locked=False, public=True)
    assert client.get_ticket(ticket.id).status == "waiting"
    after, state = change(client, lobby), client.get_ticket(ticket.id)
    assert (after.ticket_id, after.ticket, state.reason) == (None, state, "lobby_changed")


def test_a_refused_ticket_or_match_leaves_the_lobby_as_it_was(realm):
    client = realm(team_size=2)
    lobby = gather(client, "ann", "bob")
    client.submit(solo("bob"))
    for play in (client.queue_lobby, client.start_lobby):
        with pytest.raises(AlreadyQueued):
            play(lobby.id, "q")
    assert client.get_lobby(lobby.id) == lobby


def test_after_its_ticket_expires_a_lobby_can_queue_again(realm, clock):
    client = realm(team_size=2, heartbeat_ttl=10)
    lobby = gather(client, "ann", "bob")
    first = client.queue_lobby(lobby.id, "q")
    clock.advance(9)
    client.heartbeat_lobby(lobby.id, "bob")
    clock.advance(9)
    assert client.get_lobby(lobby.id).status == "queued"
    clock.advance(1)
    assert (now := client.get_lobby(lobby.id)).status == "open"
    assert now.ticket.reason == "heartbeat_ttl"
    assert client.queue_lobby(lobby.id, "q").id != first.id


def ready_check(realm):
    client = realm({"penalties": {"decline": [60]}}, team_size=2, accept_within=10)
    lobby = gather(client, "ann", "bob")
    client.queue_lobby(lobby.id, "q")
    client.submit(party("rivals", {"cy": 1500, "dee": 1500}))
    settle(client)
    return client, client.get_lobby(lobby.id)


def test_in_a_ready_check_the_only_change_is_to_leave_which_declines_it(realm):
    client, lobby = ready_check(realm)
    assert (lobby.status, lobby.match.status) == ("queued", "proposed")
    for change in (
        lambda: client.join_lobby(lobby.code, "eve"),
        lambda: client.remove_member(lobby.id, "bob"),
        lambda: client.set_ready(lobby.id, "bob", False),
    ):
        with pytest.raises(Conflict, match="proposed"):
            change()
    after = client.leave_lobby(lobby.id, "bob")
    assert (after.status, names(after), after.ticket.reason) == ("open", ["ann"], "declined")
    assert [client.get_player(name).offences for name in ("ann", "bob")] == [{}, {"decline": 1}]
    assert client.get_ticket("rivals").status == "waiting"


def test_a_ready_check_that_lapses_shows_at_once(realm, clock):
    client, lobby = ready_check(realm)
    clock.advance(10)
    assert client.get_lobby(lobby.id).ticket.reason == "accept_timeout"


def test_a_ticket_whose_placement_fails_does_not_wait_again_without_a_member(realm):
    client = realm({"delivery": {}}, teams=1, team_size=2)
    lobby = gather(client, "ann", "bob")
    ticket = client.queue_lobby(lobby.id, "q")
    settle(client)
    match_id = client.leave_lobby(lobby.id, "bob").match_id
    client.fail_placement(match_id)
    assert (client.get_ticket(ticket.id).reason, client.get_lobby(lobby.id).status) == (
        "lobby_changed",
        "open",
    )


def test_nobody_is_idle_in_a_long_game_whose_ticket_retention_has_removed(realm, clock):
    client = realm({"retention": 20, "lobbies": {"member_ttl": 30, "idle_ttl": 40}}, teams=1, team_size=2)
    lobby = gather(client, "ann", "bob")
    client.queue_lobby(lobby.id, "q")
    for _ in range(20):
        settle(client)
        clock.advance(10)
    client.report(client.get_lobby(lobby.id).match_id, [0])
    for _ in range(2):
        clock.advance(14)
        settle(client)
    assert names(client.get_lobby(lobby.id)) == ["ann", "bob"]


def test_a_private_match_has_the_fairest_teams_by_stored_ratings(realm):
    ratings = {"a": 2400, "b": 1900, "c": 1650, "d": 1500, "e": 1200, "f": 700}
    client = realm({"ratings": {"r": {"model": "elo"}}}, team_size=3, rating="r", window=10)
    client.import_ratings("r", [{"player_id": name, "rating": rating} for name, rating in ratings.items()])
    lobby = gather(client, *[Player(id=name) for name in ratings])
    match = client.start_lobby(lobby.id, "q")

    def gap(team):
        return abs(2 * sum(ratings[name] for name in team) - sum(ratings.values()))

    assert gap(sides(match)["blue"]) == min(map(gap, combinations(ratings, 3)))
    assert (match.private, match.rated, client.start_lobby(lobby.id, "q").id) == (True, False, match.id)
    now = client.get_lobby(lobby.id)
    assert (now.match, [member.ready for member in now.members]) == (match, [False] * 6)


@pytest.mark.parametrize(
    ("queue", "chosen", "expected"),
    [
        ({"team_size": 2}, {"a": "orange", "b": "orange"}, {"blue": ["c", "d"], "orange": ["a", "b"]}),
        ({"team_size": 2}, {"a": "orange"}, {"blue": ["b", "c"], "orange": ["a", "d"]}),
        ({"team_size": 5}, {"a": "blue"}, {"blue": ["a", "d"], "orange": ["b", "c"]}),
        ({"team_size": 5}, dict.fromkeys("abcd", "orange"), {"orange": ["a", "b", "c", "d"]}),
        (
            {"team_size": 5},
            {"a": "blue"} | dict.fromkeys("bcd", "orange"),
            {"blue": ["a"], "orange": [*"bcd"]},
        ),
        ({"teams": 1, "team_size": 8}, {}, {"group": ["a", "b", "c", "d"]}),
        (
            {"teams": [{"name": "hunter", "size": 1}, {"name": "prey", "size": 4}]},
            {"c": "hunter"},
            {"hunter": ["c"], "prey": ["a", "b", "d"]},
        ),
    ],
)
def test_chosen_teams_stand_and_the_others_even_them_out(realm, queue, chosen, expected):
    client = realm(**queue)
    lobby = gather(client, player("a", 2000), player("b", 1700), player("c", 1300), player("d", 1000))
    for name, team in chosen.items():
        client.update_member(lobby.id, name, team=team)
    assert sides(client.start_lobby(lobby.id, "q")) == expected


@pytest.mark.parametrize(
    ("queue", "count", "sizes"),
    [
        ({"team_size": 5}, 1, [1]),
        ({"team_size": 5}, 2, [1, 1]),
        ({"team_size": 5}, 7, [3, 4]),
        ({"team_size": 20}, 30, [15, 15]),
        ({"teams": 8, "team_size": 1}, 3, [1, 1, 1]),
        ({"teams": 25, "team_size": 4, "fill": "pack"}, 3, [1, 2]),
        ({"teams": 25, "team_size": 4, "fill": "pack"}, 10, [2, 4, 4]),
    ],
)
def test_a_lobby_of_any_size_gets_opponents(realm, queue, count, sizes):
    client = realm(**queue)
    lobby = gather(client, *[player(f"p{n}", 1000 + 37 * n) for n in range(count)], max_players=count)
    assert sorted(map(len, sides(client.start_lobby(lobby.id, "q")).values())) == sizes


def test_a_private_match_seats_roles_and_takes_the_nearest_region(realm):
    client = realm(team_size=2, roles={"tank": 1, "healer": 1})
    wishes = {"a": ["tank"], "b": ["tank"], "c": ["tank", "healer"], "d": []}
    pings = {"eu": 80, "us": 30}
    lobby = gather(client, *[player(name, roles=roles, rtt=pings) for name, roles in wishes.items()])
    match = client.start_lobby(lobby.id, "q")
    assert {seat.id: seat.role for seat in match.seats} == {
        "a": "tank",
        "b": "tank",
        "c": "healer",
        "d": "healer",
    }
    assert match.region == "us"


@pytest.mark.parametrize(
    ("queue", "changes", "why"),
    [
        ({}, {}, "has 2 seats"),
        ({"team_size": 2}, {"team": "green"}, "choose from blue, orange"),
        ({"team_size": 2}, {"team": "blue"}, "3 members chose"),
        ({"team_size": 2, "roles": {"tank": 1, "healer": 1}}, {"roles": ["tank"]}, "accept more roles"),
        ({"team_size": 2, "roles": {"tank": 1, "healer": 1}}, {"roles": ["cook"]}, "no role 'cook'"),
        ({"team_size": 2}, {"ready": False}, "is ready"),
    ],
)
def test_a_private_match_that_cannot_be_says_why(realm, queue, changes, why):
    client = realm(**queue)
    lobby = gather(client, "a", "b", "c")
    for name in "abc":
        client.update_member(lobby.id, name, **changes)
    with pytest.raises(Conflict, match=why):
        client.start_lobby(lobby.id, "q")


@pytest.mark.parametrize("backfill", [False, True])
def test_strangers_fill_open_seats_only_on_request_and_by_the_queues_rules(realm, backfill):
    client = realm(teams=1, team_size=4, backfill=True, window=200, split_by=["mode"], overlap=["map"])
    wanted = {"mode": "hard", "map": ["cave", "town"]}
    lobby = gather(client, player("ann", blocked=["eve"]), "bob", attributes=wanted)
    client.submit(solo("eve", attributes=wanted))
    client.submit(solo("pro", 2500, attributes=wanted))
    client.submit(solo("easy", attributes=wanted | {"mode": "easy"}))
    client.submit(solo("cy", attributes=wanted))
    match = client.start_lobby(lobby.id, "q", backfill=backfill)
    settle(client)
    assert match.attributes == {"mode": "hard", "map": "cave"}
    assert client.get_lobby(lobby.id).match.player_ids == ["ann", "bob", "cy"][: 2 + backfill]


def test_every_change_counts_once_when_its_reply_is_lost(server, redis_url):
    with Relay(server.port) as relay, Client(relay.url) as client:
        client.apply({"queues": {"q": {"team_size": 3}}})
        seen = set()

        def loses(request):
            """The first reply to each write, which alone has a revision."""
            mark = request.partition(b'"revision":')[2][:10]
            return bool(mark) and mark not in seen and not seen.add(mark)

        def surely(call, *args, **options):
            try:
                return call(*args, **options)
            except Unavailable:
                return call(*args, **options)

        relay.loses = loses
        lobby = surely(client.create_lobby, player("ann"), key="k")
        surely(client.join_lobby, lobby.code, player("bob"))
        surely(client.set_ready, lobby.id, "bob")
        ticket = surely(client.queue_lobby, lobby.id, "q")
        surely(client.leave_lobby, lobby.id, "bob")
        match = surely(client.start_lobby, lobby.id, "q")
        assert (len(relay.lost), ticket.status, match.player_ids) == (6, "waiting", ["ann"])
        assert [event.type for event in events(client)[1:]] == [
            *("lobby.created", "lobby.joined", "lobby.member_changed", "ticket.waiting", "lobby.queued"),
            *("lobby.left", "ticket.cancelled", "match.ready", "lobby.started"),
        ]
        assert client.check().violations == []


def test_a_queue_counts_its_waiting_players(realm, clock):
    client = realm(team_size=3, window=0)
    assert client.queue_size("q").players == 0
    client.queue_lobby(gather(client, "ann", "bob").id, "q")
    client.submit(solo("cy"))
    assert dict(client.queue_size("q")) == {"queue": "q", "players": 3, "tickets": 2}
    client.submit_many([solo(f"p{n}", n) for n in range(150)])
    assert client.queue_size("q").players == 153
