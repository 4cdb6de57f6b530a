"""The history keeps ended tickets, for support and for replays."""

import json
import random

import pytest
from click.testing import CliRunner

from matchmaker import Client, Invalid, NotFound
from matchmaker.cli import main
from matchmaker.history import tickets
from tests.builders import settle
from tests.history.losing import go_back, snapshot
from tests.history.playing import CONFIG, keys, outlive_retention, play, sql, start, tables
from tests.http.serving import serving

sqlite_only = pytest.mark.parametrize("history", ["sqlite"], indirect=True)


def queue_up(client, name, queue="elo", **more):
    return client.submit({"queue": queue, "players": [{"id": name}], **more})


def give_up(client, clock, name, after, **more):
    ticket_id = queue_up(client, name, **more).id
    clock.advance(after)
    return client.cancel(ticket_id)


def ids(records):
    return [record.ticket.id for record in records]


def command(*arguments, history, redis_url="redis://127.0.0.1:1"):
    return CliRunner().invoke(main, ["--redis", redis_url, "--history", history, *map(str, arguments)])


def test_an_ended_ticket_comes_back_as_redis_had_it(client, clock, redis_url):
    party = [
        {"id": "ann", "rtt": {"eu": 20}, "attributes": {"note": "a\0b"}},
        {"id": "b'ö/b\\", "rating": 900},
    ]
    client.submit({"id": "party", "queue": "teams", "players": party, "connection_id": "c1"})
    clock.advance(30)
    client.cancel("party")
    start(client, "ann", "cy", queue="checked")
    client.decline(client.get_player("cy").ticket.id, "cy")
    clock.advance(20)
    client.cancel(client.get_player("ann").ticket.id)
    queue_up(client, "di")
    queue_up(client, "ann", "glicko2", also=["elo"])
    client.cancel("never-came")
    settle(client)
    in_redis = client.export_player("ann").tickets
    outlive_retention(client, clock)
    assert keys(redis_url).keys().isdisjoint({"tickets", "finals"})

    matched, requeued, left = found = client.ticket_history("ann")
    assert client.export_player("ann").tickets == in_redis
    assert [one.state.status for one in found] == ["matched", "cancelled", "cancelled"]
    assert (matched.ticket.queue, matched.ticket.also, matched.state.queue) == ("glicko2", ["elo"], "elo")
    assert matched.state.match_id == client.get_player("ann").match.id
    assert (requeued.requeues, requeued.state.waited) == (1, 20)
    assert (left.state.waited, left.state.reason, left.rating) == (30, "requested", 1200)
    assert [player.model_dump(exclude_defaults=True) for player in left.ticket.players] == party
    assert client.ticket_history("b'ö/b\\") == [left]


def test_pages_miss_nothing_even_among_tickets_of_one_moment(client, clock):
    made = [give_up(client, clock, "ann", after).id for after in (0, 0, 0, 0, 5, 5, 5)]
    settle(client)
    seen = []
    while page := client.ticket_history("ann", limit=3, before=seen[-1].ticket.id if seen else None):
        seen += page
    assert ids(seen) == made[::-1]
    assert ids(client.ticket_history("ann", before=seen[1].created_at)) == made[4::-1]
    assert client.ticket_history("ann", before="2020-01-01") == client.ticket_history("nobody") == []
    with pytest.raises(NotFound, match="before"):
        client.ticket_history("ann", before="never")
    for bad in ({"limit": 0}, {"before": ""}, {"before": -1}, {"before": [1]}):
        with pytest.raises(Invalid):
            client.ticket_history("ann", **bad)


@sqlite_only
@pytest.mark.parametrize(("cap", "kept"), [(None, 3), (1, 1)])
def test_tickets_wait_in_redis_for_the_history_up_to_the_cap(client, clock, redis_url, cap, kept):
    client.apply(CONFIG | {"max_unarchived": cap}, force=True)
    give_up(client, clock, "bob", 1)
    settle(client)
    plain = Client(redis_url, clock=clock, history="")
    made = [give_up(plain, clock, "ann", 1).id for _ in range(3)]
    outlive_retention(plain, clock)
    settle(client)
    assert ids(client.ticket_history("ann")) == made[::-1][:kept]
    assert "tickets" not in keys(redis_url)


def test_a_ticket_that_ends_again_after_a_loss_is_stored_once(client, clock, redis_url):
    ticket_id = queue_up(client, "ann").id
    settle(client)
    old = snapshot(redis_url)
    clock.advance(5)
    client.cancel(ticket_id)
    settle(client)
    go_back(redis_url, old)
    clock.advance(5)
    client.cancel(ticket_id)
    later = give_up(client, clock, "ann", 1)
    settle(client)
    assert [(one.ticket.id, one.state.waited) for one in client.ticket_history("ann")] == [
        (later.id, 1),
        (ticket_id, 5),
    ]


@pytest.mark.parametrize("key", ["ticket_history_retention", "history_retention"])
def test_they_have_a_retention(client, clock, monkeypatch, key):
    monkeypatch.setattr(tickets, "_ROWS_AT_ONCE", 2)
    assert client.get_config().ticket_history_retention == 30 * 86_400
    assert f"warning: {key} falls" in str(client.apply(CONFIG | {key: 1000}, force=True))
    for after in (0, 0, 0, 0, 1, 1, 1, 600):
        give_up(client, clock, "ann", after)
    kept = give_up(client, clock, "ann", 1)
    settle(client)
    clock.advance(600)
    settle(client)
    assert ids(client.ticket_history("ann")) == [kept.id]


