"""The whole life again, with a worker that archives into PostgreSQL."""

from benchmarks import game, life
from benchmarks.harness import Figure, Rounds
from tests.history.postgres import Postgres

_PLAYERS = 5_000


def run(url: str) -> list[Figure]:
    figures = []
    with Postgres(durable=True) as postgres:
        for queue, seats in game.SEATS.items():
            taken = Rounds.of(life.rounds(url, queue, _PLAYERS, False, queue, postgres.new_database()), 3)
            lag = taken.median("unarchived") * seats * taken.median("played")
            figures += [
                Figure(f"{queue}: Redis CPU a player", taken.median("redis_us"), "µs"),
                Figure(f"{queue}: commands a player", taken.median("commands")),
                Figure(f"{queue}: players through one worker", 1 / taken.median("played"), "/s"),
                Figure(
                    f"{queue}: play that the history lacks when the last result comes", lag, "s", at_most=1
                ),
            ]
    return figures
