"""Redis goes back to a snapshot, or starts empty, and the history brings back all that lasts."""

import asyncio
from contextlib import suppress

import pytest

from matchmaker import AsyncClient, Client, Conflict, Invalid, Unavailable
from matchmaker.store.ledger import recovery, values
from matchmaker.store.ratings.seasons import start_season
from tests.builders import settle
from tests.history.losing import go_back, lasting, snapshot
from tests.history.playing import CONFIG, MODELS, keys, outlive_retention, play, sql, start, tables, win
from tests.kills import killed_after

sqlite_only = pytest.mark.parametrize("history", ["sqlite"], indirect=True)
SEASONS = CONFIG | {"ratings": CONFIG["ratings"] | {"next": {"model": "elo", "placement_games": 1}}}


@pytest.fixture
def plain(redis_url, clock):
    """A process without the history's URL, which cannot notice a loss. It must not tick."""
    with Client(redis_url, clock=clock, history="") as made:
        yield made


def duel(plain, clock, winner, loser, queue="elo"):
    clock.advance(1)
    return plain.report(plain.create_match(queue, [[winner], [loser]], rated=True).id, [1, 2])


def standing(client, *names, board="elo"):
    return [(round(one.rating), one.games) for one in (client.get_rating(board, name) for name in names)]


def live_a_little(client, clock):
    """One of each kind of lasting change."""
    played = [play(client, clock, "ann", "bob", queue=model) for model in MODELS]
    client.invalidate(played[1].id, "mod", "win trading")
    client.adjust_rating("elo", "bob", 7, by="mod", reason="lag")
    client.import_ratings("elo", [{"player_id": f"p{n}", "rating": 1000 + n} for n in range(450)])
    client.erase_rating("elo", "p3")
    for name in ("cy", "di"):
        start(client, name, f"{name}2", queue="checked")
        client.decline(client.get_player(name).ticket.id, name)
        client.cancel(client.get_player(f"{name}2").ticket.id)
    client.pardon("di", "mod", "power cut")
    client.apply(SEASONS, by="kim", reason="a new board")
    client.start_season("elo", "next")
    play(client, clock, "ann", "eve")
    client.pause("glicko2", by="kim")


@pytest.mark.parametrize("to", ["a snapshot", "nothing"])
def test_everything_that_lasts_comes_back(client, clock, redis_url, to):
    play(client, clock, "ann", "p3")
    settle(client)
    old = snapshot(redis_url) if to == "a snapshot" else None
    live_a_little(client, clock)
    names = ("ann", "bob", "cy", "di", "p3", "p4")
    before = lasting(client, *names)
    assert before["penalties"][2]["locked_until"]
    go_back(redis_url, old)
    assert lasting(client, *names) == before
    assert not client.status().behind_history
    with pytest.raises(Conflict, match="season"):
        client.apply(SEASONS)
    # The ledger goes on from there, and serves a second time.
    play(client, clock, "bob", "ann")
    before = lasting(client, *names)
    go_back(redis_url, old)
    assert lasting(client, *names) == before


def test_five_lost_results_come_back_and_can_then_be_taken_back(client, clock, redis_url, history):
    play(client, clock, "ann", "bob")
    settle(client)
    old = snapshot(redis_url)
    for _ in range(5):
        play(client, clock, "ann", "bob")
    settle(client)
    go_back(redis_url, old)

    with Client(redis_url, clock=clock, history=history) as moderator:
        assert moderator.status().behind_history
        assert "history restore" in moderator.check().violations[0]
        for call in (
            lambda: moderator.invalidate_player("ann", "mod", "aimbot"),
            lambda: moderator.adjust_rating("elo", "ann", 5, by="mod", reason="why"),
            lambda: moderator.import_ratings("elo", [{"player_id": "ann", "rating": 1}]),
            lambda: moderator.erase_player("ann"),
            lambda: moderator.export_player("ann"),
            lambda: moderator.pardon("ann", "mod", "why"),
        ):
            with pytest.raises(Unavailable, match="history restore"):
                call()
        untouched = keys(redis_url)
        planned = moderator.restore_history(dry_run=True)
        assert (planned.behind, planned.changes, planned.ratings, keys(redis_url)) == (True, 5, 2, untouched)
        assert moderator.restore_history() == planned.model_copy(update={"dry_run": False})
        assert not moderator.restore_history().behind
        assert len(moderator.invalidate_player("ann", "mod", "aimbot").match_ids) == 6
    assert standing(client, "ann", "bob") == [(1500, 0), (1500, 0)]


