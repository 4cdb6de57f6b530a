"""Surges and fleet outages, on the test's clock."""

import itertools
from collections import Counter

import pytest
import redis as redis_py

from matchmaker import Client
from matchmaker.lifecycle.backoff import LONGEST_PAUSE_MS, pause_ms
from matchmaker.store.matches.placement import Answer, Pace
from tests.builders import events, match_of, settle, solo, statuses


class Stage:
    """A worker with `width` calls, each of which takes `seconds`. The fleet refuses what `refuses` names."""

    def __init__(self, client, clock, width=8, seconds=0.0):
        self.client, self.clock, self.width, self.seconds = client, clock, width, seconds
        self.refuses, self.retry_after = lambda match: False, 0
        self.running, self.calls, self.placed = [], [], []
        self.asked = Counter()

    def run(self, seconds, step=0.25, until=lambda: False):
        for _ in range(round(seconds / step)):
            settle(self.client)
            self._accept()
            self._begin()
            self.clock.advance(step)
            self._end()
            if until():
                return

    def starts(self):
        return [at for at, attempt in self.calls if attempt.action == "start"]

    def _accept(self):
        for match in self.client.list_matches(status="proposed", limit=1000) if self._asks else ():
            self.asked.update(match.player_ids)
            for name in match.player_ids:
                self.client.accept(name, name)

    @property
    def _asks(self):
        return any(queue.accept_within for queue in self.client.internal.settings.config.queues.values())

    def _begin(self):
        internal, free = self.client.internal, self.width - len(self.running)
        rate = sum(at > self.clock.now - 4 for at, _ in self.placed) / 4
        due = internal.lease_placements(free, 5, Pace("w", free, rate, self.seconds, 1, 1))
        for attempt in internal.begin_attempts(due) if due else ():
            self.calls.append((self.clock.now, attempt))
            self.running.append((self.clock.now + self.seconds, attempt))

    def _end(self):
        answers = [self._answer(attempt) for at, attempt in self.running if at <= self.clock.now]
        self.running = [call for call in self.running if call[0] > self.clock.now]
        if answers:
            self.client.internal.end_attempts(answers)

    def _answer(self, attempt):
        if attempt.action == "abort":
            return Answer(attempt)
        if self.refuses(attempt.match):
            return Answer(attempt, error="full", retry_after=self.retry_after)
        self.placed.append((self.clock.now, attempt.match))
        return Answer(attempt, {"host": "h"})


@pytest.fixture
def stage(redis_url, clock):
    client = Client(redis_url, clock=clock)

    def make(queue=None, delivery=None, **worker):
        client.apply({"queues": {"q": queue or {}, "other": {}}, "delivery": delivery or {}})
        return Stage(client, clock, **worker)

    yield make
    assert client.check().violations == []