def test_an_erasure_reaches_them_and_those_that_name_the_player(client, clock, history, monkeypatch):
    monkeypatch.setattr(tickets, "_ROWS_AT_ONCE", 2)
    gone = 'zoë "Quux"'
    for _ in range(4):
        give_up(client, clock, gone, 1, id=f"Quux-{clock.now}")
    members = [{"id": "ann"}, {"id": gone, "rtt": {"eu": 20}, "attributes": {"clan": "Quux"}}]
    client.cancel(client.submit({"queue": "teams", "players": members, "connection_id": "Quux-phone"}).id)
    blocker = {"id": "bob", "blocked": [gone, "cy"], "attributes": {"avoid": [gone]}}
    client.cancel(client.submit({"queue": "elo", "players": [blocker]}).id)
    outlive_retention(client, clock)
    erased = client.erase_player(gone)
    assert "Quux" not in str(tables(history))
    assert (erased.tickets, client.ticket_history(gone)) == (6, [])
    assert [one.id for one in client.ticket_history("ann")[0].ticket.players] == ["ann", erased.placeholder]
    assert client.ticket_history("bob")[0].ticket.players[0].blocked == [erased.placeholder, "cy"]


@sqlite_only
def test_support_can_see_last_nights_wait(client, clock, redis_url, history, monkeypatch):
    play(client, clock, "a/b", "bob")
    waited = give_up(client, clock, "a/b", 95)
    outlive_retention(client, clock)
    told = client.explain_player("a/b")
    assert told.summary.startswith("You last queued for elo on 2023-11-14 at 22:13 UTC. Cancelled after ")
    assert told.ticket is None
    for arguments in (["explain", "--player", "a/b"], ["player", "tickets", "a/b"]):
        said = command(*arguments, history=history, redis_url=redis_url).output
        assert waited.id in said
        assert "matched" in said
    monkeypatch.setenv("MATCHMAKER_HISTORY_URL", history)
    with serving(redis_url, clock=clock) as api:
        page = api.get("/v1/players/a%2Fb/tickets", params={"before": waited.id}).json()
        assert [one["state"]["status"] for one in page] == ["matched"]


def write(path, window):
    path.write_text(f"[ratings.r]\n[queues.duel]\nrating = 'r'\nwindow = {window}\n")
    return path


@pytest.fixture
def evening(client, clock):
    """Ten minutes of a narrow queue, whose players have stored ratings and little patience."""
    client.apply({"ratings": {"r": {}}, "queues": {"duel": {"rating": "r", "window": 20}}}, force=True)
    rng, leaving = random.Random(1), {}
    client.import_ratings("r", [{"player_id": f"p{n}", "rating": rng.gauss(1500, 300)} for n in range(300)])
    began = clock.now
    for second in range(660):
        if second < 600 and second % 2 == 0:
            state = queue_up(client, f"p{second // 2}", "duel")
            leaving.setdefault(second + rng.randrange(10, 60), []).append(state.id)
        for ticket_id in leaving.pop(second, []):
            client.cancel(ticket_id)
        clock.advance(1)
    settle(client)
    return ["--since", f"{began:.0f}", "--until", f"{clock.now:.0f}"]


def test_a_replay_first_says_how_well_it_agrees(evening, history, tmp_path, monkeypatch):
    monkeypatch.setattr(tickets, "_ROWS_AT_ONCE", 70)
    now, proposed = write(tmp_path / "now.toml", 20), write(tmp_path / "proposed.toml", 200)
    ((really_matched,),) = sql(history, "SELECT count(*) FROM tickets WHERE status = 'matched'")
    said = command("simulate", now, proposed, *evening, "--html", tmp_path / "r.html", history=history).output
    assert said.startswith("The replay of the configuration then in force (version 2) agrees closely")
    assert "agrees closely" in (tmp_path / "r.html").read_text()

    lines = command("--json", "simulate", proposed, *evening, history=history).output.splitlines()
    (wider,) = map(json.loads, lines)
    assert wider["overall"]["tickets"] == 300
    assert wider["agreement"]["real"]["matched"] == really_matched / 300
    assert wider["agreement"]["same_ending"] > 0.95
    assert wider["overall"]["matched"] > really_matched + 50

    tuned = command("tune", now, "--wait-p90", 15, *evening, history=history)
    assert tuned.stderr.startswith("The replay of the configuration")
    assert "[queues.duel]" in tuned.stdout


@sqlite_only
def test_a_replay_owns_up_when_it_does_not_agree(client, clock, history, tmp_path):
    client.apply({"ratings": {"r": {}}, "queues": {"duel": {"rating": "r"}}}, force=True)
    client.pause("duel")
    waiting = [queue_up(client, name, "duel").id for name in "abcd"]
    clock.advance(50)
    for ticket_id in waiting:
        client.cancel(ticket_id)
    settle(client)
    said = command(
        "simulate", write(tmp_path / "now.toml", 20), "--since", "2023-11-14", history=history
    ).output
    assert "differs from what happened" in said
    assert "Really, none was matched.\n  In the replay, 100.0% were matched" in said


@sqlite_only
@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--since", "2023-11-14"], "has some for elo, so choose with --queue"),
        (["--since", "1h"], "no ticket for queue 'duel' from"),
        (["--since", "last night"], "2026-03-01T18:00Z"),
        (["--since", "2023-11-14", "--until", "2023-11-13"], "before --until"),
        (["--until", "2023-11-14"], "needs --since"),
        (["--since", "1h", "--rate", "2"], "leave it or --rate out"),
        (["--since", "1h", "--parties", "1=1"], "leave it or --since out"),
    ],
)
def test_a_replay_that_cannot_be_made_says_why(client, clock, history, tmp_path, options, problem):
    give_up(client, clock, "ann", 1)
    settle(client)
    result = command("simulate", write(tmp_path / "now.toml", 20), *options, history=history)
    assert result.exit_code
    assert problem in result.output
