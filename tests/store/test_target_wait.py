import random
from itertools import pairwise

import pytest

from matchmaker import Client, Config, Invalid
from matchmaker.config.targets import TargetWait
from matchmaker.matching.steering import Evidence, look_ms
from tests.builders import events, settle, solo

TARGET = {"p90": 5, "min_scale": 0.5, "max_scale": 2, "every": 10}


def strangers(clock, *workers, seconds, name="s", lowest=0):
    """A ticket a second that suits nobody, while every worker ticks."""
    for second in range(seconds):
        workers[0].submit(solo(f"{name}{second}", lowest + 1_000 * second))
        clock.advance(1)
        for worker in workers:
            settle(worker)


def scales(client):
    return [event.data["scale"] for event in events(client, "queue.adjusted")]


def test_long_waits_widen_the_window_up_to_its_bound_once_however_many_work(realm, redis, clock):
    client = realm(window={0: 50, 3: 100}, target_wait=TARGET)
    client.submit(solo("low", -5_000))
    client.submit(solo("high", -4_810))
    strangers(clock, client, Client(redis, clock=clock), Client(redis, clock=clock), seconds=85)

    assert scales(client) == [1.5, 2]
    assert events(client, "queue.adjusted")[-1].data["window"] == {"0": 100, "3": 200}
    assert client.explain("s0").limits["window"] == 200
    assert client.get_ticket("low").status == "matched"
    # On arrival too, in a process that has never ticked.
    other = Client(redis, clock=clock)
    other.submit(solo("a", -9_000))
    assert other.submit(solo("b", -9_090)).status == "matched"


def test_short_waits_narrow_it_and_a_finished_ticket_keeps_the_limit_of_its_time(realm, clock):
    client = realm(window=100, target_wait=TARGET)
    for second in range(60):
        client.submit_many([solo(f"p{second}-{n}") for n in range(4)])
        clock.advance(1)
        settle(client)
    assert scales(client) == [0.667, 0.5]
    assert [client.explain(name).limits["window"] for name in ("p0-0", "p59-0")] == [100, 50]


def test_an_adjustment_is_no_configuration_and_lasts_until_the_window_changes(realm, clock):
    client = realm(window=100, target_wait=TARGET)
    applied = client.get_config()
    strangers(clock, client, seconds=30)

    def after(**queue):
        client.apply({"queues": {"q": queue}})
        return client.explain("s0").limits["window"]

    assert scales(client) == [1.5]
    assert client.get_config() == applied
    assert client.apply(applied) == []
    assert len(client.config_history()) == 1
    client.pause("q")
    client.resume("q")
    assert after(window=100, target_wait=TARGET, match_ttl=60) == 150
    assert after(window=100, target_wait=TARGET | {"max_scale": 1.2}) == 120
    assert after(window=80, target_wait=TARGET) == 80
    strangers(clock, client, seconds=30, name="t", lowest=500)
    assert after(window=80, target_wait=TARGET) == 120
    assert after(window=80) == 80


def test_a_paused_queue_is_left_alone(realm, clock):
    client = realm(window=100, target_wait=TARGET)
    client.pause("q")
    strangers(clock, client, seconds=40)
    assert scales(client) == []


@pytest.mark.parametrize("steepness", [1, 2, 4])
@pytest.mark.parametrize("seed", range(5))
def test_under_steady_traffic_the_scale_settles(steepness, seed):
    """A queue of a ticket a second, whose late share is a power of the scale, and right at 3."""
    target, rng = TargetWait(p90=30, min_scale=0.1, max_scale=10), random.Random(seed)
    seen, moves = Evidence(0, 0, 0), [1.0]
    for now_ms in range(look_ms(target), 4 * 3_600_000, look_ms(target)):
        late = sum(rng.random() < 0.1 * (3 / moves[-1]) ** steepness for _ in range(6))
        seen = seen.after_look(target, now_ms, now_ms // 1000, late)
        if step := seen.step(target):
            moves.append(moves[-1] * step)
            seen = Evidence(now_ms, now_ms, now_ms // 1000, last_step=step)
    rises = [after > before for before, after in pairwise(moves)]
    assert 2.2 < moves[-1] < 4
    assert sum(a != b for a, b in pairwise(rises)) <= 3


@pytest.mark.parametrize(
    ("queue", "said"),
    [
        ({"target_wait": TARGET}, "scales the window"),
        ({"window": "inf", "target_wait": TARGET}, "scales the window"),
        ({"window": 9, "target_wait": TARGET | {"p90": 600}}, "never reached"),
        ({"window": 9, "target_wait": TARGET | {"min_scale": 2}}, "min_scale"),
        ({"window": 9, "target_wait": {"p90": 5}}, "min_scale"),
    ],
)
def test_a_target_that_cannot_work_is_refused(realm, queue, said):
    with pytest.raises(Invalid, match=said):
        realm().apply({"queues": {"q": queue}})


def test_a_scaled_window_is_still_a_valid_one():
    queue = Config(queues={"q": {"window": {0: 0, 1: 9.9, 2: 10, 3: 10**12, 4: "inf"}}}).queues["q"]
    assert queue.scaled(1.01).window.dump() == {"0": 0, "1": 10, "2": 10, "3": 10**12, "4": "inf"}