@pytest.mark.parametrize("sent_again", ["never", "before it is noticed", "afterwards"])
@pytest.mark.parametrize("pause", [0, 1])
def test_a_result_counts_once_though_the_snapshot_has_its_match_live(
    client, plain, clock, redis_url, sent_again, pause
):
    match = start(client, "ann", "bob")
    old = snapshot(redis_url)
    final = win(client, match, "ann")
    settle(client)
    go_back(redis_url, old)
    clock.advance(pause)
    if sent_again == "before it is noticed":
        win(plain, match, "ann")
    settle(client)
    if sent_again == "afterwards":
        assert win(plain, match, "ann") == final
    assert client.get_match(match.id) == final
    clock.advance(100_000)
    settle(client)
    assert standing(client, "ann", "bob") == [(1516, 1), (1484, 1)]
    assert client.match_history("ann") == [final]


@sqlite_only
def test_the_first_end_of_a_match_stands(client, plain, clock, redis_url):
    match = start(client, "ann", "bob")
    old = snapshot(redis_url)
    client.void(match.id)
    settle(client)
    go_back(redis_url, old)
    win(plain, match, "ann")
    settle(client)
    assert client.get_match(match.id).status == "void"
    assert client.leaderboard("elo") == []


@sqlite_only
@pytest.mark.parametrize("sent_again", ["before it is noticed", "afterwards"])
def test_a_ladders_duel_counts_once(client, plain, clock, redis_url, sent_again):
    for name in ("ann", "bob"):
        client.ladder("aim").join(name)
    settle(client)
    number, old = client.ladder("aim").state().round, snapshot(redis_url)
    client.ladder("aim").report(number, "ann")
    settle(client)
    go_back(redis_url, old)
    clock.advance(1)
    if sent_again == "afterwards":
        settle(client)
    plain.ladder("aim").report(number, "ann")
    settle(client)
    assert standing(client, "ann", "bob") == [(1516, 1), (1484, 1)]


@sqlite_only
def test_a_ladders_duel_from_before_anyone_noticed_counts_once(client, plain, clock, redis_url):
    for name in ("ann", "bob"):
        client.ladder("aim").join(name)
    settle(client)
    old = snapshot(redis_url)
    client.import_ratings("elo", [{"player_id": "ann", "rating": 1600, "games": 1}])
    settle(client)
    go_back(redis_url, old)
    plain.ladder("aim").report(plain.ladder("aim").state().round, "ann")
    settle(client)
    assert standing(client, "ann") == [(1616, 2)]


@sqlite_only
@pytest.mark.parametrize("sent_again", ["before it is noticed", "afterwards"])
def test_a_call_with_a_key_counts_once(client, plain, clock, redis_url, sent_again):
    play(client, clock, "ann", "bob")
    settle(client)
    old = snapshot(redis_url)
    client.adjust_rating("elo", "ann", 10, by="mod", reason="lag", key="case-7")
    settle(client)
    go_back(redis_url, old)
    clock.advance(1)
    if sent_again == "afterwards":
        settle(client)
    plain.adjust_rating("elo", "ann", 10, by="mod", reason="lag", key="case-7")
    settle(client)
    assert standing(client, "ann") == [(1526, 1)]
    assert [entry.action for entry in client.audit_trail()].count("adjust_rating") == 1


@sqlite_only
def test_a_snapshot_from_any_moment_of_a_seasons_start_gives_the_same_boards(client, plain, clock, redis_url):
    client.apply(SEASONS)
    play(client, clock, "ann", "bob")
    settle(client)
    snapshots = []

    def with_play_between(op):
        reply = None
        with suppress(StopIteration):
            while True:
                reply = yield op.send(reply)
                if plain.get_config().queues["elo"].rating == "elo":
                    duel(plain, clock, "ann", "bob")
                snapshots.append(snapshot(redis_url))

    plain._driver.run(with_play_between(start_season(plain._subject, "elo", "next")))
    before = lasting(client)["boards"]
    for old in snapshots[-8:]:
        go_back(redis_url, old)
        assert lasting(client)["boards"] == before


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("to", ["a snapshot", "nothing"])
def test_results_from_before_anyone_noticed_are_kept(client, plain, clock, redis_url, model, to):
    settle(client)
    old = snapshot(redis_url) if to == "a snapshot" else None
    play(client, clock, "ann", "bob", queue=model)
    earned = client.get_rating(model, "ann")
    settle(client)
    go_back(redis_url, old)
    plain.apply(CONFIG)
    late = duel(plain, clock, "ann", "cy", model)
    wrong_timeline = snapshot(redis_url)
    gain = late.result.changes[0].after - late.result.changes[0].before
    for _ in range(2):
        settle(client)
        ann = client.get_rating(model, "ann")
        assert (ann.rating, ann.games, ann.xp) == (pytest.approx(earned.rating + gain), 2, 2 * earned.xp)
        assert [one.games for one in client.leaderboard(model)] == [2, 1, 1]
        assert client.match_history("cy") == [late]
        # The same unnoticed result is merged only once.
        go_back(redis_url, wrong_timeline)
    settle(client)
    client.invalidate(late.id, "mod", "why")
    assert client.get_rating(model, "ann").rating == pytest.approx(earned.rating)


