"""5v5 from a backlog, Redis included, against bare ZADDs from the same client."""

from functools import partial
from statistics import mean, median
from typing import Any

import redis

from benchmarks import pools
from benchmarks.draining import Backlog, Drained
from benchmarks.harness import Figure, alternate, bare_zadd, ratio

WAITING = 10_000
LARGE = 100_000
_ROUNDS = 11
_LARGE_ROUNDS = 2
_MIXED = {
    "mixed, roles dealt at random": pools.mixed,
    "mixed, supply level at every rating": pools.level,
    "mixed, 30% with a second role": pools.flexible,
}


def run(url: str) -> list[Figure]:
    connection = redis.Redis.from_url(url)
    solos = Backlog(connection, "solos", *pools.solos(WAITING))
    figures = [
        *_speed("solos", solos, at_least=3),
        *_quality("solos", solos, least_matched=99.5, most_spread=3),
    ]
    for name, pool in _MIXED.items():
        backlog = Backlog(connection, pool.__name__, *pool(WAITING))
        figures += _speed(name, backlog, at_least=1.5)
        figures += _quality(name, backlog, least_matched=99, most_spread=13)
    return [*figures, *_growth(solos, Backlog(connection, "large", *pools.solos(LARGE)))]


def _speed(name: str, backlog: Backlog, at_least: float) -> list[Figure]:
    rounds: list[Drained] = []
    zadd, ticket = alternate(
        partial(bare_zadd, backlog.connection), partial(_per_ticket, backlog, rounds), rounds=_ROUNDS
    )
    return [
        Figure(f"{name}: tickets per bare ZADD round trip", ratio(zadd, ticket), at_least=at_least),
        Figure(f"{name}: tickets", 1 / median(ticket), "/s"),
        Figure(f"{name}: longest tick", _longest_tick_ms(rounds), "ms"),
    ]


def _quality(name: str, backlog: Backlog, least_matched: float, most_spread: float) -> list[Figure]:
    matches = backlog.matches()
    matched = len({ticket_id for match in matches for ticket_id in match["ticket_ids"]})
    return [
        Figure(f"{name}: matched", 100 * matched / backlog.count, "%", at_least=least_matched),
        Figure(f"{name}: mean spread", mean(map(_spread, matches)), at_most=most_spread),
    ]


def _growth(small: Backlog, large: Backlog) -> list[Figure]:
    rounds: list[Drained] = []
    at_small, at_large = alternate(
        lambda: mean(_per_ticket(small, []) for _ in range(_LARGE_ROUNDS)),
        partial(_per_ticket, large, rounds),
        rounds=_LARGE_ROUNDS,
    )
    return [
        Figure(f"cost per ticket at {LARGE:,} ÷ at {WAITING:,}", ratio(at_large, at_small), at_most=1.6),
        Figure(f"longest tick at {LARGE:,}", _longest_tick_ms(rounds), "ms"),
    ]


def _per_ticket(backlog: Backlog, rounds: list[Drained]) -> float:
    rounds.append(backlog.drain())
    return rounds[-1].seconds / backlog.count


def _longest_tick_ms(rounds: list[Drained]) -> float:
    return 1000 * max(each.longest_tick for each in rounds)


def _spread(match: dict[str, Any]) -> int:
    """Highest minus lowest ticket rating. A party's is its mean, rounded half up."""
    parties: dict[str, list[int]] = {}
    for team in match["teams"]:
        for seat in team["players"]:
            parties.setdefault(seat["ticket_id"], []).append(seat["rating"])
    ratings = [(2 * sum(party) + len(party)) // (2 * len(party)) for party in parties.values()]
    return max(ratings) - min(ratings)
