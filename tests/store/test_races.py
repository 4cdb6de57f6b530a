"""Calls that race, on a real server."""

import collections
import multiprocessing
import random
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from matchmaker import AlreadyQueued, Client, MatchmakerError
from tests.builders import Clock, events, match_of, settle, solo, statuses


def together(*calls):
    """Each call's result, or its error's code."""
    barrier = threading.Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        except MatchmakerError as error:
            return error.code

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


@pytest.fixture
def client(redis_url):
    with Client(redis_url) as made:
        rated = {"window": 20, "rating": "r", "while_playing": "allow"}
        queues = {"q": rated, "other": {"window": 20}, "teams": {"team_size": 2}}
        made.apply({"queues": queues, "ratings": {"r": {}}})
        yield made
        assert made.check().violations == []


def churn(url, seed):
    """Submits and cancels for the same players as the other processes. Returns what was acknowledged."""
    rng, client, accepted, cancelled = random.Random(seed), Client(url), {}, set()
    for number in range(250):
        name, queue = f"p{rng.randrange(25)}", rng.choice(["q", "other", "teams"])
        also = [other for other in ("q", "other", "teams") if other != queue and rng.random() < 0.2]
        try:
            ticket_id = client.submit(
                solo(name, rng.randrange(200), queue, id=f"{seed}-{number}", also=also)
            ).id
            accepted[ticket_id] = name
        except AlreadyQueued as refusal:
            if rng.random() < 0.5 and client.cancel(refusal.ticket_id).status == "cancelled":
                cancelled.add(refusal.ticket_id)
        client.tick()
    return accepted, cancelled


def test_planners_that_want_the_same_tickets_for_different_queues_seat_each_once(client, redis_url):
    names, queues = [f"p{n}" for n in range(1_200)], ["q", "other", "teams"]
    for queue in queues:
        client.pause(queue)
    client.submit_many(
        [
            solo(name, n % 7, queues[n % 3], also=[queues[n % 3 - 1], queues[n % 3 - 2]])
            for n, name in enumerate(names)
        ]
    )
    for queue in queues:
        client.resume(queue)
    workers = [Client(redis_url) for _ in queues]
    *_, answers = together(
        *[lambda worker=worker: settle(worker) for worker in workers],
        lambda: [client.cancel(name) for name in names[::30]],
    )
    for worker in workers:
        settle(worker)
        worker.close()
    seated = [(name, e.data["queue"]) for e in events(client, "match.ready") for name in e.data["ticket_ids"]]
    cancelled = [state.id for state in answers if state.status == "cancelled"]
    left = [record.ticket.id for record in client.list_tickets("teams")]
    assert len(left) < 2
    assert sorted([name for name, _ in seated] + cancelled + left) == sorted(names)
    assert all(client.get_ticket(name).queue == queue for name, queue in seated)


def test_arrivals_in_two_queues_cannot_both_take_one_ticket(client, redis_url):
    with Client(redis_url) as second:
        for n in range(30):
            rating = 100 * n
            client.submit(solo(f"both {n}", rating, also=["other"]))
            states = together(
                lambda n=n, rating=rating: client.submit(solo(f"in q {n}", rating)),
                lambda n=n, rating=rating: second.submit(solo(f"in other {n}", rating, "other")),
            )
            (winner,) = [state for state in states if state.status == "matched"]
            assert client.get_ticket(f"both {n}").queue == winner.queue


def test_processes_that_share_players_lose_and_double_nobody(client, redis_url):
    with ProcessPoolExecutor(3, multiprocessing.get_context("spawn")) as processes:
        histories = list(processes.map(churn, [redis_url] * 3, range(3)))
    settle(client)
    accepted = {ticket_id: name for tickets, _ in histories for ticket_id, name in tickets.items()}
    cancelled = set().union(*(ids for _, ids in histories))
    seated, holding = collections.Counter(), {}
    for event in events(client):
        if event.type == "ticket.waiting":
            assert holding.setdefault(event.data["player_ids"][0], event.data["id"]) == event.data["id"]
        elif event.type == "ticket.cancelled":
            assert holding.pop(event.data["player_ids"][0]) == event.data["id"]
        elif event.type == "match.ready":
            seated.update(event.data["ticket_ids"])
            for name, ticket_id in zip(event.data["player_ids"], event.data["ticket_ids"]):
                assert holding.pop(name, ticket_id) == ticket_id
    assert seated
    assert cancelled
    assert sorted([*seated.elements(), *cancelled, *holding.values()]) == sorted(accepted)
    for ids, status in ((seated, "matched"), (cancelled, "cancelled"), (holding.values(), "waiting")):
        assert set(statuses(client, *ids)) <= {status}


