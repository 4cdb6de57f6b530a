"""One ticket in several queues."""

import pytest

from matchmaker import AlreadyQueued, Client, Conflict, Invalid, Player, QueueClosed, RateLimited, Ticket
from matchmaker.models.fields import MAX_ALSO
from matchmaker.store.planning import copies
from tests.builders import events, match_of, party, settle, solo, statuses

# A key that join.lua does not know leaves a queue to the planner.
PLANNED = {"max_team_gap": 10_000}
BOTH_WAYS = pytest.mark.parametrize("way", [{}, PLANNED], ids=["on arrival", "planned"])
BOARDS = {"ratings": {"one": {}, "two": {}}}


@pytest.fixture
def two(realm):
    """A client with queues `q` and `b`."""

    def make(q=None, b=None, **top):
        return realm({**top, "queues": {"b": b or {}}}, **(q or {}))

    return make


def both(name, rating=1500, **fields):
    return solo(name, rating, also=["b"], **fields)


def counts(client, *fields):
    return {one.name: tuple(getattr(one, field) for field in fields) for one in client.status().queues}


def waiting(client):
    return {name: [one.ticket.id for one in client.list_tickets(name)] for name in "qb"}


def reconfigure(client, **queues):
    config = client.get_config().model_dump(mode="json", exclude_defaults=True)
    queues = {name: one for name, one in (config["queues"] | queues).items() if one is not None}
    return client.apply(config | {"queues": queues}, force=True)


def dump(redis):
    read = {
        b"hash": redis.hgetall,
        b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
        b"set": redis.smembers,
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"stream": redis.xrange,
    }
    return {key: read[redis.type(key)](key) for key in redis.scan_iter()}


@BOTH_WAYS
@pytest.mark.parametrize("queue", "qb")
@pytest.mark.parametrize("comes_first", [True, False])
def test_either_queue_matches_it_and_it_leaves_both(two, way, queue, comes_first):
    client = two(way, way)
    tickets = [both("ann"), solo("bob", queue=queue)]
    states = [client.submit(ticket) for ticket in (tickets if comes_first else tickets[::-1])]
    if not way:
        assert (states[1].status, states[1].queue) == ("matched", queue)
    settle(client)
    assert client.get_ticket("ann").queue == match_of(client, "ann").queue == queue
    assert waiting(client) == {"q": [], "b": []}
    client.submit_many([solo("cy"), solo("di", queue="b")])
    settle(client)
    assert statuses(client, "cy", "di") == ["waiting"] * 2
    assert client.submit(tickets[0]) == client.get_ticket("ann")
    assert {one.ticket.id: one.ticket for one in client.scan_tickets()[1]}["ann"] == tickets[0]


def test_on_arrival_its_queues_are_tried_in_order(realm):
    client = realm({"queues": {"b": {}, "c": {}}})
    client.submit_many([solo("in b", queue="b"), solo("in c", queue="c")])
    assert client.submit(solo("ann", also=["c", "b"])).queue == "c"


def test_a_batch_gives_it_one_match(two):
    client = two()
    tickets = [both("ann"), solo("bob", queue="b"), solo("cy"), both("di"), solo("ed", queue="b")]
    states = client.submit_many(tickets)
    assert [state.status for state in states] == ["waiting", "matched", "waiting", "matched", "waiting"]
    assert [match_of(client, name).player_ids for name in ("bob", "di")] == [["ann", "bob"], ["cy", "di"]]
    assert waiting(client) == {"q": [], "b": ["ed"]}


