"""Every operation in a seeded random order, while the clock moves and the configuration changes."""

import random
from collections import Counter
from contextlib import suppress

import pytest
import redis as redis_py

from matchmaker import (
    AlreadyQueued,
    Client,
    Conflict,
    Invalid,
    NotFound,
    QueueClosed,
    RateLimited,
    TicketState,
)
from matchmaker.store.matches.placement import Answer
from tests.builders import Clock, events, settle

STEPS = 400
PLAYERS = [*(f"p{n}" for n in range(24)), "a b", 'q"\\', "é/\u2028", ',"teams":', "%s", "0", "ladder:x"]
KEPT = {"meta", "configs", "stats", "events", "audit", "board", "ranks"}
REFUSALS = (AlreadyQueued, Conflict, Invalid, NotFound, QueueClosed, RateLimited)
SHAPES = [
    {},
    {"teams": 1, "team_size": 3},
    {"team_size": 2},
    {"team_size": 2, "roles": {"tank": 1, "healer": 1}},
    {"teams": [{"name": "monster", "size": 1}, {"name": "hunters", "size": 2}]},
    {"teams": 3},
]


def some(rng, chance, **options):
    return {key: value for key, value in options.items() if rng.random() < chance}


def random_queue(rng):
    structure = rng.choice(SHAPES) | some(rng, 0.6, rating=rng.choice(["elo", "skill"]))
    structure |= some(rng, 0.15, split_by=["version"], overlap=["map"])
    rules = some(rng, 0.6, backfill=True) | some(
        rng,
        0.3,
        window={0: 50, 5: 400},
        max_rtt={0: 50, 8: 200},
        min_players={0: 2, 6: 1},
        accept_within=8,
        bots_after=4,
        heartbeat_ttl=25,
        joins_per_minute=3,
        quit_penalty=7,
        reconnect_grace=rng.choice([0, 3]),
        match_ttl=40,
    )
    return structure | rules | {"ticket_ttl": 60}


def random_top(rng):
    top = {"ratings": {"elo": {}, "skill": {"model": "openskill"}}, "retention": rng.choice([0, 10, 500])}
    delivery = {"attempts": 2, "attempt_timeout": 3, "place_within": 12}
    return top | {"event_retention": 10**8} | some(rng, 0.4, delivery=delivery)