@sqlite_only
@pytest.mark.parametrize("to", ["a snapshot", "nothing"])
def test_so_are_those_on_a_board_by_role(client, plain, clock, redis_url, to):
    queue = {"rating": "r", "team_size": 2, "roles": {"tank": 1, "healer": 1}}
    config = {"ratings": {"r": {"by_role": True}}, "queues": {"q": queue}}

    def game(by, tank, healer):
        clock.advance(1)
        teams = [[{"id": tank, "roles": ["tank"]}, {"id": healer, "roles": ["healer"]}], ["x", "y"]]
        return by.report(by.create_match("q", teams, rated=True).id, [1, 2])

    def anns(role):
        found = client.get_rating("r", "ann", role=role)
        return round(found.rating - 1500), found.games

    client.apply(config, force=True)
    settle(client)
    old = snapshot(redis_url) if to == "a snapshot" else None
    game(client, "ann", "bob")
    client.correct(game(client, "bob", "ann").id, [2, 1], "mod", "the wrong way round")
    settle(client)
    tank, healer = anns("tank"), anns("healer")
    go_back(redis_url, old)
    plain.apply(config)
    game(plain, "ann", "bob")
    settle(client)
    assert (anns("tank"), anns("healer")) == ((tank[0] + 16, 2), healer)
    assert client.leaderboard("r", role="tank")[0].player_id == "ann"


@sqlite_only
def test_an_import_from_before_anyone_noticed_leaves_the_fields_that_it_left_out(
    client, plain, clock, redis_url
):
    settle(client)
    old = snapshot(redis_url)
    play(client, clock, "ann", "bob")
    settle(client)
    go_back(redis_url, old)
    plain.import_ratings("elo", [{"player_id": "ann", "rating": 1500}])
    settle(client)
    assert standing(client, "ann") == [(1500, 1)]


@sqlite_only
@pytest.mark.parametrize(("again_in", "count"), [(0, 1), (1, 2)])
def test_each_offence_counts_once(client, plain, clock, redis_url, again_in, count):
    client.apply(CONFIG | {"queues": {"elo": {"while_playing": "allow"}}}, force=True)
    rated = [[{"id": name, "rating": 1}] for name in ("ann", "bob") * 2]
    matches = [client.submit({"queue": "elo", "players": players}).match_id for players in rated][1::2]
    settle(client)
    old = snapshot(redis_url)
    client.leave(matches[0], "ann")
    settle(client)
    go_back(redis_url, old)
    clock.advance(1)
    plain.leave(matches[again_in], "ann")
    settle(client)
    assert client.get_player("ann").offences == {"leave": count}


@sqlite_only
@pytest.mark.parametrize("journaled", [0, 1])
def test_so_do_several_results_of_a_newcomer_to_an_empty_redis(client, plain, clock, redis_url, journaled):
    play(client, clock, "ann", "bob")
    settle(client)
    go_back(redis_url)
    plain.apply(CONFIG)
    for rival in ("ann", "bob"):
        duel(plain, clock, "cy", rival)
    client.tick()
    for _ in range(journaled):
        duel(plain, clock, "cy", "di")
    earned = standing(plain, "cy")
    settle(client)
    assert standing(client, "cy") == earned
    assert earned[0][1] == 2 + journaled


