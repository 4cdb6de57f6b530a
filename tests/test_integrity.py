import math
import random

import pytest

from matchmaker.errors import Invalid
from matchmaker.integrity import Flag, InputGuard


class Server:
    def __init__(self, **options):
        self.now = 0.0
        self.guard = InputGuard(clock=lambda: self.now, **{"window": 2, "max_rate": 60, **options})

    def receive(self, packets, player="ann"):
        """Gives the guard's answer to each (arrival, timestamp), in order of arrival."""
        answers = []
        for self.now, timestamp in sorted(packets):
            answers.append(self.guard.accept(player, timestamp))
        return answers


def steady(seconds, rate=60):
    return [tick / rate for tick in range(seconds * rate)]


@pytest.mark.parametrize("offset", [0, -5_000, 1_790_000_000])
@pytest.mark.parametrize("seed", range(5))
def test_late_and_reordered_inputs_pass_at_any_clock_offset(offset, seed):
    server, delays = Server(), random.Random(seed)
    assert all(server.receive((sent + delays.uniform(0, 1.99), sent + offset) for sent in steady(60)))
    assert server.guard.take_flags() == []


def test_inputs_that_arrive_in_bunches_pass():
    assert all(Server().receive((math.ceil(sent / 1.99) * 1.99, sent) for sent in steady(60)))


def test_a_long_backlog_at_the_start_does_not_spoil_the_offset():
    assert all(Server().receive((max(sent, 5), sent) for sent in steady(30, rate=20)))


def test_after_an_outage_only_the_stale_inputs_are_rejected():
    server, sent = Server(), steady(30)
    answers = server.receive((20.001 if 10 <= at <= 20 else at, at) for at in sent)
    assert answers == [not 10 <= at <= 18 for at in sent]
    assert [flag.kind for flag in server.guard.take_flags()] == ["late_timestamp"]


@pytest.mark.parametrize("speed", [0.9995, 1.0005])
def test_a_clock_that_drifts_for_hours_passes(speed):
    assert all(Server().receive((sent, sent * speed) for sent in steady(10_000, rate=1)))


def test_a_clock_that_runs_a_tenth_fast_is_caught():
    answers = Server().receive((sent, sent * 1.1) for sent in steady(60, rate=1))
    assert all(answers[:20])
    assert not any(answers[25:])


def test_far_timestamps_are_rejected_without_moving_the_window():
    server = Server()
    answers = server.receive([(0, 0), (1, 101), (2, 52), (3, -7), (4, 4)])
    assert answers == [True, False, False, False, True]
    assert server.guard.take_flags() == [
        Flag("ann", "early_timestamp", {"count": 2, "seconds": 1, "worst": 100}),
        Flag("ann", "late_timestamp", {"count": 1, "seconds": 0, "worst": 10}),
    ]
    assert server.guard.take_flags() == []


@pytest.mark.parametrize("timestamp", [math.nan, math.inf, 1e300, 10**400, None, "1", True], ids=type)
def test_a_timestamp_that_is_no_time_is_rejected_even_as_the_first(timestamp):
    guard = Server().guard
    assert not guard.accept("ann", timestamp)
    assert guard.accept("ann", 0)
    assert guard.take_flags() == [Flag("ann", "invalid_timestamp", {"count": 1, "seconds": 0})]


def test_a_flood_is_cut_to_the_rate_and_makes_one_flag_for_its_sender_alone():
    server = Server()
    server.receive([(-1_000, -1_000)])  # A long silence earns no larger bunch.
    answers = server.receive((sent, sent) for sent in steady(10, rate=600))
    assert sum(answers) == pytest.approx(60 * (10 + 2), abs=2)
    assert server.guard.accept("bob", 0)
    [flag] = server.guard.take_flags()
    assert (flag.player_id, flag.kind, flag.detail["count"]) == ("ann", "input_rate", answers.count(False))


def test_a_shared_clock_allows_no_offset():
    assert Server(shared_clock=True).receive([(0, 100), (1, 0.5)]) == [False, True]


def test_a_forgotten_player_may_return_with_another_clock_and_keeps_the_flags():
    server = Server()
    assert server.receive([(0, 500), (1, 0)]) == [True, False]
    server.guard.forget("ann")
    assert server.receive([(2, 1)]) == [True]
    assert len(server.guard.take_flags()) == 1


@pytest.mark.parametrize("options", [{"window": 0}, {"window": math.nan}, {"max_rate": "60"}])
def test_senseless_limits_are_refused(options):
    with pytest.raises(Invalid, match=next(iter(options))):
        InputGuard(**options)