@BOTH_WAYS
def test_each_queue_rates_it_by_its_own_board(two, way):
    client = two({"rating": "one", "window": 50} | way, {"rating": "two", "window": 50} | way, **BOARDS)
    client.import_ratings("one", [{"player_id": "ann", "rating": 1000}])
    client.import_ratings("two", [{"player_id": "ann", "rating": 2000}])
    client.submit_many([both("ann", None), solo("high", 2000), solo("low", 1000, "b")])
    settle(client)
    assert [client.list_tickets(name)[0].rating for name in "qb"] == [1000, 2000]
    client.submit(solo("bob", 2010, "b"))
    settle(client)
    match = match_of(client, "ann")
    assert {seat.id: seat.rating for seat in match.seats} == {"ann": 2000, "bob": 2010}
    client.report(match.id, [1, 2])
    assert [client.get_rating(board, "ann").games for board in ("one", "two")] == [0, 1]


@BOTH_WAYS
def test_each_queue_splits_it_by_its_own_attributes(two, redis, clock, way):
    client = two({"split_by": ["build"]} | way, {"split_by": ["map"]} | way)
    client.submit(both("ann", attributes={"build": "7", "map": "dust"}))
    # A new client has yet to learn of the keys of ann's other pool.
    other = Client(redis, clock=clock)
    maps = {"cy": "nuke", "bob": "dust", "di": "dust"}
    other.submit_many([solo(name, queue="b", attributes={"map": one}) for name, one in maps.items()])
    settle(other)
    match = match_of(client, "ann")
    assert (match.player_ids, match.attributes) == (["ann", "bob"], {"map": "dust"})
    assert waiting(client) == {"q": [], "b": ["cy", "di"]}
    assert redis.scard("mm:{default}:pools") == 2


def test_a_join_that_lacks_a_partners_other_key_leaves_nothing_behind(two, redis, clock, monkeypatch):
    client = two(b={"split_by": ["map"]})
    client.submit(both("ann", attributes={"map": "dust"}))
    other, before = Client(redis, clock=clock), dump(redis)
    other.status()
    # Its first try is its last.
    monkeypatch.setattr("matchmaker.store.realm._MOST_RETRIES", 1)
    with pytest.raises(Exception, match="kept changing"):
        other.submit_many([solo(name, queue="b", attributes={"map": name}) for name in ("nuke", "dust")])
    assert dump(redis) == before


def test_roles_and_named_rules_hold_only_in_their_own_queue(two):
    rules = {"voice": {"kind": "share", "attribute": "language"}}
    client = two({"rules": rules}, {"team_size": 2, "roles": {"tank": 1, "healer": 1}})
    for name, role in {"a": "tank", "b": "tank", "c": "tank", "d": "healer"}.items():
        client.submit(both(name, roles=[role], attributes={"language": name}))
    settle(client)
    assert statuses(client, *"abcd") == ["waiting"] * 4
    client.submit(solo("e", queue="b", roles=["healer"]))
    settle(client)
    assert match_of(client, "e").player_ids == ["a", "b", "d", "e"]
    assert waiting(client) == {"q": ["c"], "b": ["c"]}


@pytest.mark.parametrize(
    ("b", "ticket", "message"),
    [
        ({}, solo("ann", also=["nope"]), "also 'nope': there is no queue"),
        ({}, solo("ann", also=["q"]), "name each queue once"),
        ({}, solo("ann", also=["b", "b"]), "name each queue once"),
        ({}, both("ann").model_dump() | {"also": ["b"] * (MAX_ALSO + 1)}, f"also.*at most {MAX_ALSO}"),
        ({}, both("ann").model_dump() | {"also": "b"}, "also"),
        ({}, party("t", {"ann": 1, "bob": 2}, also=["b"]), "also 'b'.*does not fit"),
        ({}, both("ann", None), "also 'b'.*needs a rating"),
        ({}, both("ann", blocked=[f"{n:0100}" for n in range(400)]), "for a ticket in 2 queues"),
        ({"split_by": ["map"]}, both("ann"), "also 'b': attributes.map"),
        ({"loadouts": ["awp"]}, both("ann", loadout="ak"), "also 'b': loadout"),
        (
            {"team_size": 2, "max_party_spread": 10},
            party("t", {"ann": 0, "bob": 50}, also=["b"]),
            "queue 'b' has a max_party_spread",
        ),
    ],
)
def test_a_ticket_that_one_queue_refuses_enters_none(two, b, ticket, message):
    client = two({"team_size": 2, "rating": "one"}, b, **BOARDS)
    with pytest.raises(Invalid, match=message):
        client.submit(ticket)
    assert client.scan_tickets()[1] == []


