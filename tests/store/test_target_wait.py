"""A queue with a target wait, through the client."""

import random

import pytest

from matchmaker import Client, Config, Invalid
from tests.builders import events, settle, solo

TARGET = {"p90": 5, "every": 10}
DEAR_PING = {"target_wait": TARGET | {"max_scale": 2}, "fair_weights": {"ping": 400}}


def steadily(clock, *workers, seconds, scatter=300, name="s"):
    """Two tickets a second, while the workers take turns."""
    rng = random.Random(name)
    for second in range(seconds):
        tickets = [solo(f"{name}{second}-{n}", round(rng.gauss(0, scatter))) for n in range(2)]
        workers[0].submit_many(tickets)
        clock.advance(1)
        for worker in workers[second % len(workers) :] + workers:
            settle(worker)


def far_apart(clock, *workers, seconds, name="f"):
    """Each player has a region of their own, so under `DEAR_PING` all wait far longer than the target."""
    for second in range(seconds):
        names = [f"{name}{second}-{n}" for n in range(2)]
        workers[0].submit_many([solo(own, rtt={own: 10, "hub": 50}) for own in names])
        clock.advance(1)
        for worker in workers[second % len(workers) :] + workers:
            settle(worker)


def scales(client):
    return [event.data["scale"] for event in events(client, "queue.adjusted")]


def test_a_match_records_its_cost_by_term(realm, clock):
    client = realm(team_size=2, roles={"tank": 1, "damage": 1}, target_wait={"p90": 30})
    client.submit_many(
        [
            solo("a", 1_500, roles=["tank"], rtt={"eu": 10, "us": 20}),
            solo("b", 1_510, roles=["tank"], rtt={"eu": 10, "us": 90}),
            solo("c", 1_500, roles=["damage"], rtt={"eu": 10, "us": 90}),
            solo("d", 1_504, roles=["tank", "damage"], rtt={"eu": 18, "us": 10}),
        ]
    )
    settle(client)
    clock.advance(30)
    settle(client)
    cost = client.get_match(client.get_ticket("a").match_id).cost
    assert (cost.spread, cost.odds, cost.roles, cost.ping) == (10, 13.5, 30, 6)
    assert cost.total == pytest.approx(sum(value for name, value in cost if name != "total"))


def test_a_queue_without_a_target_matches_at_once_and_records_no_cost(realm):
    client = realm()
    client.submit(solo("a", 0))
    assert client.get_match(client.submit(solo("b", 9_000)).match_id).cost is None


def test_explain_says_what_the_offer_lacks_and_when_it_is_taken(realm, redis, clock):
    client = realm(target_wait={"p90": 20})
    steadily(clock, client, seconds=20)
    client.submit_many([solo("a", 9_000), solo("b", 9_120)])
    settle(client)
    told = Client(redis, clock=clock).explain("a")
    assert (told.held_by, told.offer.cost.spread) == ("target_wait", 120)
    assert told.offer.patience < told.offer.cost.total
    assert "its ratings are 120 points apart. If nothing changes, it will be taken in about" in told.summary
    promised = []
    while client.get_ticket("a").status == "waiting":
        promised.append(client.explain("a").offer.taken_in)
        steadily(clock, client, seconds=1, name=f"later{len(promised)}-")
    # The queue goes on learning its traffic meanwhile.
    assert told.offer.taken_in / 2 < len(promised) < 2 * told.offer.taken_in
    assert min(promised[-2:]) < told.offer.taken_in / 2


def test_explain_foresees_the_wait_in_a_queue_that_has_seen_no_traffic(realm, clock):
    client = realm(target_wait={"p90": 20})
    client.submit_many([solo("a", 1_000), solo("b", 2_500)])
    settle(client)
    promised, waited = client.explain("a").offer.taken_in, 0
    while client.get_ticket("a").status == "waiting":
        clock.advance(1)
        settle(client)
        waited += 1
    assert waited == pytest.approx(promised, abs=2)


def test_all_workers_go_by_one_scale_which_moves_once_however_many_work(realm, redis, clock):
    client = realm(**DEAR_PING)
    workers = client, Client(redis, clock=clock), Client(redis, clock=clock)
    far_apart(clock, *workers, seconds=45)
    adjusted = events(client, "queue.adjusted")
    assert 2 <= len(adjusted) <= 4
    assert scales(client)[-1] > 1.2
    assert [event.data["previous_scale"] for event in adjusted] == [1, *scales(client)[:-1]]
    assert {worker.status().queues[0].window_scale for worker in workers} == {scales(client)[-1]}


def test_an_adjustment_is_no_configuration_and_lasts_while_there_is_a_target(realm, clock):
    client = realm(target_wait=TARGET)
    applied = client.get_config()
    steadily(clock, client, seconds=60, scatter=3_000)

    def after(**queue):
        client.apply({"queues": {"q": queue}})
        return client.status().queues[0].window_scale

    assert (scale := scales(client)[-1]) != 1
    assert client.get_config() == applied
    assert client.apply(applied) == []
    assert len(client.config_history()) == 1
    assert after(target_wait=TARGET, match_ttl=60) == scale
    assert after(target_wait=TARGET | {"min_scale": 1, "max_scale": 1}) == 1
    assert after() is None


def test_tickets_that_nothing_suits_do_not_loosen_the_queue(realm, clock):
    client = realm(window=100, target_wait=TARGET)
    for second in range(40):
        client.submit(solo(f"s{second}", 1_000 * second))
        clock.advance(1)
        settle(client)
    assert scales(client) == []
    assert client.explain("s0").held_by == "window"


def test_max_scale_makes_the_window_that_explain_shows(realm, clock):
    client = realm(window={0: 50, 3: 100}, target_wait=TARGET | {"max_scale": 2})
    client.submit(solo("a"))
    assert client.explain("a").limits["window"] == 100


@pytest.mark.parametrize(
    ("queue", "said"),
    [
        ({"target_wait": {"p90": 600}}, "never reached"),
        ({"target_wait": TARGET | {"min_scale": 2}}, "min_scale"),
        ({"target_wait": {}}, "p90"),
        ({"team_split": "fair", "fair_weights": {"ping": 1}}, "without target_wait"),
        ({"target_wait": TARGET, "team_split": "closest", "fair_weights": {"like": 1}}, "without team_split"),
    ],
)
def test_a_target_that_cannot_work_is_refused(realm, queue, said):
    with pytest.raises(Invalid, match=said):
        realm().apply({"queues": {"q": queue}})


def test_a_scaled_window_is_still_a_valid_one():
    window = {0: 0, 1: 9.9, 2: 10, 3: 10**12, 4: "inf"}
    queue = Config(queues={"q": {"window": window, "target_wait": {"p90": 9, "max_scale": 1.01}}}).queues["q"]
    assert queue.in_force().window.dump() == {"0": 0, "1": 10, "2": 10, "3": 10**12, "4": "inf"}
