"""From submit to assignment, with 1, 2 and 4 worker processes that deliver directly.

The load generator, Redis and the workers share this machine, and so its clock.
"""

import itertools
import random
import time
from collections import defaultdict
from statistics import quantiles

from benchmarks.harness import Figure
from matchmaker import Client, Player, Ticket
from matchmaker.cli.devstack.stack import STAND_IN, local_stack

WORKERS = (1, 2, 4)
# With no window, so that the figures are the system's delay and not the wait for a close opponent.
QUEUES = {"duel": {}, "5v5": {"team_size": 5}}
# Every turn, whole matches' worth of players arrive in each queue.
TURN_SECONDS = 0.02
PLAYERS_PER_TURN = 10
STEADY_RATE = round(len(QUEUES) * PLAYERS_PER_TURN / TURN_SECONDS)
STEADY_SECONDS = 4
FLAT_OUT_SECONDS = 4
BATCH = 200
# Matches that may wait for a worker before the generator holds back.
MOST_BACKLOG = 400
DRAIN_SECONDS = 30

_names = itertools.count()
_rng = random.Random(1)


def run(url: str) -> list[Figure]:
    figures, rates, running = [], [], 0
    with local_stack(url=url) as stack:
        client = stack.client
        client.apply({"queues": QUEUES, "delivery": {"mode": "direct"}})
        for count in WORKERS:
            stack.start_workers(count - running, "--game-server", STAND_IN)
            running, fleet = count, f"{count} worker{'s' * (count > 1)}"
            before = client.status()
            for queue, delays in _steady(client).items():
                cuts = quantiles(delays, n=100)
                name = f"submit to assignment at {STEADY_RATE:,} tickets/s, {queue}, {fleet}"
                figures += [Figure(f"{name}: p{p}", 1000 * cuts[p - 1], "ms") for p in (50, 99)]
            after = client.status()
            made, lost = after.commits - before.commits, after.commit_conflicts - before.commit_conflicts
            figures.append(Figure(f"commits lost to conflicts, {fleet}", 100 * lost / (made + lost), "%"))
            rates.append(_flat_out(client))
            figures.append(Figure(f"highest sustained rate, duel tickets assigned, {fleet}", rates[-1], "/s"))
    return [*figures, Figure(f"that rate with {WORKERS[-1]} workers ÷ with 1", rates[-1] / rates[0])]


def _tickets(queue: str, count: int) -> list[Ticket]:
    players = [Player(id=f"p{next(_names)}", rating=round(_rng.gauss(1500, 350))) for _ in range(count)]
    return [Ticket(queue=queue, players=[player]) for player in players]


def _steady(client: Client) -> dict[str, list[float]]:
    """Each ticket's delay, from when it was due to be sent, so that a generator that lags hides nothing."""
    _, after = client.internal.event_range()
    due_at, start = {}, time.time()
    for turn in range(round(STEADY_SECONDS / TURN_SECONDS)):
        tickets = [ticket for queue in QUEUES for ticket in _tickets(queue, PLAYERS_PER_TURN)]
        due = start + (turn + 1) * TURN_SECONDS
        time.sleep(max(due - time.time(), 0))
        due_at |= {state.id: due for state in client.submit_many(tickets)}
    _drain(client)
    delays = defaultdict(list)
    while page := client.read_events(after):
        after = page[-1].id
        for event in (event for event in page if event.type == "match.ready"):
            delays[event.data["queue"]] += [event.at - due_at.pop(one) for one in event.data["ticket_ids"]]
    if due_at:
        raise RuntimeError(f"{len(due_at)} tickets were never assigned")
    return {queue: delays[queue] for queue in QUEUES}


def _flat_out(client: Client) -> float:
    """Tickets a second, sent as fast as the workers keep up, until the last has its assignment."""
    sent, start = 0, time.perf_counter()
    while time.perf_counter() - start < FLAT_OUT_SECONDS:
        if client.status().placing > MOST_BACKLOG:
            time.sleep(TURN_SECONDS)
        else:
            sent += len([state.id for state in client.submit_many(_tickets("duel", BATCH))])
    _drain(client)
    return sent / (time.perf_counter() - start)


def _drain(client: Client) -> None:
    give_up = time.monotonic() + DRAIN_SECONDS
    while any(queue.waiting or queue.held for queue in client.status().queues):
        if time.monotonic() > give_up:
            raise RuntimeError(f"the workers had not caught up after {DRAIN_SECONDS} s")
        time.sleep(TURN_SECONDS)
