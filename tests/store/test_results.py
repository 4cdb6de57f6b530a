"""Results, ratings, disconnects and moderation."""

import pytest
from openskill.models import PlackettLuce

from matchmaker import AlreadyQueued, Conflict, Invalid, NotFound, Player, Ticket
from tests.builders import events, match_of, party, settle, solo

ELO = {"ratings": {"r": {}}}
OPENSKILL = {"ratings": {"r": {"model": "openskill"}}}


def play(client, *names, **fields):
    states = client.submit_many([Ticket(queue="q", players=[Player(id=name, **fields)]) for name in names])
    settle(client)
    return match_of(client, states[0].id)


def ranks(match, winner):
    return [1 if winner in [seat.id for seat in team.players] else 2 for team in match.teams]


def board(client):
    return {row.player_id: pytest.approx(row.rating) for row in client.leaderboard("r")}


def test_a_result_counts_once_and_another_is_a_conflict(realm):
    client = realm(ELO, rating="r")
    match = play(client, "a", "b")
    first = client.report(match.id, ranks(match, "a"), key="k")
    assert client.report(match.id, ranks(match, "a"), key="k") == first
    for other in [(ranks(match, "b"), "k"), (ranks(match, "a"), "other")]:
        with pytest.raises(Conflict):
            client.report(match.id, *other)
    assert [
        (r.player_id, r.rating, r.games, r.xp, r.rank, r.percentile) for r in client.leaderboard("r")
    ] == [
        ("a", 1516, 1, 100, 1, 75),
        ("b", 1484, 1, 25, 2, 25),
    ]
    assert len(events(client, "match.finished")) == 1


def test_stored_ratings_match_and_an_upset_gains_more(realm):
    client = realm(ELO, rating="r")
    client.import_ratings("r", [{"player_id": "a", "rating": 1700.5}, {"player_id": "b", "rating": 1300.5}])
    match = play(client, "b", "a")
    assert [seat.rating for seat in match.seats] == [1701, 1301]
    client.report(match.id, ranks(match, "b"))
    assert board(client) == {"a": 1700.5 - 32 / 1.1, "b": 1300.5 + 32 / 1.1}


def test_a_supplied_rating_is_for_matching_only(realm):
    client = realm(ELO, rating="r")
    client.report(play(client, "a", "b", rating=3000).id, [1, 1])
    assert board(client) == {"a": 1500, "b": 1500}


def test_an_elo_free_for_all_sums_to_zero(realm):
    client = realm(ELO, rating="r", teams=3)
    client.report(play(client, "a", "b", "c").id, [1, 2, 2])
    assert [row.rating for row in client.leaderboard("r")] == [1516, 1492, 1492]
    assert [row.rank for row in client.leaderboard("r", limit=2, offset=1)] == [2, 2]


@pytest.mark.parametrize(("teams", "size", "result"), [(2, 1, [2, 1]), (2, 2, [1, 1]), (4, 1, [3, 1, 3, 2])])
def test_openskill_updates_equal_the_librarys(realm, teams, size, result):
    client = realm(OPENSKILL, rating="r", teams=teams, team_size=size)
    skills = {f"p{n}": (20 + 3.3 * n, 8 - 1.1 * n) for n in range(teams * size)}
    client.import_ratings(
        "r", [{"player_id": p, "mu": mu, "sigma": sigma} for p, (mu, sigma) in skills.items()]
    )
    match = play(client, *skills)
    client.report(match.id, result)
    model = PlackettLuce()
    expected = model.rate(
        [[model.rating(*skills[s.id]) for s in team.players] for team in match.teams], result
    )
    stored = [client.get_rating("r", seat.id) for seat in match.seats]
    assert [(r.mu, r.sigma) for r in stored] == [(r.mu, r.sigma) for team in expected for r in team]


@pytest.mark.parametrize(
    "bad", [[1], [1, 2, 3], [1, 1.5], [1, float("nan")], [True, False], [1, -1], "12", None]
)
def test_bad_ranks_change_nothing(realm, bad):
    client = realm(ELO, rating="r")
    match = play(client, "a", "b")
    with pytest.raises(Invalid):
        client.report(match.id, bad)
    assert (client.get_match(match.id), board(client)) == (match, {})


def test_a_bad_row_imports_nothing(realm):
    client = realm(ELO)
    with pytest.raises(Invalid):
        client.import_ratings(
            "r", [{"player_id": "a", "rating": 1}, {"player_id": "b", "rating": float("nan")}]
        )
    assert board(client) == {}


