"""Histograms of the `Quality` of team matches, counted as the planner commits them."""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache

from matchmaker.matching.pool.entries import Plan
from matchmaker.models.realm import Histogram

# By figure, its buckets' bounds. Counters are whole numbers, so imbalance is stored in these parts of one.
_BOUNDS = {
    "spread": (25, 50, 100, 200, 400, 800, 1600),
    "imbalance": (100, 250, 500, 1000, 2000),
    "party_gap": (0, 1, 2, 3),
    "off_role": (0, 1, 2, 4),
}
IMBALANCE_PARTS = 10_000
# The counters that add up to the number of matches tallied.
MATCHES_TALLIED = [f"quality party_gap {bucket}" for bucket in range(len(_BOUNDS["party_gap"]) + 1)]


def tally(queue: str, plan: Plan) -> dict[str, int]:
    """What one match adds to the realm's counters."""
    ratings, largest, chances, off_role = [], [], [], 0
    for team in plan.teams:
        party = 1
        for ticket, member, role in team.seats:
            ratings.append(member.rating - member.bonus)
            if len(ticket.members) > party:
                party = len(ticket.members)
            if role and member.is_off_role(role):
                off_role += 1
        largest.append(party)
        chances.append(team.win_probability)
    # For so few, one sort is quicker than `max` and `min`.
    ratings.sort()
    largest.sort()
    chances.sort()
    imbalance = round((chances[-1] - chances[0]) / 2 * IMBALANCE_PARTS)
    figures = (ratings[-1] - ratings[0], imbalance, largest[-1] - largest[0], off_role)
    counts = {}
    for (bounds, buckets, total), value in zip(_counters(queue), figures):
        counts[buckets[bisect_left(bounds, value)]] = 1
        if value:
            counts[total] = value
    return counts


@lru_cache(maxsize=256)
def _counters(queue: str) -> list[tuple[tuple[int, ...], list[str], str]]:
    """By figure: its bounds, and the names of its buckets' counters and of its sum's."""
    return [
        (
            bounds,
            [f"{queue} quality {name} {bucket}" for bucket in range(len(bounds) + 1)],
            f"{queue} quality {name} sum",
        )
        for name, bounds in _BOUNDS.items()
    ]


def histograms(count: Callable[[str], int]) -> dict[str, Histogram]:
    """`count` reads one of a queue's counters."""
    found = {}
    for name, bounds in _BOUNDS.items():
        unit = IMBALANCE_PARTS if name == "imbalance" else 1
        found[name] = Histogram(
            bounds=[bound / unit for bound in bounds],
            counts=[count(f"quality {name} {bucket}") for bucket in range(len(bounds) + 1)],
            sum=count(f"quality {name} sum") / unit,
        )
    return found
