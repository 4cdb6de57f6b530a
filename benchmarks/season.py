"""A new season for a million players, while duels are played."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness import Figure
from matchmaker import Client, Player, Ticket

PLAYERS = 1_000_000
_PER_IMPORT = 10_000
_PAUSE_SECONDS = 0.01


def _start(url: str) -> float:
    with Client(url) as client:
        began = time.perf_counter()
        season = client.start_season("old", "new")
        assert season.players == PLAYERS
        return time.perf_counter() - began


def run(url: str) -> list[Figure]:
    client, rng, duels = Client(url), random.Random(1), 0
    client.apply({"queues": {"duel": {"rating": "old"}}, "ratings": {"old": {}, "new": {}}})
    for start in range(0, PLAYERS, _PER_IMPORT):
        names = range(start, start + _PER_IMPORT)
        client.import_ratings("old", [{"player_id": f"p{n}", "rating": rng.gauss(1500, 350)} for n in names])
    with ThreadPoolExecutor(1) as pool:
        season = pool.submit(_start, url)
        while not season.done():
            pair = [Ticket(queue="duel", players=[Player(id=f"p{n}")]) for n in rng.sample(range(PLAYERS), 2)]
            client.report(client.submit_many(pair)[1].match_id or "", [1, 2])
            duels += 1
            time.sleep(_PAUSE_SECONDS)
    assert len(client.leaderboard("new", offset=PLAYERS - 1)) == 1
    return [
        Figure(f"start_season for {PLAYERS:,} players", season.result(), "s", at_most=60),
        Figure("rated duels played meanwhile", duels),
    ]
