"""A short chaos run, and planted faults that each rule must notice."""

import copy
import pickle

import pytest

from matchmaker import Player, Ticket
from matchmaker.errors import AlreadyQueued
from tests.chaos import faults, rules
from tests.chaos.history import Call
from tests.chaos.runs import run

SEED = 1


@pytest.fixture(scope="module")
def verdict(needs_server):
    quick = [faults.kill_worker, faults.game_server_fails, faults.restart_redis, faults.lose_replies]
    return run("server", "rq", [*quick, faults.flush_scripts, faults.fill_memory], SEED)


def test_every_rule_holds_through_faults(verdict):
    assert verdict.problems == {}
    (history,) = verdict.histories
    done = {call.name for call in history.calls if call.acknowledged}
    assert done >= {"submit", "cancel", "accept", "report", "ladder.join", "ladder.report"}
    assert done >= {"create_lobby", "join_lobby", "leave_lobby", "queue_lobby"}
    assert {match.queue for match in history.matches.values() if match.result} >= {"duel", "teams", "asked"}
    # One that was cancelled before it arrived is not listed.
    tickets = [call.args[0] for call in history.acknowledged("submit") if call.args[0].id in history.tickets]
    assert any(history.tickets[ticket.id].queue in ticket.also for ticket in tickets)


def test_a_failover_loses_nothing_that_waited_for_replicas(needs_server):
    verdict = run("sentinel", "direct", [faults.crash_isolated_primary], SEED, replicas=1)
    assert verdict.problems == verdict.losses == {}


def test_a_run_fails_when_the_realm_is_damaged(needs_server):
    assert "no_player_holds_two_tickets" in run("server", "direct", [faults.forget_players], SEED).problems


def first(history, event_type):
    return next(event for event in history.events if event.type == event_type)


def cancel_a_matched_ticket(history):
    event = copy.deepcopy(first(history, "ticket.expired"))
    event.data["id"] = first(history, "match.ready").data["ticket_ids"][0]
    history.events.append(event)


def leave_a_ticket_waiting(history):
    event = first(history, "ticket.expired")
    history.events.remove(event)
    history.tickets[event.data["id"]].status = "waiting"


def queue_a_player_twice(history):
    event = first(history, "ticket.waiting")
    second = event.model_copy(update={"data": event.data | {"id": "second"}})
    history.events.insert(history.events.index(event) + 1, second)


def join_a_lobby_twice(history):
    event = first(history, "lobby.joined")
    history.events.insert(history.events.index(event), event)


def lose_a_lobbys_ticket(history):
    call = history.acknowledged("queue_lobby")[0]
    call.outcome = call.outcome.model_copy(update={"id": "lost"})


def seat_a_ticket_twice(history):
    match = history.matches[first(history, "match.ready").data["id"]]
    history.matches["twin"] = match.model_copy(update={"id": "twin"})


def name_another_queue(history):
    history.tickets[first(history, "match.ready").data["ticket_ids"][0]].queue = "rush"


def lose_an_event(history):
    history.events.remove(first(history, "match.ready"))


def repeat_an_event(history):
    history.events.append(first(history, "match.ready"))


def count_a_game_twice(history):
    next(iter(history.ratings.values())).games += 1


def move_a_rating_twice(history):
    next(iter(history.ratings.values())).rating += 16


def lose_a_ticket(history):
    del history.tickets[first(history, "ticket.waiting").data["id"]]


def overturn_a_result(history):
    history.matches[history.acknowledged("report")[0].args[0]].result.key = "another"


def keep_a_refused_ticket(history):
    ticket = Ticket(queue="duel", players=[Player(id="ann")])
    history.calls.append(Call("submit", (ticket,), AlreadyQueued("no")))
    history.tickets[ticket.id] = next(iter(history.tickets.values()))


def skip_the_consumers(history):
    history.consumed = [event for event in history.consumed if event != first(history, "match.ready")]


def lose_a_match(history):
    del history.matches[first(history, "match.ready").data["id"]]


def start_a_stray_server(history):
    history.server_calls.append({"what": "started", "match": "stray"})


def stand_still(history):
    start, end = history.calm[-1]
    history.calm[-1] = (start, end + 60)


def fail_the_audit(history):
    history.violations.append("ticket t1 has the wrong timer")


PLANTED = {
    cancel_a_matched_ticket: rules.every_ticket_ends_once,
    leave_a_ticket_waiting: rules.every_ticket_ends_once,
    queue_a_player_twice: rules.no_player_holds_two_tickets,
    seat_a_ticket_twice: rules.no_ticket_is_in_two_ready_matches,
    name_another_queue: rules.a_ticket_names_its_match_in_a_queue_that_it_searched,
    join_a_lobby_twice: rules.lobbies_keep_their_members_and_their_tickets,
    lose_a_lobbys_ticket: rules.every_acknowledged_lobby_call_stands,
    lose_an_event: rules.every_ready_match_has_one_event,
    repeat_an_event: rules.every_ready_match_has_one_event,
    count_a_game_twice: rules.every_result_counts_once,
    move_a_rating_twice: rules.every_result_counts_once,
    lose_a_ticket: rules.every_acknowledged_call_stands,
    overturn_a_result: rules.every_acknowledged_call_stands,
    keep_a_refused_ticket: rules.a_refused_ticket_leaves_nothing,
    skip_the_consumers: rules.consumers_get_every_ready_match,
    lose_a_match: rules.consumers_get_only_matches_that_stand,
    start_a_stray_server: rules.no_game_server_is_left_running,
    stand_still: rules.progress_never_stops,
    fail_the_audit: rules.the_realm_passes_check,
}


@pytest.mark.parametrize("plant", PLANTED, ids=lambda plant: plant.__name__)
def test_a_planted_fault_breaks_its_rule(verdict, plant):
    history = pickle.loads(pickle.dumps(verdict.histories[0]))
    assert PLANTED[plant] not in rules.broken(history)
    plant(history)
    assert PLANTED[plant] in rules.broken(history)


def test_every_rule_has_a_planted_fault():
    assert set(PLANTED.values()) == set(rules.RULES)
