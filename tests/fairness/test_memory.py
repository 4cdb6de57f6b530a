"""What a queue remembers of its players, and the sides and roles that follow from it."""

from collections import Counter
from itertools import count

import pytest

from tests.builders import match_of, settle, solo

CHESS = [{"name": "white", "size": 1}, {"name": "black", "size": 1}]
PAIR = {"teams": 1, "team_size": 2, "roles": {"carry": 1, "support": 1}, "team_split": "fair"}
_numbers = count()


def play(client, ratings, **fields):
    """One match of these players, through any ready-check to its result."""
    tickets = [solo(name, rating, id=f"t{next(_numbers)}", **fields) for name, rating in ratings.items()]
    client.submit_many(tickets)
    settle(client)
    for ticket in tickets if client.get_ticket(tickets[0].id).status == "proposed" else ():
        client.accept(ticket.id, ticket.players[0].id)
    match = match_of(client, tickets[0].id)
    return client.report(match.id, [1] * len(match.teams))


def first_side(match):
    return match.teams[0].players[0].id


def off_role(match):
    return [seat.id for seat in match.seats if seat.off_role]


def notes(redis):
    return {name: value for name, value in redis.hgetall("mm:{default}:notes").items() if b"recent" in name}


@pytest.mark.parametrize("keys", [{}, {"teams": CHESS}, {"accept_within": 10}])
def test_sides_alternate(realm, keys):
    client = realm(sides="alternate", **keys)
    firsts = [first_side(play(client, {"strong": 1600, "weak": 1400})) for _ in range(6)]
    assert firsts == firsts[:2] * 3
    assert set(firsts) == {"strong", "weak"}


def test_sides_even_out_against_newcomers_too(realm):
    client = realm(sides="alternate")
    firsts = [first_side(play(client, {"regular": 1600, f"new{n}": 1400})) for n in range(8)]
    assert firsts.count("regular") == 4


@pytest.mark.parametrize("keys", [{}, {"teams": CHESS}])
def test_random_sides_favour_neither_the_stronger_nor_the_earlier(realm, redis, keys):
    client = realm(sides="random", window=10, **keys)
    client.submit_many(
        [solo(f"{k}{n}", 100 * n + gap) for n in range(150) for k, gap in (("a", 5), ("b", 0))]
    )
    settle(client)
    firsts = Counter(first_side(match_of(client, f"a{n}"))[0] for n in range(150))
    assert 50 < firsts["a"] < 100
    assert notes(redis) == {}


def test_a_ticket_keeps_the_side_that_it_asked_for(realm):
    client = realm(sides="alternate", teams=CHESS)
    for number in range(3):
        client.submit_many([solo("a", id=f"a{number}", teams=["black"]), solo("b", id=f"b{number}")])
        settle(client)
        assert first_side(match_of(client, f"a{number}")) == "b"


def test_the_side_against_bots_alternates(realm):
    client = realm(sides="alternate", bots_after=0)
    assert sum(first_side(play(client, {"a": 1500}, allow_bots=True)) == "a" for _ in range(4)) == 2


@pytest.mark.parametrize("keys", [{}, {"accept_within": 10}])
def test_whoever_was_off_role_is_spared_next_time(realm, keys):
    client = realm(**PAIR, **keys)
    turns = [off_role(play(client, {"a": 1600, "b": 1400}, roles=["carry", "support"])) for _ in range(4)]
    assert turns in ([["a"], ["b"]] * 2, [["b"], ["a"]] * 2)


def test_a_declined_match_is_not_remembered(realm, redis):
    client = realm(sides="alternate", accept_within=10)
    client.submit_many([solo("a"), solo("b")])
    settle(client)
    client.decline("a", "a")
    assert notes(redis) == {}


def test_the_memory_is_bounded_and_lapses(realm, redis, clock):
    client = realm(sides="alternate")
    for _ in range(55):
        play(client, {"a": 1600, "b": 1400})
    assert [len(value.splitlines()) for value in notes(redis).values()] == [50, 50]
    clock.advance(6 * 3600 + 1)
    settle(client)
    assert notes(redis) == {}


def test_the_memory_is_exported_and_erased_with_its_player(realm, redis, clock):
    client = realm({"retention": 60}, sides="alternate")
    match = play(client, {"a": 1600, "b": 1400})
    clock.advance(120)
    settle(client)
    assert match.id in client.export_player("a").model_dump_json()
    client.erase_player("a")
    assert list(notes(redis)) == [b"recent\tb"]