def crowd(client, count, prefix="p", **fields):
    names = [f"{prefix}{n}" for n in range(count)]
    client.submit_many([solo(name, 1500 + 7 * (n // 2 % 9), **fields) for n, name in enumerate(names)])
    return names


def in_outage(stage, queue=None, **fields):
    one = stage(queue)
    one.refuses = lambda match: (
        match.region == fields.get("region") or ("rtt" in fields and match.region == "eu")
    )
    crowd(one.client, 40, **fields)
    one.run(6)
    return one


@pytest.mark.parametrize("queue", [{}, {"team_size": 2}, {"accept_within": 5}])
@pytest.mark.parametrize("place_within", [0.75, 4, 60])
def test_a_surge_is_placed_whole_at_the_game_servers_pace(stage, queue, place_within):
    one, matches = stage(queue, {"place_within": place_within}, width=4, seconds=1), 80
    crowd(one.client, matches * 2 * queue.get("team_size", 1))
    one.run(matches / 4 / 0.8, step=0.125, until=lambda: len(one.placed) == matches)
    assert one.client.status().queues[0].human_matches == matches
    assert {attempt.action for _, attempt in one.calls} == {"start"}
    assert max(one.asked.values(), default=0) <= 3


def test_place_within_still_ends_a_call_that_hangs_when_the_workers_keep_up(stage, clock):
    client = stage(delivery={"place_within": 2}).client
    crowd(client, 2)
    internal = client.internal
    (attempt,) = internal.begin_attempts(internal.lease_placements(8, 5, Pace("w", 8, 1, 0.1, 1, 1)))
    clock.advance(2)
    assert client.get_match(attempt.match.id).reason == "place_within"


def test_while_the_workers_are_behind_newcomers_wait_as_tickets_and_are_told_why(stage):
    one = stage({"accept_within": 5}, width=2, seconds=1)
    crowd(one.client, 120)
    one.run(2)
    assert {one.client.submit(solo(name)).status for name in "ab"} == {"waiting"}
    one.run(1)
    assert statuses(one.client, "a", "b") == ["waiting"] * 2
    assert "waiting for game servers" in one.client.explain("a").summary
    assert [shortage.cause for shortage in one.client.status().waiting_for_game_servers] == ["busy"]
    one.run(40)
    assert statuses(one.client, "a", "b") == ["matched"] * 2
    assert one.client.status().waiting_for_game_servers == []


@pytest.mark.parametrize("unmatchable", [0, 500])
def test_behind_busy_workers_a_pass_reads_the_oldest_tickets_and_the_rest_only_if_it_must(
    stage, redis_url, unmatchable
):
    one, connection = stage({"window": 100}, width=2, seconds=1), redis_py.Redis.from_url(redis_url)
    crowd(one.client, 16, "first")
    one.run(1)
    one.client.submit_many([solo(f"odd{n}", 5_000 + 200 * n) for n in range(unmatchable)])
    one.clock.advance(0.01)
    names = crowd(one.client, 3_000)
    connection.config_resetstat()
    one.run(6)
    assert len(one.placed) == 14
    assert {name for _, match in one.placed[8:] for name in match.player_ids} <= set(names[:400])
    assert ("cmdstat_zlexcount" in connection.info("commandstats")) == bool(unmatchable), "a whole scan"


def test_through_a_ten_minute_outage_tickets_wait_and_memory_is_level(stage, redis_url):
    one = stage({"accept_within": 5, "ticket_ttl": "inf"}, width=64)
    one.refuses = lambda match: True
    names = crowd(one.client, 300)
    one.run(10)

    def stored():
        with redis_py.Redis.from_url(redis_url) as connection:
            return sum(connection.memory_usage(key, samples=0) for key in connection.scan_iter())

    before, made = stored(), len(events(one.client, "match.proposed"))
    one.run(600, step=2)
    assert 600 / 17 <= len(events(one.client, "match.proposed")) - made <= 600 / 7
    assert stored() < 1.5 * before
    assert max(one.asked.values()) <= 3
    assert one.client.status().queues[0].waiting >= 296
    assert "waiting for game servers" in one.client.explain(names[-1]).summary

    one.refuses = lambda match: False
    one.run(25)
    assert one.client.status().queues[0].human_matches == 150
    assert one.client.status().waiting_for_game_servers == []


def test_matching_resumes_with_the_oldest(stage, clock):
    one = in_outage(stage)
    clock.advance(1)
    later = crowd(one.client, 600, "later")
    one.run(3)
    one.refuses = lambda match: False
    one.run(30, until=lambda: len(one.placed) >= 12)
    # The probe that found the fleet back may have gone to anyone.
    assert not {name for _, match in one.placed[1:12] for name in match.player_ids} & set(later)


@pytest.mark.parametrize("queue", [{}, {"max_rtt": 100}, {"max_rtt": 100, "team_size": 2}])
def test_one_regions_empty_fleet_holds_up_no_other_region_or_queue(stage, queue):
    one = in_outage(stage, queue, region="eu")
    elsewhere = crowd(one.client, 4, "us", region="us") + crowd(
        one.client, 2, "o", queue="other", region="us"
    )
    one.run(0.5)
    assert statuses(one.client, *elsewhere) == ["matched"] * 6
    (shortage,) = one.client.status().waiting_for_game_servers
    assert (shortage.cause, shortage.queue, shortage.region) == ("failing", "q", "eu")


def steady_flow(one, seconds, good, bad):
    """Each second 20 players come who can be placed, and some who cannot. Returns the former."""
    names = []
    for second in range(seconds):
        for number, fields in enumerate(bad):
            crowd(one.client, 2, f"bad{second}-{number}-", **fields)
        names += crowd(one.client, 20, f"good{second}-", **good)
        one.run(1)
        # None of them waits even a second.
        assert set(statuses(one.client, *names[-20:])) == {"matched"}, second
    return names


@pytest.mark.parametrize("team_size", [1, 2])
@pytest.mark.parametrize("key", ["split_by", "overlap"])
@pytest.mark.parametrize(("bad_values", "retry_after"), [(1, 0), (1, 20), (12, 0)])
def test_a_build_or_map_that_the_fleet_refuses_slows_no_other(stage, key, team_size, bad_values, retry_after):
    one = stage({key: ["v"], "team_size": team_size}, width=64)
    one.refuses, one.retry_after = lambda match: match.attributes["v"] != "gööd", retry_after
    bad = [{"attributes": {"v": f"bäd{number}"}} for number in range(bad_values)]
    steady_flow(one, 12, {"attributes": {"v": "gööd"}}, bad)
    shortages = one.client.status().waiting_for_game_servers
    assert {"v": "bäd0"} in [shortage.attributes for shortage in shortages]
    assert statuses(one.client, *crowd(one.client, 2, "late", **bad[0])) == ["waiting"] * 2
    assert "waiting for game servers for this v" in one.client.explain("late0").summary


def test_players_get_their_second_map_while_the_fleet_refuses_their_first(stage):
    one = stage({"overlap": ["map", "mode"]}, width=64)
    one.refuses = lambda match: match.attributes == {"map": "new", "mode": "a"}
    wishes = {"map": ["new", "old"], "mode": ["a", "b"]}
    names = crowd(one.client, 20, attributes=wishes)
    one.run(10)
    assert set(statuses(one.client, *names)) == {"matched"}
    later = crowd(one.client, 40, "later", attributes=wishes)
    one.run(0.25)
    assert statuses(one.client, *later).count("matched") >= 38, "all but a probe"
    one.run(5)
    assert set(statuses(one.client, *later)) == {"matched"}


def test_an_outage_is_held_back_however_many_pools_it_is_spread_over(stage):
    one = stage({"split_by": ["code"]}, width=64)
    one.refuses = lambda match: True
    for number in range(300):
        crowd(one.client, 2, f"p{number}-", attributes={"code": str(number)})
        if number % 10 == 9:
            one.run(0.5)
    assert len({attempt.match.attributes["code"] for _, attempt in one.calls}) < 50
    one.refuses = lambda match: False
    one.run(40, until=lambda: len(one.placed) == 300)
    assert len(one.placed) == 300


def test_players_without_pings_go_to_the_next_of_the_queues_regions(stage):
    one = stage({"regions": ["eu", "us"]})
    one.refuses = lambda match: match.region == "eu"
    names = crowd(one.client, 40)
    one.run(8)
    assert statuses(one.client, *names).count("matched") >= 38, "all but a probe"


def test_a_queues_empty_fleet_leaves_a_ticket_to_its_other_queue(stage):
    one = in_outage(stage)
    one.refuses = lambda match: match.queue == "q"
    names = crowd(one.client, 2, "both", also=["other"])
    one.run(0.5)
    assert {(match_of(one.client, name).queue, *statuses(one.client, name)) for name in names} == {
        ("other", "matched")
    }


def test_players_go_to_another_region_within_their_ping_limit(stage, clock):
    one = in_outage(stage, {"max_rtt": 100}, rtt={"eu": 20, "us": 200})
    # Probes come at random times. This spends one, so that none is due when the newcomers arrive.
    clock.advance(LONGEST_PAUSE_MS / 1000)
    settle(one.client)
    near = crowd(one.client, 2, "near", rtt={"eu": 20, "us": 90})
    one.run(0.25)
    assert [(match.region, sorted(match.player_ids)) for _, match in one.placed] == [("us", near)]


def test_players_who_took_a_probe_go_to_another_region_when_it_fails(stage, clock):
    one = in_outage(stage, {"max_rtt": 100}, rtt={"eu": 20, "us": 200})
    for n in range(40):
        one.client.cancel(f"p{n}")
    one.run(20)
    near = crowd(one.client, 2, "near", rtt={"eu": 20, "us": 90})
    one.run(0.25)
    assert match_of(one.client, near[0]).region == "eu"
    one.run(60, until=lambda: one.placed)
    assert [(match.region, sorted(match.player_ids)) for _, match in one.placed] == [("us", near)]


def test_a_match_that_no_server_takes_does_not_keep_the_others_out(stage):
    one = stage()
    one.refuses = lambda match: match.player_ids[0].startswith("cursed")
    one.client.submit_many([solo(f"cursed{n}", 100) for n in range(20)])
    one.run(60, step=1)
    names = crowd(one.client, 10)
    # A probe may be 15 s away, and the cursed can then win some of the room that it opens.
    one.run(45, until=lambda: len(one.placed) == 5)
    assert statuses(one.client, *names) == ["matched"] * 10


def test_a_fleet_that_frees_a_few_servers_a_second_has_them_all_used(stage, clock):
    one, began = stage(width=64), clock.now
    one.refuses = lambda match: len(one.placed) >= 4 * (clock.now - began)
    crowd(one.client, 600)
    one.run(10)
    failed = one.client.status().queues[0].placement_failures
    one.run(30)
    assert len(one.placed) >= 0.9 * 4 * 40
    assert one.client.status().queues[0].placement_failures - failed < 2 * 4 * 30


def test_a_fleet_that_refuses_now_and_then_is_not_held_back(stage):
    one = stage(width=64)
    turns = itertools.count()
    one.refuses = lambda match: next(turns) % 3 == 0
    for n in range(10):
        assert statuses(one.client, *crowd(one.client, 20, f"r{n}-")) == ["placing"] * 20
        one.run(0.5)


def test_retry_after_is_honoured_for_every_match_of_the_region(stage, clock):
    one = stage(width=1)
    one.refuses, one.retry_after = lambda match: not one.calls[1:], 20
    names = crowd(one.client, 6)
    one.run(1)
    assert statuses(one.client, *crowd(one.client, 2, "new")) == ["waiting"] * 2
    one.run(25)
    first, second, *_ = one.starts()
    assert 20 <= second - first <= 21
    assert statuses(one.client, *names, "new0") == ["matched"] * 7


def test_a_retry_after_beyond_place_within_frees_the_tickets_at_once(stage):
    one = stage(delivery={"place_within": 10})
    one.refuses, one.retry_after = lambda match: True, 30
    names = crowd(one.client, 2)
    one.run(0.25)
    assert statuses(one.client, *names) == ["waiting"] * 2
    one.run(29)
    assert len(one.starts()) == 1


def test_a_platform_that_assigns_by_itself_keeps_its_rate_until_it_fails(stage, clock):
    client = stage().client
    for n in range(4):
        assert statuses(client, *crowd(client, 40, f"r{n}-")) == ["placing"] * 40
        clock.advance(10)
        settle(client)
    for match in client.list_matches(status="placing", limit=100):
        client.fail_placement(match.id)
    clock.advance(1)
    settle(client)
    (probe,) = client.list_matches(status="placing")
    client.assign(probe.id, {})
    clock.advance(0.25)
    settle(client)
    assert len(client.list_matches(status="placing")) == 4


def test_backfill_goes_on_while_the_fleet_is_empty(stage):
    one = stage({"team_size": 2, "backfill": True})
    crowd(one.client, 4, "first")
    one.run(0.5)
    one.refuses = lambda match: not match.backfill_of
    crowd(one.client, 40)
    one.run(6)
    one.client.leave(match_of(one.client, "first0").id, "first0")
    one.run(0.5)
    assert [bool(match.backfill_of) for _, match in one.placed] == [False, True]


def test_a_gate_goes_by_itself(stage, redis_url):
    one = in_outage(stage)
    for n in range(40):
        one.client.cancel(f"p{n}")
    # A probe that is under way fails for a few more steps, and its failure is remembered for a minute.
    one.run(90, step=5)
    assert not redis_py.Redis.from_url(redis_url).exists("mm:{default}:gates")


def test_pauses_double_up_to_fifteen_seconds_and_differ():
    for failures, full_ms in [(0, 1_000), (1, 2_000), (3, 8_000), (4, 15_000), (500, 15_000)]:
        pauses = {pause_ms(1_000, failures, f"m{n}") for n in range(200)}
        assert full_ms / 2 <= min(pauses) < 0.6 * full_ms < 0.9 * full_ms < max(pauses) <= full_ms
