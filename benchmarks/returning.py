"""Submits of players who have played before, which a rated queue checks for a live match."""

from statistics import median

from benchmarks.harness import Figure, alternate, timed
from matchmaker import Client, Player, Ticket

_PLAYERS = 400


def _round(client: Client, queue: str) -> float:
    tickets = [Ticket(queue=queue, players=[Player(id=f"{queue}{n}")]) for n in range(_PLAYERS)]
    states = []
    seconds = timed(lambda: states.extend(map(client.submit, tickets)), _PLAYERS)
    client.report_many([(state.match_id, [1, 2]) for state in states if state.match_id])
    return seconds


def run(url: str) -> list[Figure]:
    with Client(url, "returning") as client:
        client.apply({"ratings": {"board": {}}, "queues": {"duel": {"rating": "board"}}})
        (taken,) = alternate(lambda: _round(client, "duel"), rounds=15)
    return [Figure("submits of returning players to a rated duel, from one client", 1 / median(taken), "/s")]
