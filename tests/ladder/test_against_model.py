"""Random traffic, compared after every step with a plain list of players."""

from contextlib import suppress

from fakeredis import FakeRedis
from hypothesis import given, settings
from hypothesis import strategies as st

from matchmaker import Client, Conflict, NotFound
from tests.builders import Clock, events, settle
from tests.ladder.builders import config

ROUND_SECONDS, HEARTBEAT_TTL = 30, 70

players = st.sampled_from("ABCDEFGHIJ")
steps = st.one_of(
    st.tuples(st.just("join"), st.lists(players, min_size=1, max_size=5)),
    st.tuples(st.just("report"), st.lists(players, min_size=1, max_size=5)),
    st.tuples(st.just("leave"), st.lists(players, min_size=1, max_size=2)),
    st.tuples(st.just("wait"), st.just([ROUND_SECONDS])),
    st.tuples(st.just("wait"), st.just([0])),
    st.tuples(st.just("arenas"), st.lists(st.integers(1, 5), min_size=1, max_size=1)),
)


class Model:
    def __init__(self, clock):
        self.clock, self.room, self.round, self.ends_at = clock, 6, 0, 0
        self.duels, self.line, self.winners, self.heard, self.paired = [], [], set(), {}, False

    def join(self, name):
        if name not in self.heard:
            self.line.append(name)
        self.heard[name] = self.clock.now

    def leave(self, name):
        self.heard.pop(name, None)
        self.line = [other for other in self.line if other != name]
        self.duels = [[other for other in duel if other != name] for duel in self.duels]
        self.paired &= bool(self.heard)

    def report(self, name):
        if any(name in duel and self.open(duel) for duel in self.duels):
            self.winners.add(name)

    def open(self, duel):
        return len(duel) == 2 and self.winners.isdisjoint(duel)

    def tick(self):
        for name in [name for name, at in self.heard.items() if at + HEARTBEAT_TTL <= self.clock.now]:
            self.leave(name)
        decided = not any(map(self.open, self.duels)) and (self.paired or self.line)
        if self.heard and (decided or self.ends_at <= self.clock.now):
            # A winner aims at the arena above, behind its own winner; a loser at the one below, in front.
            aims = {}
            for rank, duel in enumerate(self.duels):
                for lost, name in enumerate(sorted(duel, key=lambda name: name not in self.winners)):
                    aims[name] = (rank + 1, 0) if lost else (rank - 1, 1)
            order = sorted(aims, key=aims.get) + self.line
            seated, self.line = order[: self.room], order[self.room :]
            self.duels = [seated[start : start + 2] for start in range(0, len(seated), 2)]
            self.round, self.ends_at = self.round + 1, self.clock.now + ROUND_SECONDS
            self.winners, self.paired = set(), len(seated) > 1


def test_nobody_is_lost_or_doubled_and_no_arena_is_used_twice(redis):
    @settings(max_examples=8 if isinstance(redis, FakeRedis) else 40)
    @given(st.lists(steps, min_size=15, max_size=40))
    def play(script):
        redis.flushall()
        clock = Clock()
        client, model = Client(redis, clock=clock), Model(clock)
        client.apply(config(arenas=3, heartbeat_ttl=HEARTBEAT_TTL))
        ladder = client.ladder("aim")
        for action, values in script:
            for value in values:
                act(client, model, action, value)
            state = ladder.state()
            seated = [each.player_ids for each in state.arenas]
            assert (state.round, state.waiting) == (model.round, model.line)
            assert seated == [duel for duel in model.duels if duel]
            assert sorted(sum(seated, state.waiting)) == sorted(model.heard)
            assert len({each.name for each in state.arenas}) == len(seated)
        assert len(events(client, "ladder.round")) == model.round
        assert client.check().violations == []

    play()


def act(client, model, action, value):
    ladder = client.ladder("aim")
    if action == "wait":
        model.clock.advance(value)
        settle(client)
        model.tick()
    elif action == "arenas":
        client.apply(config(arenas=value, heartbeat_ttl=HEARTBEAT_TTL))
        model.room = 2 * value
    else:
        getattr(model, action)(value)
        # A wrong refusal shows as a difference from the model.
        with suppress(Conflict, NotFound):
            ladder.report(model.round, value) if action == "report" else getattr(ladder, action)(value)
