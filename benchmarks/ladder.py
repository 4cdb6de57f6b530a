"""How a ladder's costs grow with its arenas: linearly for a round, and hardly at all for a player."""

from collections.abc import Callable
from functools import partial
from statistics import median

import redis

from benchmarks.harness import Figure, alternate, ratio, timed
from matchmaker import Client

SIZES = (10, 100, 250, 500, 1_000)
_PLAYERS_TIMED = 10


def full_ladder(url: str, arenas: int) -> Client:
    client = Client(url, f"arenas-{arenas}")
    rooms = [
        {"name": f"room-{n}", "ct": [[2_000 * n, 0, 0], [2_000 * n, 64, 0]], "t": [[2_000 * n, 900, 0]]}
        for n in range(arenas)
    ]
    client.apply({"ratings": {"b": {}}, "ladders": {"aim": {"arenas": rooms, "rating": "b"}}})
    ladder = client.ladder("aim")
    for n in range(2 * arenas):
        ladder.join(f"player-{n}")
    ladder.advance()
    return client


def in_scripts(connection: redis.Redis, work: Callable[[], object]) -> float:
    """Seconds that Redis spends on the work's scripts."""
    before = connection.info("commandstats")["cmdstat_evalsha"]["usec"]
    work()
    return (connection.info("commandstats")["cmdstat_evalsha"]["usec"] - before) / 1e6


def turn(client: Client) -> float:
    """Seconds for one player to win a rated duel, heartbeat, leave and join again."""
    ladder = client.ladder("aim")
    state = ladder.advance()

    def work() -> None:
        for arena in state.arenas[:_PLAYERS_TIMED]:
            player_id = arena.player_ids[0]
            ladder.report(state.round, player_id)
            ladder.heartbeat(player_id)
            ladder.leave(player_id)
            ladder.join(player_id)

    return timed(work, _PLAYERS_TIMED)


def run(url: str) -> list[Figure]:
    clients = {arenas: full_ladder(url, arenas) for arenas in SIZES}
    now = [0.0]

    def overdue_round(arenas: int) -> Callable[[], object]:
        """A worker's tick, on a clock by which the round has just run out."""
        now[0] = clients[arenas].ladder("aim").state().ends_at or 0
        return workers[arenas].tick

    workers = {arenas: Client(url, clients[arenas].realm, lambda: now[0]) for arenas in SIZES}
    with redis.Redis.from_url(url) as connection:
        ticks = dict(
            zip(SIZES, alternate(*[partial(lambda n: timed(overdue_round(n), n), n) for n in SIZES]))
        )
        (scripts,) = alternate(lambda: in_scripts(connection, overdue_round(SIZES[-1])))
    small, large = alternate(partial(turn, clients[SIZES[0]]), partial(turn, clients[SIZES[-1]]))
    for client in (*clients.values(), *workers.values()):
        client.close()
    return [
        *[Figure(f"a round of {n:,} arenas, per arena", median(ticks[n]) * 1e6, "us") for n in SIZES],
        Figure("a round, per arena: 1,000 arenas / 100", ratio(ticks[1_000], ticks[100]), "x", at_most=1.5),
        Figure("a round of 1,000 arenas, time in Redis", median(scripts) * 1e3, "ms", at_most=25),
        Figure("report, heartbeat, leave and join: 1,000 arenas / 10", ratio(large, small), "x", at_most=1.5),
    ]
