"""Scripts that are sent twice, and writes that come between an operation's scripts."""

from matchmaker.store.redis.driver import Driver
from tests.ladder.builders import ratings, start


def interfere(client, monkeypatch, script, nth, meanwhile, *, resend):
    """Run `meanwhile` just after the script's nth run; with `resend`, that run's reply is then lost."""
    run, runs = Driver.run, []

    def watched(op):
        reply = None
        try:
            while True:
                request = op.send(reply)
                reply = yield request
                if request.script.name == script:
                    runs.append(request)
                    if len(runs) == nth:
                        meanwhile()
                        reply = (yield request) if resend else reply
        except StopIteration as done:
            return done.value

    monkeypatch.setattr(client._driver, "run", lambda op: run(client._driver, watched(op)))
    return runs


def test_a_rating_that_changes_during_a_report_is_not_overwritten(make, monkeypatch):
    client = make(rating="board")
    ladder = start(client, "AB")
    rows = [{"player_id": name, "rating": 2000} for name in "AB"]
    interfere(
        client, monkeypatch, "ladder_report", 1, lambda: client.import_ratings("board", rows), resend=False
    )
    ladder.report(1, "A")
    assert ratings(client) == {"A": (2016, 1), "B": (1984, 1)}


def test_a_report_that_is_sent_again_succeeds_even_after_its_round(make, monkeypatch):
    client = make(rating="board")
    ladder = start(client, "AB")
    interfere(client, monkeypatch, "ladder_report", 2, client.tick, resend=True)
    assert ladder.report(1, "B").winner_id == "B"
    assert (ladder.state().round, ratings(client)) == (2, {"B": (1516, 1), "A": (1484, 1)})


def test_a_leave_that_is_sent_again_does_not_undo_a_later_join(make, monkeypatch):
    client = make()
    ladder = start(client, "AB")
    interfere(client, monkeypatch, "ladder_leave", 1, lambda: ladder.join("A"), resend=True)
    ladder.leave("A")
    assert ladder.state().waiting == ["A"]


def test_an_advance_that_is_sent_again_starts_one_round(make, monkeypatch):
    client = make()
    ladder = start(client, "AB")
    runs = interfere(client, monkeypatch, "ladder_round", 2, lambda: None, resend=True)
    assert (ladder.advance().round, len(runs)) == (2, 2)
