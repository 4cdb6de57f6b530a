"""How fast one worker archives into PostgreSQL, and whether a large history makes a player's page dearer.

HISTORY_MATCHES=1000000 gives the full figure, which takes some minutes and 6 GB of disk.
"""

import os
import random
import subprocess
import sys
import time
from statistics import median

import psycopg

from benchmarks.harness import Figure, alternate, ratio, timed
from matchmaker import Client
from matchmaker.history.archive import Archive
from matchmaker.history.tables import matches, seats
from tests.history.postgres import Postgres

SMALL, LARGE = 10_000, int(os.environ.get("HISTORY_MATCHES", 100_000))
_PLAYERS = 2_500
_CONFIG = {"queues": {"5v5": {"team_size": 5, "rating": "ranked"}}, "ratings": {"ranked": {}}}
_rng = random.Random(1)


def _play(client: Client) -> None:
    """SMALL rated matches, which give each player 40."""
    client.apply(_CONFIG)
    names = [f"player-{number:06}" for number in range(_PLAYERS)]
    for _ in range(SMALL * 10 // _PLAYERS):
        _rng.shuffle(names)
        players = [{"id": name, "rating": 1500} for name in names]
        # Whole parties, which cost the planner least.
        tickets = [{"queue": "5v5", "players": players[at : at + 5]} for at in range(0, _PLAYERS, 5)]
        states = client.submit_many(tickets)
        while client.tick():
            pass
        ids = {client.get_ticket(state.id).match_id for state in states}
        client.report_many([{"match_id": match_id, "ranks": [1, 2]} for match_id in ids])


def _archive(client: Client, url: str, history: str) -> float:
    """Matches a second, from the worker's first batch to its last."""
    command = [sys.executable, "-m", "matchmaker", "worker", "--log-level", "error"]
    with subprocess.Popen([*command, "--redis", url, "--history", history]) as worker:
        try:
            seen: list[tuple[float, int]] = []
            while not seen or seen[-1][1]:
                time.sleep(0.05)
                assert worker.poll() is None
                backlog = client.status().history
                if seen or (backlog and 0 < backlog.unarchived < SMALL and _count(history)):
                    seen.append((time.perf_counter(), backlog.unarchived))
        finally:
            worker.terminate()
    assert _count(history) == SMALL
    return seen[0][1] / (seen[-1][0] - seen[0][0])


def _count(history: str) -> int:
    with psycopg.connect(history) as connection:
        made = connection.execute("SELECT to_regclass('matches')").fetchone()[0]
        return connection.execute("SELECT count(*) FROM matches").fetchone()[0] if made else 0


def _multiply(small: str, large: str) -> None:
    """Copies of every match, each for other players, and mixed so that a player's rows lie far apart."""
    copies = LARGE // SMALL
    changed = {
        "number": f"number * {copies} + n",
        "match_number": f"match_number * {copies} + n",
        "id": "id || '/' || n",
        "player_id": "player_id || '/' || n",
    }
    with psycopg.connect(small) as source, psycopg.connect(large, autocommit=True) as target:
        for table in (matches, seats):
            columns = ", ".join(changed.get(name, name) for name in table.c.keys())  # noqa: SIM118
            query = f"SELECT {columns} FROM {table.name}, generate_series(0, {copies - 1}) n ORDER BY 1"
            with (
                source.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT BINARY)") as reading,
                target.cursor().copy(f"COPY {table.name} FROM STDIN (FORMAT BINARY)") as writing,
            ):
                for block in reading:
                    writing.write(block)
        target.execute(
            "INSERT INTO realms VALUES (%s, %s)", source.execute("SELECT * FROM realms").fetchone()
        )
        target.execute("ANALYZE")


def _page(client: Client, copies: int = 0) -> float:
    names = [
        f"player-{_rng.randrange(_PLAYERS):06}" + (f"/{_rng.randrange(copies)}" if copies else "")
        for _ in range(50)
    ]
    sizes: set[int] = set()
    seconds = timed(lambda: sizes.update(len(client.match_history(name)) for name in names), len(names))
    assert sizes == {20}
    return seconds


def run(url: str) -> list[Figure]:
    with Postgres(durable=True) as postgres:
        small, large, client = postgres.new_database(), postgres.new_database(), Client(url, history="")
        _play(client)
        rate = _archive(client, url, small)
        with Client(url, history=small) as of_small, Client(url, history=large) as of_large:
            # The first write gives it its tables.
            Archive(large, "other").identify()
            _multiply(small, large)
            at_large, at_small = alternate(lambda: _page(of_large, LARGE // SMALL), lambda: _page(of_small))
        with psycopg.connect(small) as connection:
            sizes = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
            size = float(connection.execute(sizes).fetchone()[0])
    return [
        Figure("5v5 matches that one worker archives into PostgreSQL", rate, "/s", at_least=1_000),
        Figure("PostgreSQL's disk for a 5v5 match, with indexes", size / SMALL / 1000, "KB"),
        Figure(f"a page of 20 matches among {SMALL:,}", 1000 * median(at_small), "ms"),
        Figure(f"a page among {LARGE:,} matches ÷ among {SMALL:,}", ratio(at_large, at_small), at_most=2),
    ]
