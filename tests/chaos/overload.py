"""Faults of load: more matches than the game server can start, and a fleet that starts none."""

import time

from matchmaker import Player, Ticket
from tests.chaos.history import Call
from tests.chaos.traffic import GROUP, configuration

_SURGE_TICKETS, _OUTAGE_TICKETS = 2_000, 200
_OUTAGE_SECONDS = 6
# Probes a quarter of a second apart would be this many. Without back-pressure there are hundreds.
_MOST_PROBES = 4 * _OUTAGE_SECONDS


def _crowd(stage, count):
    """Duel tickets that never expire. Returns how many matches their queue has made once all are placed."""
    goal, batch = _rush(stage).human_matches + count // 2, len(stage.history.calls)
    names = [f"rush{batch}-{n}" for n in range(count)]
    tickets = [Ticket(id=name, queue="rush", players=[Player(id=name, rating=1500)]) for name in names]
    states = stage.client.submit_many(tickets)
    stage.history.calls += [Call("submit", (ticket,), state) for ticket, state in zip(tickets, states)]
    return goal


def _rush(stage):
    return next(queue for queue in stage.client.status().queues if queue.name == "rush")


def _fleet_is_short(stage):
    return "rush" in [shortage.queue for shortage in stage.client.status().waiting_for_game_servers]


def _all_placed(stage, goal):
    """Returns when that was. Then the consumers catch up, so that the next fault finds the usual traffic."""
    stage.progresses(lambda: _rush(stage).human_matches == goal, "the crowd to be placed", 90)
    placed_at = time.time()

    def caught_up():
        return all((group.lag or 0) < 100 for group in stage.client.status().consumers if group.name == GROUP)

    stage.until(caught_up, "the consumers", 90)
    return placed_at


def surge(stage):
    settings, failed = configuration(stage.mode), _rush(stage).placement_failures
    stage.client.apply(settings | {"delivery": settings["delivery"] | {"place_within": 2}})
    stage.set_mood("crowded")
    since = time.time()
    seconds = _all_placed(stage, _crowd(stage, _SURGE_TICKETS)) - since
    stage.set_mood("well")
    stage.client.apply(settings)
    failed = _rush(stage).placement_failures - failed
    assert failed, "the surge was within the game server's capacity"
    return (
        f"{_SURGE_TICKETS:,} tickets at once were placed in {seconds:.0f} s; {failed} matches were made again"
    )


def fleet_outage(stage):
    stage.set_mood("fails")
    goal = _crowd(stage, _OUTAGE_TICKETS)
    # Just after a surge the crowd also waits before its first matches, which are not probes.
    stage.until(lambda: _fleet_is_short(stage), "the fleet's failures to be noticed")
    stage.until(lambda: _rush(stage).waiting >= _OUTAGE_TICKETS - 10, "the crowd to wait as tickets")
    failed = _rush(stage).placement_failures
    # The length of the fault, not a wait for anything.
    time.sleep(_OUTAGE_SECONDS)
    probes = _rush(stage).placement_failures - failed
    assert probes <= _MOST_PROBES, f"{probes} matches were made for a fleet that refuses everything"
    assert _fleet_is_short(stage)
    stage.set_mood("well")
    since = time.time()
    seconds = _all_placed(stage, goal) - since
    return (
        f"{_OUTAGE_TICKETS} tickets waited through {probes} probes, and were placed {seconds:.0f} s after it"
    )