@sqlite_only
def test_changes_by_hand_from_before_anyone_noticed_are_kept(client, plain, clock, redis_url):
    first = play(client, clock, "ann", "bob")
    settle(client)
    old = snapshot(redis_url)
    client.invalidate(first.id, "mod", "lost")
    client.adjust_rating("elo", "ann", 100, by="mod", reason="lost")
    settle(client)
    go_back(redis_url, old)
    clock.advance(1)
    plain.invalidate(first.id, "mod", "again")
    plain.adjust_rating("elo", "ann", 5, by="mod", reason="late")
    plain.import_ratings("elo", [{"player_id": "cy", "rating": 900}], reason="late")
    plain.pause("elo", reason="late")
    settle(client)
    assert standing(client, "ann", "bob", "cy") == [(1605, 0), (1500, 0), (900, 0)]
    assert sorted(entry.reason for entry in client.audit_trail()) == ["late"] * 3 + ["lost"] * 2
    assert client.status().queues[0].state == "paused"


def test_an_erasure_that_was_lost_is_repeated(client, plain, clock, redis_url, history):
    gone = 'Zoë "the gone"'
    match = play(client, clock, gone, "bob")
    client.adjust_rating("elo", gone, 5, by="mod", reason="lag")
    live = start(client, gone, "cy")
    old = snapshot(redis_url)
    client.erase_player(gone)
    trail = client.audit_trail()
    settle(client)
    go_back(redis_url, old)
    clock.advance(1)
    plain.invalidate(match.id, "mod", "why")
    win(plain, live, "cy")
    settle(client)
    stored = keys(redis_url)
    del stored["events"]
    assert "the gone" not in str(stored) + str(tables(history))
    assert standing(client, "bob", "cy") == [(1500, 0), (1516, 1)]
    assert sorted(entry.action for entry in client.audit_trail()) == sorted(
        ["invalidate", *[entry.action for entry in trail]]
    )


@sqlite_only
def test_a_player_who_came_back_after_their_erasure_keeps_what_they_earned_since(client, clock, redis_url):
    play(client, clock, "bob", "ann")
    settle(client)
    old = snapshot(redis_url)
    client.erase_player("ann")
    since = play(client, clock, "ann", "cy")
    settle(client)
    go_back(redis_url, old)
    settle(client)
    assert (standing(client, "ann"), client.match_history("ann")) == ([(1516, 1)], [since])


def test_a_realm_that_had_ratings_gets_a_starting_record(redis_url, clock, history, plain):
    plain.apply(CONFIG)
    plain.import_ratings("elo", [{"player_id": f"p{n}", "rating": n} for n in range(990)], by="kim")
    start(plain, "cy", "di", queue="checked")
    plain.decline(plain.get_player("cy").ticket.id, "cy")
    with Client(redis_url, clock=clock, history=history) as client:
        client.tick()
        assert client.status().history.starting
        # Play goes on while the record is made.
        for n in range(8):
            duel(plain, clock, f"p{n}", "p989")
            client.tick()
        before = lasting(client, "cy")
        assert not client.status().history.starting
        go_back(redis_url)
        assert lasting(client, "cy") == before


@sqlite_only
def test_a_restore_that_is_killed_anywhere_goes_on(client, clock, redis_url, history, tmp_path, monkeypatch):
    monkeypatch.setattr(values, "PER_QUERY", 300)
    monkeypatch.setattr(values, "AUDIT_PER_PAGE", 3)
    play(client, clock, "gone", "bob")
    settle(client)
    old = snapshot(redis_url)
    live_a_little(client, clock)
    client.erase_player("gone")
    before = lasting(client, "ann", "cy", "gone")
    requests, unfinished = 0, True
    while unfinished:
        requests += 7
        go_back(redis_url, old)
        with Client(redis_url, clock=clock, history=history) as dying:
            unfinished = killed_after(requests, dying, recovery.restore_history)
        client.restore_history()
        assert lasting(client, "ann", "cy", "gone") == before
    assert requests > 100


@sqlite_only
def test_a_restore_notices_that_redis_has_lost_some_of_its_pages(client, plain, clock, redis_url):
    client.import_ratings("elo", [{"player_id": f"p{n}", "rating": n} for n in range(1_300)])
    settle(client)
    go_back(redis_url)

    def through_a_failover(op):
        reply, pages = None, []
        while True:
            request = op.send(reply)
            reply = yield request
            if getattr(request, "script", None) and request.script.name == "restore_page":
                pages.append(snapshot(redis_url))
                if len(pages) == 3:
                    go_back(redis_url, pages[0])

    with pytest.raises(Unavailable, match="lost a part"):
        client._driver.run(through_a_failover(recovery.restore_history(client._subject)))
    client.restore_history()
    assert client.get_rating("elo", "p0").rank == 1_300