def test_a_join_counts_against_each_queues_limit(two):
    client = two(b={"joins_per_minute": 1})
    client.cancel(client.submit(both("ann")).id)
    with pytest.raises(RateLimited):
        client.submit(both("ann", id="again"))
    assert client.submit(solo("ann", id="again")).status == "waiting"


def test_a_draining_queue_refuses_it_unless_it_replaces_one_that_is_there(two):
    client = two({"window": 0}, {"window": 0})
    client.submit_many([both("ann", 1), solo("bob", 2)])
    client.drain("b")
    with pytest.raises(QueueClosed, match="'b'"):
        client.submit(both("cy", 3))
    with pytest.raises(QueueClosed, match="'b'"):
        client.replace("bob", both("bob", 2, id="bob 2"))
    client.replace("ann", both("ann", 4, id="ann 2"))
    assert waiting(client) == {"q": ["ann 2", "bob"], "b": ["ann 2"]}


@pytest.mark.parametrize(("paused", "other"), ["qb", "bq"])
def test_a_paused_queue_leaves_it_to_the_other(two, paused, other):
    client = two()
    client.pause(paused)
    client.submit_many([both("ann"), solo("bob", queue=paused)])
    settle(client)
    assert statuses(client, "ann") == ["waiting"]
    assert client.submit(solo("cy", queue=other)).status == "matched"
    client.resume(paused)
    settle(client)
    assert statuses(client, "bob") == ["waiting"]


def test_a_repeat_must_name_the_same_queues_and_its_player_is_held_once(two):
    client = two()
    assert client.submit(both("ann")) == client.submit(both("ann"))
    for other in (solo("ann"), solo("ann", queue="b", also=["q"])):
        with pytest.raises(Conflict):
            client.submit(other)
    with pytest.raises(AlreadyQueued):
        client.submit(solo("ann", queue="b", id="second"))
    assert [event.data["queue"] for event in events(client, "ticket.waiting")] == ["q"]


def test_a_replacement_can_add_and_drop_queues_and_keeps_the_wait(two, clock):
    client = two()
    client.submit(solo("ann"))
    clock.advance(5)
    assert client.replace("ann", both("ann", id="wider")).waited == 5
    assert waiting(client) == {"q": ["wider"], "b": ["wider"]}
    with pytest.raises(Invalid, match="share its queue"):
        client.replace("wider", solo("ann", queue="b", id="moved"))
    assert client.replace("wider", solo("ann", id="narrower")).waited == 5
    assert waiting(client) == {"q": ["narrower"], "b": []}


@pytest.mark.parametrize(
    ("end", "reason"),
    [
        (lambda client: client.cancel("ann"), "requested"),
        (lambda client: client.drop_connection("socket"), "connection_dropped"),
        (lambda client: client.clear_queue("q"), "queue_cleared"),
        (lambda client: client.clear_queue("b"), "queue_cleared"),
        (lambda client: reconfigure(client, b={"loadouts": ["awp"]}), "loadout_removed"),
    ],
)
def test_it_ends_once_and_in_every_queue(two, end, reason):
    client = two()
    client.submit(both("ann", connection_id="socket", loadout="ak"))
    assert counts(client, "waiting", "visiting") == {"q": (1, 0), "b": (1, 1)}
    end(client)
    assert [(e.data["queue"], e.data["reason"]) for e in events(client, "ticket.cancelled")] == [
        ("q", reason)
    ]
    assert counts(client, "waiting", "visiting", "cancelled") == {"q": (0, 0, 1), "b": (0, 0, 0)}


