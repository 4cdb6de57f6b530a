import pytest

from matchmaker import PENDING, FleetBusy, Unavailable
from matchmaker.store.realm import Realm
from matchmaker_workers import calls
from matchmaker_workers.calls import Calls
from matchmaker_workers.dispatcher import LEASE_SECONDS, Dispatcher
from tests.builders import events, match_of, settle, solo, statuses
from tests.workers.doubles import Fleet, eventually


class Desk:
    """A dispatcher that is stepped by hand."""

    def __init__(self, client, fleet, width=4):
        self.calls = Calls(fleet, width)
        self.dispatcher = Dispatcher(client, self.calls, "test", "redis+Cluster://127.0.0.1:1")

    def work(self):
        while self.dispatcher.step():
            eventually(lambda: not self.calls.in_time)


@pytest.fixture
def placing(realm):
    def make(top=None, **delivery):
        client = realm({"delivery": {"mode": "direct", **delivery}, **(top or {})})
        client.submit_many([solo("a"), solo("b")])
        return client

    return make


def test_the_game_servers_answer_becomes_the_assignment(placing):
    client = placing()
    Desk(client, Fleet({"address": "here"})).work()
    assert client.get_ticket("a").assignment == {"address": "here"}


@pytest.mark.parametrize("answer", [OSError("full"), SystemExit(), "not an object", {"n": float("nan")}])
def test_a_failed_attempt_is_tried_again(placing, clock, answer):
    client, fleet = placing(), Fleet(answer)
    desk = Desk(client, fleet)
    desk.work()
    assert statuses(client, "a") == ["placing"]
    clock.advance(1)
    desk.work()
    assert statuses(client, "a") == ["matched"]
    assert fleet.started == [match_of(client, "a").id] * 2


def test_after_the_last_refusal_the_tickets_wait_at_their_age_and_the_match_is_aborted(placing, clock):
    client, fleet = placing(attempts=2), Fleet(*[OSError("https://me:hunter2@fleet is full")] * 2)
    desk = Desk(client, fleet)
    for _ in range(2):
        clock.advance(3)
        desk.work()
    assert [(t.status, t.waited) for t in map(client.get_ticket, "ab")] == [("waiting", 6)] * 2
    assert fleet.aborted == fleet.started[:1]
    assert client.get_match(fleet.aborted[0]).reason == "OSError: https://***@fleet is full"


def test_a_pending_match_waits_for_assign(placing):
    client, fleet = placing(), Fleet(PENDING)
    Desk(client, fleet).work()
    assert statuses(client, "a") == ["placing"]
    client.assign(fleet.started[0], {"address": "later"})
    assert client.get_ticket("b").assignment == {"address": "later"}


def test_the_lease_of_a_dead_worker_lapses(placing, clock):
    client = placing()
    client.internal.lease_placements(10, LEASE_SECONDS)
    desk = Desk(client, Fleet())
    desk.work()
    assert statuses(client, "a") == ["placing"]
    clock.advance(LEASE_SECONDS)
    desk.work()
    assert statuses(client, "a") == ["matched"]


def test_a_worker_that_resumes_after_another_did_its_work_changes_nothing(placing, clock):
    client, stalled = placing(), Fleet({"address": "first"}, hangs_for="a")
    first = Desk(client, stalled)
    first.dispatcher.step()
    clock.advance(11)
    Desk(client, Fleet({"address": "second"})).work()
    stalled.released.set()
    eventually(lambda: first.calls.answers)
    first.work()
    assert [event.data["assignment"] for event in events(client, "match.ready")] == [{"address": "second"}]
    assert client.get_ticket("a").assignment == {"address": "second"}
    assert stalled.aborted == []


@pytest.mark.parametrize("retention", [3600, 0])
def test_a_success_after_the_match_failed_is_aborted_even_if_the_match_is_gone(placing, clock, retention):
    client, fleet = placing({"retention": retention}, attempts=1), Fleet(hangs_for="a")
    desk = Desk(client, fleet)
    desk.dispatcher.step()
    client.pause("q")
    clock.advance(11)
    settle(client)
    Desk(client, Fleet()).work()
    clock.advance(1)
    settle(client)
    fleet.released.set()
    eventually(lambda: desk.calls.answers)
    desk.work()
    assert fleet.aborted == fleet.started != []


def test_no_attempt_begins_without_a_free_thread(placing):
    client, fleet = placing(), Fleet(hangs_for="a")
    desk = Desk(client, fleet, width=1)
    desk.dispatcher.step()
    client.submit_many([solo("c"), solo("d")])
    assert not desk.dispatcher.step()
    Desk(client, other := Fleet()).work()
    assert other.started == [match_of(client, "c").id]
    fleet.released.set()


@pytest.mark.parametrize(("most_hung", "status"), [(10, "matched"), (0, "placing")])
def test_a_hung_call_gives_up_its_place_until_too_many_hang(placing, monkeypatch, most_hung, status):
    monkeypatch.setattr(calls, "MOST_HUNG_CALLS", most_hung)
    client, fleet = placing(attempt_timeout=0.05), Fleet(hangs_for="a")
    desk = Desk(client, fleet, width=1)
    desk.work()
    client.submit_many([solo("c"), solo("d")])
    desk.work()
    eventually(lambda: desk.work() or statuses(client, "a", "c") == ["placing", status])
    assert desk.calls.exhausted == (most_hung == 0)
    fleet.released.set()


