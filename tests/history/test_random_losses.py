"""Random play and moderation through random losses, of which some go unnoticed for a while."""

import os
import random
from collections import defaultdict
from contextlib import suppress

import pytest

from matchmaker import Client, Match, MatchmakerError
from tests.builders import settle
from tests.history.losing import go_back, lasting, snapshot
from tests.history.playing import CONFIG, keys, sql, tables

# For a longer search, such as LOSS_SEEDS=3,100.
SEEDS = range(*map(int, os.environ.get("LOSS_SEEDS", "3").split(",")))


class Walk:
    def __init__(self, seed, worker, plain, clock, url):
        self.rng, self.worker, self.plain, self.clock, self.url = (
            random.Random(seed),
            worker,
            plain,
            clock,
            url,
        )
        self.names, self.erased = [f"player-{n}." for n in range(10)], []
        self.snapshots, self.match_ids = [None], ["none"]

    def join(self):
        queue = self.rng.choice(["elo", "elo", "teams", "checked"])
        for name in self.rng.sample(self.names, 4):
            with suppress(MatchmakerError):
                state = self.plain.submit({"queue": queue, "players": [{"id": name}]})
                self.match_ids += [state.match_id] if state.match_id else []

    def some_match(self):
        self.match_ids += [match.id for match in self.plain.list_matches(status="ready")]
        return self.rng.choice(self.match_ids[-6:])

    def answer(self):
        for name in self.names:
            if (ticket := self.plain.get_player(name).ticket) and ticket.status == "proposed":
                (self.plain.accept if self.rng.random() < 0.8 else self.plain.decline)(ticket.id, name)

    def report(self):
        self.plain.report(self.some_match(), self.rng.sample([1, 2], 2))

    def leave(self):
        match = self.plain.get_match(self.some_match())
        self.plain.begin_play(match.id)
        self.plain.leave(match.id, self.rng.choice(match.player_ids))

    def void(self):
        self.plain.void(self.some_match())

    def moderate(self):
        moderator, match_id = self.rng.choice([self.plain, self.worker]), self.rng.choice(self.match_ids)
        if self.rng.random() < 0.5:
            moderator.invalidate(match_id, "mod", "why")
        else:
            moderator.correct(match_id, self.rng.sample([1, 2], 2), "mod", "why")

    def erase(self):
        self.worker.erase_player(self.names[0])
        self.erased.append(self.names.pop(0))
        self.names.append(f"player-{len(self.erased) + 10}.")

    def work(self):
        settle(self.worker)

    def back_up(self):
        self.snapshots.append(snapshot(self.url))

    def lose(self):
        go_back(self.url, self.rng.choice(self.snapshots[-3:]))
        if not self.plain.get_config().queues and self.rng.random() < 0.5:
            self.plain.apply(CONFIG)

    def step(self):
        self.clock.advance(self.rng.choice([0.001, 1, 5]))
        steps = [self.join, self.answer, self.report, self.leave, self.void, self.moderate, self.erase]
        steps += [self.work, self.back_up, self.lose]
        with suppress(MatchmakerError):
            self.rng.choices(steps, [6, 2, 10, 2, 1, 2, 0.4, 3, 2, 1.5])[0]()


@pytest.mark.parametrize("history", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", SEEDS)
def test_the_boards_are_the_sum_of_the_historys_results(client, clock, redis_url, history, seed):
    settle(client)
    walk = Walk(seed, client, Client(redis_url, clock=clock, history=""), clock, redis_url)
    for _ in range(200):
        walk.step()
    clock.advance(11)
    before = lasting(client)

    moves = defaultdict(list)
    for (document,) in sql(history, "SELECT document FROM matches WHERE NOT invalidated"):
        result = Match.model_validate_json(document).result
        for change in result.changes if result else ():
            moves[change.player_id].append(change.after - change.before)
    assert any(moves[name] for name in walk.names)
    for name in walk.names:
        rating = client.get_rating("elo", name)
        assert (rating.games, rating.rating) == (len(moves[name]), pytest.approx(1500 + sum(moves[name]))), (
            name
        )
    stored = str({**keys(redis_url), "events": ""}) + str(tables(history))
    assert [name for name in walk.erased if name in stored] == []
    go_back(redis_url)
    after = lasting(client)
    assert after["boards"] == before["boards"]
    assert sorted(one.at for one in after["audit"]) == sorted(one.at for one in before["audit"])