def test_its_own_queue_sets_its_time_limits(two, clock, redis):
    client = two({"ticket_ttl": 30, "heartbeat_ttl": 20}, {"ticket_ttl": 5, "heartbeat_ttl": 2}, retention=60)
    client.submit(both("ann"))
    clock.advance(15)
    assert client.heartbeat("ann").status == "waiting"
    clock.advance(15)
    assert client.submit(solo("bob", queue="b")).status == "waiting"
    settle(client)
    assert client.get_ticket("ann").reason == "ticket_ttl"
    assert waiting(client) == {"q": [], "b": ["bob"]}
    clock.advance(60)
    settle(client)
    assert not redis.hexists("mm:{default}:tickets", "ann")


@BOTH_WAYS
@pytest.mark.parametrize("falls", ["declined", "not placed"])
@pytest.mark.parametrize("next_in", "qb")
def test_after_a_match_falls_it_waits_in_all_its_queues_at_its_age(two, clock, way, falls, next_in):
    asked = falls == "declined"
    client = two(way, way | {"accept_within": 10}) if asked else two(way, way, delivery={})
    client.submit(both("ann"))
    clock.advance(7)
    client.submit(solo("bob", queue="b"))
    settle(client)
    assert client.get_ticket("ann").queue == "b"
    assert counts(client, "waiting", "held") == {"q": (0, 0), "b": (0, 2)}
    client.submit(solo("cy", queue=next_in))
    if asked:
        client.decline("bob", "bob")
    else:
        client.cancel("bob")
        client.fail_placement(match_of(client, "ann").id)
    state = client.get_ticket("ann")
    assert (state.status, state.queue, state.waited) == ("waiting", "q", 7)
    assert [ids[0] for ids in waiting(client).values()] == ["ann", "ann"]
    assert counts(client, "held", "requeued") == {"q": (0, 0), "b": (0, 1)}
    clock.advance(5)
    settle(client)
    assert (match_of(client, "ann").queue, match_of(client, "ann").player_ids) == (next_in, ["ann", "cy"])


def test_it_accepts_in_the_queue_that_matched_it(two):
    client = two(b={"accept_within": 10})
    client.submit_many([both("ann"), solo("bob", queue="b")])
    client.accept_many([("ann", "ann"), ("bob", "bob")])
    assert {event.data["queue"] for event in events(client, "match.accepted")} == {"b"}
    assert (client.get_player("ann").recent[0].queue, statuses(client, "ann")) == ("b", ["matched"])
    assert counts(client, "held", "human_matches") == {"q": (0, 0), "b": (0, 1)}


@pytest.mark.parametrize("change", [None, {"team_size": 2}])
@pytest.mark.parametrize("held_in", ["q", "b", None])
def test_none_of_its_queues_can_go_or_change_structure_until_it_has_ended(two, change, held_in):
    client = two({"accept_within": 10}, {"accept_within": 10})
    client.submit(both("ann"))
    if held_in:
        client.submit(solo("bob", queue=held_in))
    for name in "qb":
        with pytest.raises(Conflict, match=f"queues.{name}"):
            reconfigure(client, **{name: change})
    client.cancel("ann")
    client.cancel("bob")
    assert reconfigure(client, q=change, b=change)


def test_a_further_queue_gives_it_bots(two, clock):
    client = two(b={"bots_after": 10})
    client.submit(both("ann", allow_bots=True))
    clock.advance(10)
    settle(client)
    assert (match_of(client, "ann").queue, match_of(client, "ann").bots) == ("b", 1)


def test_a_further_queue_backfills_with_it_and_around_it(two):
    client = two({"team_size": 5}, {"teams": 1, "team_size": 3, "backfill": True, "window": 100})
    client.submit_many([both("ann"), both("bob"), both("cy")])
    settle(client)
    match = match_of(client, "ann")
    client.leave(match.id, "bob")
    client.submit_many([both("far", 1700), both("di")])
    settle(client)
    assert (client.get_ticket("di").queue, match_of(client, "di").backfill_of) == ("b", match.id)
    assert waiting(client) == {"q": ["far"], "b": ["far"]}