@sqlite_only
def test_meanwhile_the_realm_is_closed_and_says_so(client, plain, clock, redis_url, history):
    match = start(client, "ann", "bob")
    old = snapshot(redis_url)
    play(client, clock, "cy", "di")
    settle(client)
    go_back(redis_url, old)
    with Client(redis_url, clock=clock, history=history) as dying:
        requests = 0
        while not plain.status().behind_history:
            requests += 1
            killed_after(requests, dying, recovery.restore_history)
    for call in (
        lambda: win(plain, match, "ann"),
        lambda: plain.submit({"queue": "elo", "players": [{"id": "eve"}]}),
        lambda: plain.get_rating("elo", "cy"),
        lambda: plain.leaderboard("elo"),
        lambda: plain.apply(SEASONS),
    ):
        with pytest.raises(Unavailable, match="rolled it forward"):
            call()
    assert plain.get_match(match.id) == match
    assert "history restore" in plain.check().violations[0]
    assert not plain.tick()
    # The dead process's lease.
    settle(client)
    assert client.status().behind_history
    clock.advance(11)
    settle(client)
    win(plain, match, "ann")
    assert standing(plain, "ann", "cy") == [(1516, 1), (1516, 1)]


@sqlite_only
def test_a_configuration_that_was_applied_since_the_loss_stays(client, plain, clock, redis_url):
    play(client, clock, "ann", "bob")
    settle(client)
    go_back(redis_url)
    clock.advance(1)
    plain.apply(CONFIG | {"retention": 500}, reason="deployed")
    settle(client)
    assert (client.get_config().retention, standing(client, "ann")) == (500, [(1516, 1)])
    latest = client.config_history()[0]
    assert (latest.reason, latest.changes) == ("deployed", ["retention: 100.0 -> 500.0"])
    go_back(redis_url)
    settle(client)
    client.rollback(force=True)
    assert client.get_config().retention == 100


@sqlite_only
def test_a_file_that_was_applied_since_the_loss_cannot_destroy_records_unasked(
    client, plain, clock, redis_url
):
    year = 365 * 86400
    client.apply(CONFIG | {"ticket_history_retention": year})
    play(client, clock, "ann", "bob")
    settle(client)
    go_back(redis_url)
    clock.advance(40 * 86400)
    plain.apply(CONFIG)
    settle(client)
    assert client.get_config().ticket_history_retention == year
    assert len(client.ticket_history("ann")) == 1


@sqlite_only
def test_an_empty_redis_is_unavailable_and_does_not_deny_the_realms_names(client, clock, redis_url, history):
    play(client, clock, "ann", "bob")
    settle(client)
    go_back(redis_url)
    with Client(redis_url, clock=clock, history=history) as newer:
        for one in (client, newer):
            for call, *args in (
                (one.submit, {"queue": "elo", "players": [{"id": "eve"}]}),
                (one.create_match, "elo", [["eve"], ["fay"]]),
                (one.get_rating, "elo", "ann"),
                (one.ladder("aim").join, "eve"),
            ):
                with pytest.raises(Unavailable, match="rolled it forward"):
                    call(*args)
    settle(client)
    assert standing(client, "ann") == [(1516, 1)]


@sqlite_only
def test_an_old_file_that_was_applied_since_the_loss_cannot_undo_a_season(client, plain, clock, redis_url):
    client.apply(SEASONS)
    client.start_season("elo", "next")
    settle(client)
    go_back(redis_url)
    clock.advance(1)
    plain.apply(SEASONS)
    settle(client)
    assert client.get_config().queues["elo"].rating == "next"


@sqlite_only
def test_tickets_of_a_queue_that_was_removed_since_the_snapshot_are_cancelled(client, clock, redis_url):
    match = start(client, "ann", "bob", queue="checked")
    waiting = client.submit({"queue": "checked", "players": [{"id": "cy"}]})
    client.ladder("aim").join("di")
    settle(client)
    old = snapshot(redis_url)
    for ticket_id in (*match.ticket_ids, waiting.id):
        client.cancel(ticket_id, by="kim")
    client.ladder("aim").leave("di")
    client.apply({**CONFIG, "ladders": {}, "queues": {"elo": CONFIG["queues"]["elo"]}})
    settle(client)
    go_back(redis_url, old)
    settle(client)
    assert [*client.get_config().queues] == ["elo"]
    assert {client.get_ticket(one).reason for one in (*match.ticket_ids, waiting.id)} == {"restored"}
    assert client.get_player("di").ladder is None


