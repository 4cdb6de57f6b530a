import pytest

from matchmaker import Client, Invalid
from matchmaker.store.monitoring.distributions import TICKETS_SAMPLED
from matchmaker.store.monitoring.trends import KEPT_SECONDS, SAMPLE_SECONDS
from tests.builders import settle, solo

SAMPLES = "mm:{default}:samples"


def test_an_interval_gets_one_sample_however_many_workers_ask(realm, redis, clock):
    realm(window=10)
    workers = [Client(redis, clock=clock) for _ in range(3)]
    assert [worker.internal.sample() for worker in workers] == [True, False, False]
    clock.advance(SAMPLE_SECONDS)
    assert [worker.internal.sample() for worker in reversed(workers)] == [True, False, False]
    assert redis.zcard(SAMPLES) == 2


def test_history_is_bounded_and_lapses_by_itself(realm, redis, clock):
    client = realm(window=10)
    for _ in range(30):
        client.internal.sample()
        clock.advance(KEPT_SECONDS / 10)
    assert redis.zcard(SAMPLES) == 11
    assert 0 < redis.ttl(SAMPLES) <= KEPT_SECONDS


def test_a_period_has_its_own_rates_and_waits_with_bots_apart(realm, clock):
    client = realm(window=10, bots_after=4)
    client.submit_many([solo("early", 1), solo("also early", 1)])
    client.internal.sample()
    client.submit_many([solo("ann", 100), solo("bob", 900, allow_bots=True), solo("cy", 2000)])
    clock.advance(4)
    client.submit(solo("dee", 100))
    settle(client)
    clock.advance(6)
    client.internal.sample()
    (period,) = client.internal.trends(300)["q"].periods
    assert (period.waiting, period.human_per_minute, period.bot_per_minute) == (1, 6, 6)
    assert period.wait_p50 <= 0.1
    assert 2 < period.wait_p95 <= 5


def test_a_quiet_period_has_no_waits_and_a_time_without_workers_has_no_period(realm, clock):
    client = realm(window=10)
    assert client.internal.trends(300)["q"].overall is None
    for pause in (5, 100, 5, 0):
        client.internal.sample()
        clock.advance(pause)
    periods = client.internal.trends(300)["q"].periods
    assert [(period.end - period.start, period.wait_p50) for period in periods] == [(5, None), (5, None)]


def test_a_long_view_skips_samples_but_no_match(realm, clock):
    client = realm(window=10)
    clock.now = 1_800_000_055.0
    client.internal.sample()
    for number in range(48):
        client.submit_many([solo(f"a{number}"), solo(f"b{number}")])
        clock.advance(SAMPLE_SECONDS)
        client.internal.sample()
    assert [period.human_per_minute for period in client.internal.trends(3600)["q"].periods] == [12] * 4


def test_a_clock_that_steps_back_leaves_no_samples_from_the_future(realm, redis, clock):
    client = realm(window=10)
    client.internal.sample()
    clock.advance(-60)
    client.internal.sample()
    assert redis.zcard(SAMPLES) == 1


def test_more_history_than_is_kept_is_refused(realm):
    with pytest.raises(Invalid, match="from 5 to 3600"):
        realm(window=10).internal.trends(3601)


def bar_of(found, rating):
    return found.counts[(rating - found.start) // found.width]


def test_the_histogram_counts_every_pool_and_sets_outliers_aside(realm):
    client = realm(split_by=["version"])
    assert client.internal.distributions()["q"].counts == []
    client.pause("q")
    ratings = [-50] * 60 + [1000] * 80 + [10**9]
    client.submit_many([solo(f"p {n}", r, attributes={"version": str(n % 7)}) for n, r in enumerate(ratings)])
    found = client.internal.distributions()["q"]
    assert (bar_of(found, -50), bar_of(found, 1000), found.below, found.above) == (60, 80, 0, 1)
    assert not found.estimated


@pytest.mark.parametrize("split_by", [[], ["version"]])
def test_a_crowd_is_counted_exactly_in_one_pool_and_estimated_over_many(redis_url, split_by):
    client = Client(redis_url)
    client.apply({"queues": {"q": {"split_by": split_by}}})
    client.pause("q")
    crowd = 2 * TICKETS_SAMPLED
    client.submit_many(
        [solo(f"p{n}", 500 if n % 4 else 2500, attributes={"version": str(n % 3)}) for n in range(crowd)]
    )
    found = client.internal.distributions()["q"]
    assert (found.estimated, sum(found.counts)) == (bool(split_by), crowd)
    assert bar_of(found, 2500) == pytest.approx(crowd / 4, abs=crowd / 10 if split_by else 0)
