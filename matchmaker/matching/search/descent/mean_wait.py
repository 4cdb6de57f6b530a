"""How far a match in the making is from the mean wait that its case needs."""

from collections.abc import Sequence
from itertools import islice

from matchmaker.matching.pool.bitsets import bitset
from matchmaker.matching.search.cases import Case


def surplus_ms(case: Case, numbers: Sequence[int]) -> int:
    """By how much, in all, these tickets have waited longer than the case's mean."""
    return sum(map(case.index.wait_of, numbers)) - case.waits.mean * len(numbers)


def best_surplus_ms(case: Case, chosen: Sequence[int], candidates: int, needed: int, full: bool) -> float:
    """No surplus can be larger, whoever of the candidates take the `needed` seats."""
    index, total = case.index, float(surplus_ms(case, chosen))
    # The oldest are often of the role that is in surplus, so in a full match each role counts by itself.
    for seats, able in index.role_supply if full else ():
        if (open_seats := min(seats - able.total(bitset(chosen)), needed)) > 0:
            total += _most_added(case, candidates & able.more_than(0), open_seats)
            needed -= open_seats
    return total + _most_added(case, candidates, needed)


def _most_added(case: Case, candidates: int, seats: int) -> float:
    index, total = case.index, 0.0
    if not (seats and candidates):
        return 0
    largest = index.players.largest(candidates)
    oldest = [index.wait_of(n) - case.waits.mean for n in islice(index.by_age.rising(candidates), seats)]
    index.meter.steps += 5 + 2 * seats
    # One party may take several of the seats, and it counts once in the mean.
    for surplus in oldest:
        total += max(surplus, 0)
    return total if oldest[0] >= 0 else oldest[0] * seats / largest