def test_calls_that_hang_count_against_their_region_long_before_its_matches_fail(placing, clock):
    client, fleet = placing(attempt_timeout=0.05, attempts=50), Fleet(hangs_for="everyone")
    client.submit_many([solo(f"p{n}", 100, region="eu") for n in range(16)])
    desk = Desk(client, fleet, width=9)
    desk.work()
    clock.advance(1)
    (shortage,) = client.status().waiting_for_game_servers
    assert (shortage.region, client.status().queues[0].placement_failures) == ("eu", 0)
    fleet.released.set()


def test_answers_are_recorded_and_the_next_matches_begun_in_two_round_trips(placing, monkeypatch):
    client, scripts, run = placing(), [], Realm.run
    desk = Desk(client, Fleet())
    desk.dispatcher.step()
    eventually(lambda: not desk.calls.in_time)
    client.submit_many([solo(name) for name in "cdef"])
    monkeypatch.setattr(Realm, "run", lambda *args, **more: scripts.append(args[1]) or run(*args, **more))
    desk.dispatcher.step()
    assert scripts == ["lease", "amend"]
    eventually(lambda: len(desk.calls.answers) == 2)
    assert statuses(client, "a", "c") == ["matched", "placing"]


def test_an_answer_is_kept_while_redis_is_away(placing, monkeypatch):
    client, fleet = placing(), Fleet()
    desk = Desk(client, fleet)

    desk.dispatcher.step()
    eventually(lambda: desk.calls.answers)

    def refuse(*arguments):
        raise Unavailable("away")

    with monkeypatch.context() as outage:
        for operation in ("end_attempts", "take_turn"):
            outage.setattr(client.internal, operation, refuse)
        with pytest.raises(Unavailable):
            desk.work()
    desk.work()
    assert (statuses(client, "a"), len(fleet.started)) == (["matched"], 1)


def test_a_match_that_no_server_was_asked_for_is_owed_no_abort(placing, clock):
    client, fleet = placing(), Fleet()
    client.pause("q")
    clock.advance(60)
    settle(client)
    Desk(client, fleet).work()
    assert (statuses(client, "a"), fleet.aborted, client.status().placing) == (["waiting"], [], 0)


def test_aborts_neither_starve_starts_nor_wait_for_all_of_them(placing):
    client, fleet = placing(), Fleet()
    client.submit_many([solo(f"doomed{n}") for n in range(18)])
    for attempt in client.internal.begin_attempts(client.internal.lease_placements(10, 1)):
        client.void(attempt.match.id)
    client.submit_many([solo(f"new{n}", 100) for n in range(40)])
    order = []
    fleet.start_match, fleet.abort_match = lambda m: order.append("s"), lambda m: order.append("a")
    Desk(client, fleet, width=1).work()
    assert "".join(order) == ("s" * 8 + "a") * 2 + "s" * 4 + "a" * 8


def test_a_game_server_can_ask_to_be_left_alone(placing, clock):
    client, fleet = placing(), Fleet(FleetBusy(retry_after=20))
    desk = Desk(client, fleet)
    for seconds, calls_made in [(0, 1), (19, 1), (2, 2)]:
        clock.advance(seconds)
        desk.work()
        assert len(fleet.started) == calls_made


ENDINGS = {
    "void": lambda client, clock, match_id: client.void(match_id),
    "match_ttl": lambda client, clock, match_id: (clock.advance(7200), settle(client)),
    "abandoned": lambda client, clock, match_id: [client.leave(match_id, name) for name in "ab"],
    "forfeit": lambda client, clock, match_id: (client.begin_play(match_id), client.leave(match_id, "a")),
    "report": lambda client, clock, match_id: client.report(match_id, [1, 2]),
}


@pytest.mark.parametrize("asked", [True, False])
@pytest.mark.parametrize("ending", ENDINGS)
def test_on_request_the_game_server_is_told_of_an_end_without_its_report(placing, clock, ending, asked):
    client, fleet = placing(abort_unreported=asked), Fleet()
    desk = Desk(client, fleet)
    desk.work()
    ENDINGS[ending](client, clock, fleet.started[0])
    desk.work()
    assert client.get_match(fleet.started[0]).final
    assert fleet.aborted == (fleet.started if asked and ending != "report" else [])


@pytest.mark.parametrize("answer", [None, {}])
def test_an_empty_answer_for_a_backfill_gives_the_parents_assignment(realm, answer):
    client = realm({"delivery": {"mode": "direct"}}, team_size=2, backfill=True, min_players=3)
    desk = Desk(client, Fleet({"address": "here"}, answer))
    for names in ("abc", "d"):
        client.submit_many(map(solo, names))
        settle(client)
        desk.work()
    assert client.get_ticket("d").assignment == {"address": "here"}
    assert client.assign(client.get_ticket("d").match_id, {}).status == "ready"


def test_where_rq_cannot_run_the_worker_says_so_and_delivers_directly(placing, caplog):
    client = placing(mode="rq")
    Desk(client, Fleet()).work()
    assert statuses(client, "a") == ["matched"]
    assert caplog.text.count("RQ cannot run on Redis Cluster") == 1