def test_joining_two_queues_at_once_gives_one_match(client):
    # A match holds its players until it is ready, which without [delivery] is at once.
    client.apply(client.get_config().model_dump() | {"delivery": {}})
    for n in range(20):
        client.submit_many([solo(f"b{n}", n * 100), solo(f"c{n}", n * 100, "other")])
        joins = [solo(f"a{n}", n * 100, queue, id=f"{queue}{n}") for queue in ("q", "other")]
        outcomes = together(*[lambda ticket=ticket: client.submit(ticket).status for ticket in joins])
        assert sorted(outcomes) == ["already_queued", "placing"]


def test_a_cancel_either_beats_the_partner_or_says_matched(client):
    for n in range(30):
        client.submit(solo(f"a{n}", n * 100))
        calls = (
            lambda n=n: client.cancel(f"a{n}").status,
            lambda n=n: client.submit(solo(f"b{n}", n * 100)).status,
        )
        assert together(*calls) in (["cancelled", "waiting"], ["matched", "matched"])


def duel(client, one, other):
    client.submit_many([solo(one, id=f"{one}-{other}"), solo(other, id=f"{other}-{one}")])
    return match_of(client, f"{one}-{other}").id


def test_one_result_sent_three_times_at_once_counts_once(client):
    match_id = duel(client, "a", "b")
    assert together(*[lambda: client.report(match_id, [1, 2], key="k").status] * 3) == ["finished"] * 3
    assert together(lambda: client.report(match_id, [2, 1], key="k")) == ["conflict"]
    assert [(row.rating, row.games) for row in client.leaderboard("r")] == [(1516, 1), (1484, 1)]


def test_results_for_one_player_at_once_lose_no_update(client):
    ids = [duel(client, "a", f"b{n}") for n in range(12)]
    together(*[lambda match_id=match_id: client.report(match_id, [1, 2]) for match_id in ids])
    assert client.get_rating("r", "a").games == 12
    assert sum(row.rating for row in client.leaderboard("r")) == pytest.approx(13 * 1500)


def test_a_report_and_a_forfeit_give_one_result(client):
    for n in range(15):
        match_id = duel(client, f"a{n}", f"b{n}")
        client.begin_play(match_id)
        reported, _ = together(
            lambda m=match_id: client.report(m, [1, 2]).status,
            lambda m=match_id, n=n: client.leave(m, f"a{n}"),
        )
        rating = client.get_rating("r", f"a{n}")
        assert (reported, rating.rating, rating.games) in [("finished", 1516, 1), ("conflict", 1484, 1)]


def test_a_reconnect_and_its_deadline_agree_on_one_outcome(client, redis_url):
    clock = Clock()
    early, late = Client(redis_url, clock=clock), Client(redis_url, clock=lambda: clock.now + 30)
    for n in range(15):
        match_id = duel(early, f"a{n}", f"b{n}")
        early.begin_play(match_id)
        token = early.disconnect(match_id, f"a{n}")
        back, _ = together(lambda token=token: early.reconnect(token).status, late.tick)
        assert (back, late.get_match(match_id).status) in [("ready", "ready"), ("conflict", "finished")]


def test_a_whole_lobby_can_accept_at_once(redis_url):
    client = Client(redis_url)
    client.apply({"queues": {"q": {"teams": 1, "team_size": 40, "accept_within": 200}}})
    names = [f"p{n}" for n in range(40)]
    client.submit_many([solo(name) for name in names])
    outcomes = together(*[lambda name=name: client.accept(name, name).status for name in names])
    assert sorted(outcomes) == ["proposed"] * 39 + ["ready"]


def test_two_workers_never_fill_one_seat(redis_url):
    clock = Clock()
    one, other = Client(redis_url, clock=clock), Client(redis_url, clock=lambda: clock.now + 10)
    one.apply({"queues": {"q": {"team_size": 2, "backfill": True, "ticket_ttl": None}}})
    one.submit_many([solo(name) for name in "abcd"])
    settle(one)
    match_id, leaver = match_of(one, "a").id, "a"
    for n in range(15):
        one.leave(match_id, leaver)
        one.submit_many([solo(f"x{n}"), solo(f"y{n}")])
        # The second worker's clock is ahead, so it takes the first one's lease for lapsed.
        together(lambda: settle(one), lambda: settle(other))
        assert sorted(statuses(one, f"x{n}", f"y{n}")) == ["matched", "waiting"]
        leaver, spare = sorted((f"x{n}", f"y{n}"), key=lambda name: one.get_ticket(name).status)
        one.cancel(spare)
    assert sum(seat.state == "present" for seat in one.get_match(match_id).seats) == 4