def test_a_quit_penalty_holds_only_in_a_queue_that_has_one(two):
    client = two({"quit_penalty": 60})
    client.submit_many([solo("ann", id="first"), solo("bob"), solo("cy"), solo("di", queue="b")])
    client.leave(match_of(client, "first").id, "ann")
    client.submit(both("ann"))
    assert match_of(client, "ann").player_ids == ["di", "ann"]


def test_its_estimate_is_the_soonest_of_its_queues(two, clock):
    client = two()
    for queue, seconds in {"q": 20, "b": 4}.items():
        for number in range(5):
            client.submit(solo(f"{queue}{number}", queue=queue))
            clock.advance(seconds)
            client.submit(solo(f"{queue}{number}'s partner", queue=queue))
    assert client.submit(both("ann")).estimated_wait == client.get_ticket("ann").estimated_wait == 4


def test_explain_goes_through_each_queue_with_its_own_ratings(two):
    client = two({"rating": "one", "window": 10}, {"rating": "two", "team_size": 2, "window": 10}, **BOARDS)
    client.import_ratings("one", [{"player_id": "ann", "rating": 1000}])
    client.submit_many([both("ann", None), both("bob", None)])
    told = client.explain("bob")
    (there,) = told.also
    assert (told.queue, [one.rule for one in told.ruled_out]) == ("q", ["window"])
    assert (there.queue, there.ruled_out, there.needs) == ("b", [], ["needs 2 more players"])
    assert there.summary in told.summary
    assert [[hold.rule for hold in client.internal.holds(name).holds] for name in "qb"] == [
        ["window"],
        [None],
    ]
    client.cancel("bob")
    assert client.explain("bob").also == []


def test_a_workers_copy_of_a_pool_follows_what_other_queues_do(two, monkeypatch):
    client = two({"team_size": 2, "window": 0}, {"window": 0, "accept_within": 10})
    client.submit_many([both("first", -1), *[solo(f"p{n}", n) for n in range(copies.FEWEST_FOLLOWED)]])
    settle(client)
    scanned, scan = set(), copies.PoolCopy._scan
    monkeypatch.setattr(copies.PoolCopy, "_scan", lambda copy, at: scanned.add(copy._pool) or scan(copy, at))
    client.submit_many([solo("ann", 1500, "b", also=["q"]), solo("x"), solo("y")])
    settle(client)
    client.submit_many([solo("bob", queue="b"), solo("z")])
    settle(client)
    assert statuses(client, "ann", "z") == ["proposed", "waiting"]
    client.decline("bob", "bob")
    settle(client)
    assert match_of(client, "ann").player_ids == ["ann", "x", "y", "z"]
    assert client.status().commit_conflicts == 0
    assert "q" not in scanned


def test_export_has_it_once_and_erasure_reaches_every_queues_copy(two, redis):
    client = two({"team_size": 2}, {"team_size": 3})
    mates = [Player(id="secret", rating=1, attributes={"name": "Hidden"}), Player(id="bob", rating=2)]
    client.submit(Ticket(id="t", queue="q", also=["b"], players=mates))
    assert [one.ticket.also for one in client.export_player("secret").tickets] == [["b"]]
    client.submit(both("cy", blocked=["secret"]))
    client.erase_player("secret")
    stored = str(redis.hgetall("mm:{default}:tickets"))
    assert "secret" not in stored
    assert "Hidden" not in stored
    assert waiting(client) == {"q": ["cy"], "b": ["cy"]}


def test_check_finds_it_missing_from_a_further_pool(two, redis):
    client = two()
    client.submit(both("ann"))
    ((member, rating),) = redis.zpopmin("mm:{default}:pool:b")
    assert client.check().violations == ["ticket ann is waiting, but its pool disagrees"]
    redis.zadd("mm:{default}:pool:b", {member: rating})