@sqlite_only
def test_decay_that_fell_due_while_redis_was_lost_is_taken_once(client, clock, redis_url):
    board = {"model": "elo", "decay": {"after": 1000, "every": 1000, "points": 2}}
    client.apply(CONFIG | {"ratings": CONFIG["ratings"] | {"elo": board}})
    play(client, clock, "ann", "bob")
    settle(client)
    old = snapshot(redis_url)
    clock.advance(1001)
    settle(client)
    assert standing(client, "ann") == [(1514, 1)]
    for to, rating in ((old, 1512), (None, 1510)):
        go_back(redis_url, to)
        clock.advance(1000)
        settle(client)
        assert standing(client, "ann") == [(rating, 1)]


def test_a_restore_needs_nothing_that_retention_removes(client, plain, clock, redis_url, history):
    client.apply(CONFIG | {"history_retention": 1000}, force=True)
    settle(client)
    duel(plain, clock, "ann", "bob")
    with_that_in_its_journal = snapshot(redis_url)
    for _ in range(2):
        settle(client)
        clock.advance(2000)
        play(client, clock, "ann", "bob")
    before = lasting(client)
    assert sql(history, "SELECT count(*) FROM ledger_changes") == [(4,)]
    for to in (with_that_in_its_journal, None):
        go_back(redis_url, to)
        assert lasting(client) == before


@sqlite_only
def test_a_database_from_a_backup_gets_a_new_starting_record(client, clock, redis_url, history):
    play(client, clock, "ann", "bob")
    settle(client)
    backup = tables(history)
    play(client, clock, "ann", "cy")
    client.erase_rating("elo", "bob")
    settle(client)
    last = max(row[1] for row in backup["ledger"])
    for name in ("ledger", "ledger_changes", "ledger_values", "audit"):
        sql(history, f"DELETE FROM {name} WHERE number > {last}")
    for row in backup["ledger_values"]:
        sql(
            history,
            f"INSERT OR IGNORE INTO ledger_values VALUES {row}".replace("\\t", "\t").replace(":", r"\:"),
        )
    clock.advance(2)
    before = lasting(client)
    go_back(redis_url)
    assert lasting(client) == before


@sqlite_only
def test_a_ledger_that_was_given_up_does_not_undo_what_came_since(client, plain, clock, redis_url):
    play(client, clock, "ann", "bob")
    settle(client)
    plain.detach_history()
    duel(plain, clock, "ann", "bob")
    outlive_retention(plain, clock)
    assert lasting(client)["boards"]["elo"][0].games == 2
    go_back(redis_url)
    assert lasting(client)["boards"]["elo"][0].games == 2


@sqlite_only
def test_an_empty_redis_that_first_met_another_database_is_still_restored(client, clock, redis_url, tmp_path):
    play(client, clock, "ann", "bob")
    settle(client)
    go_back(redis_url)
    clock.advance(1)
    with Client(redis_url, clock=clock, history=f"sqlite:///{tmp_path}/mistyped.db") as astray:
        astray.apply(CONFIG)
        settle(astray)
        astray.detach_history()
    settle(client)
    assert standing(client, "ann") == [(1516, 1)]


@sqlite_only
def test_the_asynchronous_client_archives_and_restores_too(client, plain, clock, redis_url, history):
    async def work():
        async with AsyncClient(redis_url, clock=clock, history=history) as other:
            while await other.tick():
                pass

    duel(plain, clock, "ann", "bob")
    asyncio.run(work())
    go_back(redis_url)
    asyncio.run(work())
    assert standing(plain, "ann") == [(1516, 1)]


def test_a_restore_needs_the_history(plain):
    with pytest.raises(Invalid, match="MATCHMAKER_HISTORY_URL"):
        plain.restore_history()


def test_the_ledger_has_every_old_value_of_a_large_import(client, clock, history):
    rows = [{"player_id": f"p{n}", "rating": n, "games": 3} for n in range(450)]
    client.import_ratings("elo", rows)
    clock.advance(1)
    client.import_ratings("elo", [{"player_id": f"p{n}", "rating": n + 1000} for n in range(450)])
    settle(client)
    points = client.rating_history("elo", "p449")
    assert [(p.cause, p.before, p.rating) for p in points] == [
        ("import_ratings", 449, 1449),
        ("import_ratings", None, 449),
    ]
    assert sql(history, "SELECT count(*) FROM ledger_changes WHERE old != '' AND place = 'board:elo'") == [
        (450,)
    ]
    assert [entry.changes for entry in client.audit_trail()] == [[], []]
