"""Who plays whom, where and when."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from matchmaker import Client, Config, Conflict, LadderState
from matchmaker.ladder.draw import draw
from tests.builders import events, settle
from tests.ladder.builders import arena, config, layout, start


@pytest.mark.parametrize("driven_by", ["tick", "advance"])
@pytest.mark.parametrize(
    ("before", "arenas", "this_round", "after", "waiting"),
    [
        ("AB CD EF GH", 8, "B:wins C:wins F:wins G:wins", "BC AF DG EH", []),
        ("AB", 8, "B:wins", "BA", []),
        ("AB CD E", 8, "A:wins D:wins", "AD BE C", []),
        ("AB CD EF", 8, "time:passes", "AC BE DF", []),
        ("AB CD EF", 8, "A:wins A:leaves C:wins E:wins", "BC ED F", []),
        ("AB CD EF", 8, "C:leaves D:leaves A:wins E:wins", "AB EF", []),
        ("AB C", 8, "X:joins Y:joins A:wins", "AC BY X", []),
        ("AB CD", 2, "X:joins Y:joins A:wins D:leaves", "AC BX", ["Y"]),
        ("AB CD", 8, "A:leaves A:joins D:wins", "BD CA", []),
    ],
)
def test_winners_move_up_and_losers_down(make, clock, driven_by, before, arenas, this_round, after, waiting):
    client = make(arenas=arenas, rating="board")
    client.import_ratings("board", [{"player_id": "X", "rating": 1400}, {"player_id": "Y", "rating": 1700}])
    ladder = start(client, before)
    assert layout(ladder) == before
    actions = {
        "wins": lambda player_id: ladder.report(1, player_id),
        "leaves": ladder.leave,
        "joins": ladder.join,
        "passes": lambda _: clock.advance(30),
    }
    for who, does in (step.split(":") for step in this_round.split()):
        actions[does](who)
    assert ladder.state().round == 1

    settle(client) if driven_by == "tick" else ladder.advance()
    assert (ladder.state().round, layout(ladder), ladder.state().waiting) == (2, after, waiting)


def test_joins_wait_for_a_tick_to_start_the_first_round(make):
    client = make()
    ladder = client.ladder("aim")
    assert [ladder.join(name).position for name in "ABC"] == [1, 2, 3]
    assert ladder.state() == LadderState(name="aim", round=0, ends_at=None, arenas=[], waiting=list("ABC"))
    assert client.tick()
    assert (ladder.state().round, layout(ladder)) == (1, "AB C")


def test_a_round_with_an_open_duel_lasts_exactly_round_seconds(make, clock):
    client = make()
    ladder = start(client, "AB CD")
    assert ladder.state().ends_at == clock.now + 30
    ladder.report(1, "B")
    ladder.join("E")
    clock.advance(29.999)
    assert not client.tick()
    clock.advance(0.001)
    settle(client)
    assert (ladder.state().round, layout(ladder)) == (2, "BC AD E")


def test_a_lone_player_waits_out_his_round_until_somebody_comes(make):
    client = make()
    ladder = start(client, "A")
    assert not client.tick()
    ladder.join("B")
    settle(client)
    assert (ladder.state().round, layout(ladder)) == (2, "AB")


def test_an_empty_ladder_has_no_rounds_and_keeps_only_its_counters(make, clock, redis):
    client = make(rating="board")
    assert client.ladder("aim").advance().round == 0
    ladder = start(client, "AB C")
    ladder.report(1, "A")
    for name in "ABC":
        ladder.leave(name)
    clock.advance(10_000)
    settle(client)
    assert ladder.advance() == LadderState(name="aim", round=1, ends_at=None, arenas=[], waiting=[])
    assert redis.keys("*ladder*") == [b"mm:{default}:ladder:aim"]
    assert not redis.exists(*[f"mm:{{default}}:{key}" for key in ("players", "notes", "matches")])


def test_many_workers_start_each_round_once(redis_url, clock):
    workers = [Client(redis_url, clock=clock) for _ in range(6)]
    workers[0].apply(config())
    start(workers[0], "AB CD EF")
    with ThreadPoolExecutor(len(workers)) as threads:
        for _ in range(15):
            clock.advance(30)
            list(threads.map(settle, workers))
    assert [event.data["round"] for event in events(workers[0], "ladder.round")] == list(range(1, 17))
    for worker in workers:
        worker.close()


def test_advancing_past_a_named_round_is_safe_to_repeat(make):
    ladder = start(make(), "AB")
    assert [ladder.advance(1).round, ladder.advance(1).round] == [2, 2]
    with pytest.raises(Conflict, match="round 3 has not started"):
        ladder.advance(3)


def test_the_rounds_event_has_all_that_the_game_needs(make):
    client = make()
    ladder = client.ladder("aim")
    for name in ['"quoted" \\ </b>', "Zoë 🎮\u2028", "100%s"]:
        ladder.join(name)
    state = ladder.advance()
    [event] = events(client, "ladder.round")
    assert LadderState(name=event.data["ladder"], waiting=[], **event.data) == state
    assert [each.sides for each in state.arenas] == [["ct", "t"], ["ct"]]
    for each in state.arenas:
        room = arena(int(each.name.removeprefix("room-")))
        assert all(list(spawn) in room[side] for side, spawn in zip(each.sides, each.spawns))


def test_every_arena_and_spawn_is_as_likely_at_every_rank():
    arenas, rng = Config.model_validate(config(arenas=3)).ladders["aim"].arenas, random.Random(1)
    seen = Counter(placed for _ in range(6_000) for placed in enumerate(draw(arenas, rng)))
    # Three ranks, three arenas, and two spawns a side: 500 of each, give or take 21.
    assert len(seen) == 36
    assert all(420 < count < 580 for count in seen.values())


def test_a_seeded_client_repeats_its_draws(redis, clock):
    def draws(realm, seed):
        client = Client(redis, realm, clock, rng=random.Random(seed))
        client.apply(config())
        ladder = start(client, "AB CD")
        return [ladder.advance().arenas for _ in range(3)]

    first = draws("one", 1)
    assert first == draws("two", 1) != draws("three", 2)
    assert len({arenas[0].name for arenas in first}) > 1