def test_guests_and_private_challenges_change_no_rating(realm):
    client = realm(ELO, rating="r")
    client.submit_many([solo("a", None), solo("guest", None, guest=True)])
    challenge = client.create_match("q", [["x"], [Player(id="y", rating=1900)]], match_id="m")
    assert client.create_match("q", [["x"], ["y"]], match_id="m") == challenge == client.get_player("x").match
    for match in (match_of(client, "a"), challenge):
        assert not match.rated
        assert client.report(match.id, [1, 2]).status == "finished"
    assert (board(client), client.get_rating("r", "guest").games) == ({}, 0)


def test_a_challenge_cannot_take_a_queued_player(realm):
    client = realm()
    client.submit(solo("a"))
    with pytest.raises(AlreadyQueued):
        client.create_match("q", [["a"], ["b"]])
    assert client.get_player("b").match is None


def test_a_leaver_shares_no_gain_and_a_backfilled_player_gets_only_xp(realm):
    client = realm(ELO, rating="r", team_size=2, backfill=True)
    match = play(client, *"abcd")
    stayer, leaver = (seat.id for seat in match.teams[0].players)
    client.leave(match.id, leaver)
    play(client, "late")
    client.report(match.id, [1, 2])
    stored = [client.get_rating("r", name) for name in (stayer, leaver, "late")]
    assert [(row.rating, row.xp) for row in stored] == [(1516, 100), (1500, 0), (1500, 100)]


def test_a_queue_matches_by_percentile_and_a_party_by_their_mean(realm):
    client = realm(ELO, rating="r", match_by="percentile", team_size=2, window=10)
    client.import_ratings("r", [{"player_id": f"p{n}", "rating": n**3} for n in range(10)])
    client.submit(Ticket(queue="q", players=[Player(id="p0"), Player(id="p9")]))
    client.submit_many([solo(name, None) for name in ("p8", "p4", "p5")])
    assert [record.rating for record in client.list_tickets("q")] == [50, 85, 45, 55]
    settle(client)
    assert match_of(client, "p4").player_ids == ["p0", "p9", "p4", "p5"]


def test_an_unreported_match_is_voided_then_purged_and_refuses_results(realm, clock):
    client = realm(ELO | {"retention": 50}, rating="r", match_ttl=100)
    match = play(client, "a", "b")
    clock.advance(100)
    with pytest.raises(Conflict, match="match_ttl"):
        client.report(match.id, [1, 2])
    clock.advance(50)
    settle(client)
    with pytest.raises(NotFound):
        client.report(match.id, [1, 2])
    assert board(client) == {}


def test_a_token_reconnects_its_player_once(realm, clock):
    client = realm(reconnect_grace=20)
    match = play(client, "a", "b", rating=1)
    token = client.disconnect(match.id, "a")
    clock.advance(19)
    assert client.disconnect(match.id, "a") == token
    assert [event.data["player_id"] for event in events(client, "match.player_disconnected")] == ["a"]
    for forged in [token[:-1] + letter for letter in "ABCD" if letter != token[-1]] + ["", "é", None]:
        with pytest.raises(Invalid):
            client.reconnect(forged)
    with pytest.raises(Invalid):
        client.reconnect(token, player_id="b")
    assert {seat.state for seat in client.reconnect(token).seats} == {"present"}
    client.disconnect(match.id, "a")
    with pytest.raises(Conflict, match="used"):
        client.reconnect(token)


def test_the_secret_can_be_rotated(realm, monkeypatch):
    client = realm()
    match = play(client, "a", "b", rating=1)
    monkeypatch.setenv("MATCHMAKER_SECRET", "old")
    token = client.disconnect(match.id, "a")
    monkeypatch.setenv("MATCHMAKER_SECRET", "new")
    with pytest.raises(Invalid):
        client.reconnect(token)
    monkeypatch.setenv("MATCHMAKER_SECRET", "new,old")
    assert client.reconnect(token).id == match.id


def test_a_team_forfeits_when_its_last_members_grace_ends(realm, clock):
    client = realm(ELO, rating="r", team_size=2, reconnect_grace=20)
    match = play(client, *"abcd")
    client.begin_play(match.id)
    first, second = (seat.id for seat in match.teams[0].players)
    client.leave(match.id, first)
    token = client.disconnect(match.id, second)
    clock.advance(20)
    with pytest.raises(Conflict, match="expired"):
        client.reconnect(token)
    ended = client.get_match(match.id)
    assert (ended.status, ended.reason, ended.result.ranks) == ("finished", "forfeit", [2, 1])
    assert (board(client)[first], board(client)[second]) == (1484, 1484)
    with pytest.raises(Conflict):
        client.report(match.id, [2, 1])


@pytest.mark.parametrize(("begun", "status"), [(False, "cancelled"), (True, "void")])
def test_nobody_is_rated_when_everyone_goes_at_once(realm, clock, begun, status):
    client = realm(ELO, rating="r", reconnect_grace=20)
    match = play(client, "a", "b")
    if begun:
        client.begin_play(match.id)
    for name in "ab":
        client.disconnect(match.id, name)
    clock.advance(20)
    settle(client)
    assert ([event.data["id"] for event in events(client, f"match.{status}")], board(client)) == (
        [match.id],
        {},
    )


