"""Players come, go, return and replace bots at random, under random queues. The seats must stay sound."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from matchmaker import MatchmakerError
from tests.builders import settle

NAMES = [f"p{n}" for n in range(14)]
MOVES = {
    "submit": 8,
    "join": 4,
    "leave": 4,
    "drop": 2,
    "back": 2,
    "start": 6,
    "tick": 4,
    "wait": 2,
    "offer": 2,
}
MOVES |= {"eliminate": 1, "begin": 1, "report": 1, "private": 1}


def configuration(rng):
    size, teams = rng.choice([1, 2, 3]), rng.choice([2, 2, 3])
    queue = {"teams": teams, "team_size": size, "reconnect_grace": 5, "match_ttl": 60, "overlap": ["map"]}
    queue |= rng.choice([{"rating": "r"}, {"rating_from": False}])
    options = {
        "backfill": True,
        "bots_after": 2,
        "accept_within": 3,
        "min_players": {0: teams * size, 3: 2},
        "regions": ["eu", "us"],
        "choose": {"map": "random"},
        "roles": {f"role{n}": 1 for n in range(size)},
    }
    queue |= {key: value for key, value in options.items() if rng.random() < 0.5}
    top = {"retention": rng.choice([5, 3_600]), "ratings": {"r": {}}} | rng.choice([{}, {"delivery": {}}])
    return top, queue


class Walk:
    def __init__(self, client, clock, rng):
        self.client, self.clock, self.rng = client, clock, rng
        self.queue, self.live, self.tokens = client.get_config().queues["q"], [], []

    def step(self):
        (move,) = self.rng.choices([*MOVES], [*MOVES.values()])
        match = self.rng.choice(self.live) if self.live else None
        with suppress(MatchmakerError):
            if not self._of_anyone(move) and match:
                self._of_a_match(move, match, self.rng.choice(match.seats).id)
        self.live = [match for match in self.client.list_matches(limit=60) if not match.final]

    def _submit(self, names, **fields):
        players = [{"id": name, "guest": self.rng.random() < 0.08} for name in names]
        fields |= {"attributes": {"map": self.rng.sample("abc", 2)}, "allow_bots": self.rng.random() < 0.6}
        self.client.submit({"queue": "q", "players": players, **fields})

    def _of_anyone(self, move):
        client, rng = self.client, self.rng
        if move == "submit":
            self._submit(rng.sample(NAMES, rng.choice([1, 1, 2])), no_fill=rng.random() < 0.15)
        elif move == "tick":
            settle(client)
        elif move == "wait":
            self.clock.advance(rng.choice([0.5, 2, 6]))
        elif move == "private":
            client.create_match("q", [[name] for name in rng.sample(NAMES, 2)], rated=rng.random() < 0.5)
        elif move == "back" and self.tokens:
            client.reconnect(self.tokens.pop())
        elif move == "start":
            for match in self.live:
                if match.status == "placing":
                    client.assign(match.id, {}) if rng.random() < 0.85 else client.fail_placement(match.id)
                elif match.status == "proposed":
                    client.accept_many([(seat.ticket_id, seat.id) for seat in match.seats if not seat.bot])
        else:
            return False
        return True

    def _of_a_match(self, move, match, player_id):
        client, rng = self.client, self.rng
        if move == "join":
            gone = [seat.id for seat in match.seats if seat.state == "left" and not seat.bot]
            self._submit(gone[: rng.choice([0, 1, 2])] or [rng.choice(NAMES)], join=match.id)
        elif move == "drop":
            self.tokens.append(client.disconnect(match.id, player_id))
        elif move == "begin":
            client.begin_play(match.id)
        elif move == "offer":
            offer = {"replace_bots": rng.random() < 0.7, "attributes": {"map": rng.choice("abc")}}
            client.set_backfill(match.id, self.queue.backfill and rng.random() < 0.7, **offer)
        elif move == "report":
            client.report(match.id, [rng.randint(1, len(match.teams)) for _ in match.teams])
        elif move in ("leave", "eliminate"):
            getattr(client, move)(match.id, player_id)

    def check(self):
        played = [match for match in self.live if not match.backfill_of]
        for match in played:
            assert sorted(match.player_ids) == sorted({seat.id for seat in match.seats if not seat.bot})
            assert len({seat.id for seat in match.seats}) == len(match.seats)
            assert not (match.rated and any(seat.guest or seat.bot for seat in match.seats))
            assert match.region in (self.queue.regions or [None])
            for team in match.teams:
                roles = [seat.role for seat in team.players if seat.state != "left"]
                assert team.players
                assert len(roles) <= self.queue.team_size
                assert len(set(filter(None, roles))) == len([*filter(None, roles)])
        rated = [match for match in played if match.rated and match.status == "ready"]
        assert {*Counter(seat.id for match in rated for seat in match.seats if not seat.out).values()} <= {1}


@pytest.mark.parametrize("redis", ["real"], indirect=True)
@pytest.mark.parametrize("seed", range(8))
def test_the_seats_stay_sound_and_nothing_is_left_behind(realm, redis, clock, seed):
    rng = random.Random(seed)
    top, queue = configuration(rng)
    walk = Walk(realm(top, **queue), clock, rng)
    for _ in range(200):
        walk.step()
        walk.check()
    assert walk.client.check().violations == []
    for _ in range(3):
        clock.advance(30_000)
        settle(walk.client)
    keys = ("tickets", "matches", "players", "pools", "openings", "due", "notes")
    assert [key for key in keys if redis.exists(f"mm:{{default}}:{key}")] == []
