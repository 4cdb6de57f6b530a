"""Random traffic through the scripts, held to the brute-force oracle."""

import random

import pytest
import redis as redis_py
from hypothesis import given, settings
from hypothesis import strategies as st

from matchmaker import Client, Invalid, Player, Ticket
from matchmaker.matching.pool.entries import Candidate, Member
from matchmaker.store.planning import copies
from tests import oracle
from tests.builders import Clock, settle

REGIONS = ["eu", "us", "asia"]
TTL = 40


def random_queue(rng):
    shapes = [{}, {}, {"teams": 1, "team_size": 3}, {"teams": 1, "team_size": 4}, {"team_size": 2}]
    windows = [0, 6, 12.5, {0: 2, 5: 9, 12: 30}, {0: 4, 8: "inf"}, None]
    return rng.choice(shapes) | {
        "window": rng.choice(windows),
        "max_rtt": rng.choice([None, None, 60, {0: 40, 6: 80, 15: "inf"}]),
        "tie_break": rng.choice(["earliest", "lowest_rating"]),
        "widen_by": rng.choice(["oldest", "newest"]),
        "ticket_ttl": TTL,
    }


def random_ticket(rng, number, choosiness, parties):
    def sometimes(value, otherwise=None):
        return value if rng.random() < choosiness else otherwise

    rtt = sometimes({region: rng.choice([20, 40, 60, 90]) for region in rng.sample(REGIONS, 2)}, {})
    blocked = sometimes([f"p{number + rng.randint(-4, 4)}"], [])
    names = [f"p{number}", f"mate{number}"][: 2 if parties and sometimes(True) else 1]
    rating = rng.randint(-15, 15)
    return Ticket(
        id=f"t{number}",
        queue="q",
        players=[Player(id=name, rating=rating, rtt=rtt, blocked=blocked) for name in names],
        max_gap=sometimes(rng.randint(0, 8)),
        region=sometimes(rng.choice(REGIONS)),
    )


def as_candidate(ticket, number, now_ms):
    first = ticket.players[0]
    members = tuple(Member(player.id, player.rating) for player in ticket.players)
    extras = {"rtt": first.rtt or None, "region": ticket.region, "max_gap": ticket.max_gap}
    return Candidate(
        ticket.id, number, now_ms, first.rating, members, blocked=frozenset(first.blocked), **extras
    )


def preference(queue):
    def key(tickets):
        ratings, arrivals = [t.rating for t in tickets], sorted(t.seq for t in tickets)
        return (
            max(ratings) - min(ratings),
            min(ratings) if queue.tie_break == "lowest_rating" else 0,
            arrivals,
        )

    return key


def play(connection, seed):
    rng, clock = random.Random(seed), Clock(1_000)
    connection.flushall()
    client = Client(connection, clock=clock)
    client.apply({"queues": {"q": random_queue(rng)}})
    queue, choosiness = client.get_config().queues["q"], rng.choice([0, 0.1, 0.4])
    waiting, last_event = {}, "0"

    def take_matches(now_ms):
        nonlocal last_event
        for event in client.read_events(last_event):
            last_event = event.id
            if event.type == "match.ready":
                tickets = [waiting.pop(ticket_id) for ticket_id in event.data["ticket_ids"]]
                assert tickets == sorted(tickets, key=lambda ticket: ticket.seq)
                assert oracle.is_match(queue, None, tickets, now_ms)
                assert event.data["region"] == oracle.region_of(queue, tickets, now_ms)

    for number in range(30):
        clock.advance(rng.choice([0, 0, 1, 3]))
        now_ms = round(clock.now * 1000)
        for ticket in list(waiting.values()):
            if now_ms - ticket.created_ms >= TTL * 1000:
                del waiting[ticket.id]
        if len(waiting) >= 9 or (waiting and rng.random() < 0.1):
            assert client.cancel(waiting.pop(rng.choice(list(waiting))).id).status == "cancelled"

        ticket = random_ticket(rng, number, choosiness, parties=queue.team_size > 1)
        new = as_candidate(ticket, number, now_ms)
        if len(new.members) > 1 and "max_rtt" in oracle._set_faults(queue, [new], now_ms + 10**9):
            with pytest.raises(Invalid, match="max_rtt"):
                client.submit(ticket)
            continue
        waiting[ticket.id] = new
        possible = [
            tickets for tickets in oracle.all_matches(queue, None, waiting.values(), now_ms) if new in tickets
        ]
        state = client.submit(ticket)
        if state.match_id:
            best = min(possible, key=preference(queue))
            assert set(client.get_match(state.match_id).ticket_ids) == {one.id for one in best}
        elif queue.team_size == 1:
            assert not possible, "a duel in a small pool is never left to the planner"
        take_matches(now_ms)

        if rng.random() < 0.5:
            settle(client)
            take_matches(now_ms)
            assert oracle.find_match(queue, None, waiting.values(), now_ms) is None
    assert {record.ticket.id for record in client.list_tickets("q")} == set(waiting)
    assert client.check().violations == []


@pytest.fixture(params=["copies kept", "read anew"])
def _with_and_without_copies(request, monkeypatch):
    if request.param == "copies kept":
        monkeypatch.setattr(copies, "FEWEST_FOLLOWED", 1)


@pytest.mark.usefixtures("_with_and_without_copies")
@settings(max_examples=80)
@given(seed=st.integers(0, 2**32))
def test_every_match_is_the_oracles_and_none_is_left_unmade(redis_url, seed):
    with redis_py.Redis.from_url(redis_url) as connection:
        play(connection, seed)


@pytest.mark.usefixtures("_with_and_without_copies")
@pytest.mark.parametrize("seed", range(3))
def test_the_same_holds_on_either_store(redis, seed):
    play(redis, seed)


@settings(max_examples=40)
@given(seed=st.integers(0, 2**32))
def test_a_batch_gives_exactly_the_result_of_one_by_one(redis_url, seed):
    rng = random.Random(seed)
    queue, choosiness = random_queue(rng), rng.choice([0, 0.1, 0.4])
    tickets = [random_ticket(rng, n, choosiness, parties="team_size" in queue) for n in range(130)]
    tickets.insert(rng.randrange(130), rng.choice(tickets))
    tickets.insert(rng.randrange(130), rng.choice(tickets).model_copy(update={"id": "second"}))
    results = []
    with redis_py.Redis.from_url(redis_url) as connection:
        for batches in ([tickets], [[ticket] for ticket in tickets]):
            connection.flushall()
            client = Client(connection, clock=Clock())
            client.apply({"queues": {"q": queue}})
            answers = [answer for batch in batches for answer in client.submit_many(batch)]
            told = [
                getattr(answer, "code", None) or (answer.status, answer.estimated_wait) for answer in answers
            ]
            results.append(
                (told, [(event.type, event.data.get("player_ids")) for event in client.read_events()])
            )
    assert results[0] == results[1]