@pytest.mark.parametrize("top", [ELO, OPENSKILL])
def test_invalidating_reverses_one_result_once_even_after_later_matches(realm, top):
    client = realm(top, rating="r")
    initial = client.get_rating("r", "a").rating
    cheated = play(client, "a", "b")
    client.flag(cheated.id, "a", "input_rate", {"per_second": 900})
    client.report(cheated.id, ranks(cheated, "a"))
    later = play(client, "a", "c")
    changes = client.report(later.id, ranks(later, "a")).result.changes
    (gain,) = [change.after - change.before for change in changes if change.player_id == "a"]
    for _ in range(2):
        assert client.invalidate(cheated.id, by="moderator-1", reason="macro").result.invalidated
    a, b = client.get_rating("r", "a"), client.get_rating("r", "b")
    assert (a.rating, a.games, a.xp) == (pytest.approx(initial + gain), 1, 100)
    assert (b.rating, b.games, b.xp) == (pytest.approx(initial), 0, 0)
    (entry,) = client.audit_trail()
    assert (entry.by, entry.reason, entry.match_id, len(entry.changes)) == (
        "moderator-1",
        "macro",
        cheated.id,
        2,
    )
    assert [match.id for match in client.list_matches(flagged=True)] == [cheated.id]


def test_an_erased_player_stays_erased(realm):
    client = realm(ELO, rating="r")
    match = client.report(play(client, "a", "b").id, [1, 2])
    assert [client.erase_rating("r", "a") for _ in range(2)] == [True, False]
    client.invalidate(match.id, by="moderator-1", reason="test")
    assert board(client) == {"b": 1500}


def test_a_match_is_rated_on_the_board_that_it_began_on(realm):
    client = realm(ELO, rating="r")
    match = play(client, "a", "b")
    client.apply({"ratings": {"next": {}}, "queues": {"q": {"rating": "next"}}})
    client.report(match.id, [1, 2])
    assert (len(client.leaderboard("r")), client.leaderboard("next")) == (2, [])
    with pytest.raises(Conflict, match="another model"):
        client.apply(OPENSKILL)


@pytest.mark.parametrize("redis", ["real"], indirect=True)
def test_one_tick_can_rate_more_players_than_one_command_takes(realm, clock):
    teams = [{"name": "monster", "size": 1}, {"name": "hunters", "size": 199}]
    client = realm(ELO, rating="r", teams=teams, reconnect_grace=5)
    monsters = [f"m{n}" for n in range(41)]
    for name in monsters:
        client.submit(solo(name, teams=["monster"]))
        client.submit(party(f"{name}-hunters", {f"{name}-{n}": 1500 for n in range(199)}))
    settle(client)
    for name in monsters:
        client.disconnect(client.begin_play(client.get_ticket(name).match_id).id, name)
    clock.advance(5)
    settle(client)
    assert [client.get_rating("r", name).rating for name in monsters] == [1484] * 41


def test_a_forfeit_that_cannot_be_rated_leaves_the_match_open_to_a_result(realm, clock):
    client = realm(OPENSKILL, rating="r", reconnect_grace=1)
    client.import_ratings("r", [{"player_id": "a", "mu": 1e6, "sigma": 1.0}])
    match = client.begin_play(play(client, "a", "b").id)
    client.disconnect(match.id, "a")
    clock.advance(1)
    settle(client)
    assert client.get_match(match.id).result is None
    client.erase_rating("r", "a")
    assert client.report(match.id, ranks(match, "b")).status == "finished"


def test_pages_of_matches_are_newest_first_whatever_their_deadlines(realm, clock):
    client, made = realm({"queues": {"short": {"match_ttl": 600}}}), []
    for n, queue in enumerate(["q"] * 4 + ["short"] * 2):
        made.append(client.create_match(queue, [[f"a{n}"], [f"b{n}"]]).id)
        clock.advance(1)
    pages = [client.list_matches(limit=2, offset=offset) for offset in (0, 2, 4)]
    assert [match.id for page in pages for match in page] == made[::-1]


def test_a_live_match_keeps_the_rules_of_a_queue_that_is_removed(realm, clock):
    client = realm(ELO, rating="r", match_ttl=86_400)
    match = play(client, "a", "b")
    for config in ({}, {"retention": 5}):
        client.apply(config, force=True)
    with pytest.raises(Invalid):
        client.create_match("q", [["x"], ["y"]])
    clock.advance(80_000)
    assert len(client.report(match.id, [1, 2]).result.changes) == 2
