"""Whether a build that the fleet refuses costs the players of a good one their games."""

import time

from benchmarks.harness import Figure
from benchmarks.slow_fleet import REFUSED_BUILD, workers
from matchmaker import Client, Player, Ticket

_SECONDS, _DRAIN_SECONDS = 25, 2
# Players a second.
_ARRIVALS = {"good": 20, REFUSED_BUILD: 2}


def run(url: str) -> list[Figure]:
    realm, good = "builds", []
    with Client(url, realm) as client:
        client.apply({"queues": {"q": {"split_by": ["build"]}}, "delivery": {"mode": "direct"}})
        with workers(url, realm, call_seconds=0.01, concurrency=64):
            began = time.monotonic()
            for second in range(_SECONDS):
                for build, count in _ARRIVALS.items():
                    players = [Player(id=f"{build}-{second}-{n}", rating=1500) for n in range(count)]
                    tickets = [
                        Ticket(queue="q", players=[one], attributes={"build": build}) for one in players
                    ]
                    client.submit_many(tickets)
                    good += tickets if build == "good" else []
                time.sleep(max(began + second + 1 - time.monotonic(), 0))
            time.sleep(_DRAIN_SECONDS)
        matched = sum(client.get_ticket(ticket.id).status == "matched" for ticket in good)
    return [Figure("players of the good build who got a game", 100 * matched / len(good), "%", at_least=100)]