class Walk:
    def __init__(self, url, seed):
        self.rng = rng = random.Random(seed)
        self.clock = Clock(rng.choice([0, 1_700_000_000]))
        self.client = Client(url, clock=self.clock, rng=random.Random(seed))
        self.config = random_top(rng) | {"queues": {name: random_queue(rng) for name in "xy"}}
        self.client.apply(self.config)
        self.tickets, self.taken, self.tokens, self.attempts = [], set(), [], []

    def ticket(self):
        rng, name = self.rng, self.rng.choice("xy")
        players = [
            {"id": player}
            | some(rng, 0.5 if self.config["queues"].get(name, {}).get("rating") else 1, rating=rating)
            | some(rng, 0.06, guest=True, blocked=rng.sample(PLAYERS, 5), rtt={"eu": rng.choice([20, 90])})
            for player in rng.sample(PLAYERS, rng.choice([1, 1, 1, 1, 2]))
            for rating in [rng.randrange(1400, 1600)]
        ]
        ticket = {"id": f"t{len(self.tickets)}", "queue": name, "players": players}
        ticket |= some(rng, 0.2, allow_bots=True, connection_id="c")
        ticket |= some(rng, 0.3, also=[other for other in "xy" if other != name])
        queues = [self.config["queues"].get(one, {}) for one in (name, *ticket.get("also", ()))]
        if any(queue.keys() & {"split_by", "overlap"} for queue in queues):
            ticket["attributes"] = {"version": rng.choice("1112"), "map": rng.sample("abc", 2)}
        self.tickets.append(ticket)
        return ticket

    def successor(self, known):
        self.tickets.append(known | {"id": f"t{len(self.tickets)}"} | some(self.rng, 0.3, also=[]))
        return self.tickets[-1]

    def take(self, *states):
        self.taken |= {state.id for state in states if isinstance(state, TicketState)}

    def act_on_a_ticket(self):
        client, known = self.client, self.rng.choice(self.tickets[-15:] or [self.ticket()])
        self.rng.choice(
            [
                # After retention a repeat would be a new ticket.
                lambda: client.get_ticket(known["id"]) and client.submit(known),
                lambda: self.take(client.replace(known["id"], self.successor(known))),
                lambda: client.cancel(known["id"]),
                lambda: client.heartbeat(known["id"]),
                lambda: client.explain(known["id"]),
                lambda: client.decline(known["id"], known["players"][0]["id"]),
                lambda: client.drop_connection("c"),
                lambda: client.get_player(known["players"][0]["id"]),
            ]
        )()

    def accept(self):
        for match in self.client.list_matches(status="proposed", limit=2):
            for seat in match.seats:
                if seat.ticket_id and self.rng.random() < 0.9:
                    self.client.accept(seat.ticket_id, seat.id)

    def act_on_a_match(self):
        rng, client = self.rng, self.client
        matches = client.list_matches(limit=6, **some(rng, 0.8, status="ready"))
        if not matches:
            return
        match = rng.choice(matches)
        player = rng.choice(match.seats).id
        rng.choice(
            [
                *[lambda: client.leave(match.id, player)] * 4,
                *[lambda: client.report(match.id, [rng.randrange(3) for _ in match.teams])] * 2,
                lambda: client.begin_play(match.id),
                lambda: self.tokens.append(client.disconnect(match.id, player)),
                lambda: self.tokens and client.reconnect(self.tokens[-1]),
                lambda: client.set_backfill(match.id, rng.random() < 0.7),
                lambda: client.assign(match.id, {"host": "one"}),
                lambda: client.flag(match.id, player, "odd"),
                lambda: rng.choice([client.void, client.fail_placement])(match.id),
                lambda: client.create_match(match.queue, [[name] for name in rng.sample(PLAYERS, 2)]),
                lambda: [
                    client.invalidate(done.id, "mod", "cheat")
                    for done in client.list_matches(status="finished", limit=1)
                ],
            ]
        )()

    def dispatch(self):
        """Some answers come late, and some never."""
        rng, client = self.rng, self.client
        self.attempts += client.internal.begin_attempts(client.internal.lease_placements(5, 1))
        rng.shuffle(self.attempts)
        answered, self.attempts = self.attempts[rng.randrange(2) :], self.attempts[:1]
        client.internal.end_attempts(
            [Answer(one, {"host": "one"}, "full" if rng.random() < 0.25 else None) for one in answered]
        )

    def reconfigure(self):
        rng, name = self.rng, self.rng.choice("xy")
        if rng.random() < 0.4:
            rng.choice([self.client.pause, self.client.drain, *[self.client.resume] * 4])(name)
            return
        queues = {key: queue for key, queue in self.config["queues"].items() if key != name}
        if rng.random() < 0.9:
            queues[name] = random_queue(rng)
        config = random_top(rng) | {"queues": queues}
        with suppress(Invalid):
            for record in self.client.list_tickets(name):
                self.client.cancel(record.ticket.id)
        self.client.apply(config, force=True)
        self.config = config

    def nothing_is_left_unmade(self):
        """Pausing and resuming forces a pass over every pool, which must find nothing new."""
        settle(self.client)
        before = self.client.status()
        for queue in before.queues:
            if queue.state == "open":
                self.client.pause(queue.name)
                self.client.resume(queue.name)
        settle(self.client)
        assert self.client.status().commits == before.commits
        assert self.client.check().violations == []

    def step(self):
        moves = {
            lambda: self.take(self.client.submit(self.ticket())): 18,
            lambda: self.take(*self.client.submit_many([self.ticket() for _ in range(4)])): 4,
            lambda: self.clock.advance(self.rng.choice([0.001, 0.5, 1, 3, 9])): 10,
            self.client.tick: 16,
            self.act_on_a_ticket: 8,
            self.accept: 8,
            self.act_on_a_match: 22,
            self.dispatch: 8,
            self.reconfigure: 2,
            self.nothing_is_left_unmade: 2,
        }
        with suppress(*REFUSALS):
            self.rng.choices(list(moves), list(moves.values()))[0]()


@pytest.mark.parametrize("seed", range(6))
def test_no_order_of_operations_loses_doubles_or_leaks_anything(redis_url, seed):
    walk = Walk(redis_url, seed)
    client = walk.client
    for _ in range(STEPS):
        walk.step()
    walk.nothing_is_left_unmade()
    for _ in range(4):
        walk.clock.advance(10_000)
        settle(client)

    told = events(client)
    ends = Counter(
        e.data["id"] for e in told if e.type in ("ticket.cancelled", "ticket.expired") and e.data["queue"]
    )
    ready = [e.data for e in told if e.type == "match.ready"]
    ends.update(ticket_id for match in ready for ticket_id in match["ticket_ids"])
    assert ready
    asked = {ticket["id"]: [ticket["queue"], *ticket.get("also", ())] for ticket in walk.tickets}
    assert all(match["queue"] in asked[name] for match in ready for name in match["ticket_ids"])
    assert ends == Counter(walk.taken)

    over = Counter(
        e.data["id"] for e in told if e.type in ("match.finished", "match.void", "match.cancelled")
    )
    assert {over[match["id"]] for match in ready} == {1}
    counted = {e.data["id"]: e.data.get("changes", []) for e in told if e.type == "match.finished"}
    for event in told:
        if event.type == "match.invalidated":
            del counted[event.data["id"]]
    games = sum(row.games for board in ("elo", "skill") for row in client.leaderboard(board))
    assert games == sum(map(len, counted.values()))

    assert {(queue.waiting, queue.held) for queue in client.status().queues} <= {(0, 0)}
    with redis_py.Redis.from_url(redis_url, decode_responses=True) as redis:
        assert {key.split(":")[2] for key in redis.scan_iter()} <= KEPT
        counts = redis.hgetall("mm:{default}:stats")
        assert {counts[name] for name in counts if name.endswith((" away", " visiting"))} <= {"0"}
    client.close()
