"""The few tickets worth searching among, however many wait.

In any match, a ticket can be replaced by an interchangeable one of its kind that is nearer to the anchor's
rating. So a match's worth of each kind on each side is enough, and 50,000 tickets cost no more than ten.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from heapq import nsmallest
from itertools import islice

from matchmaker.matching.meter import Meter, Steps, chunks
from matchmaker.matching.pool.index import RatingList
from matchmaker.matching.pool.intake import Entry, by_age
from matchmaker.matching.teams.seats import Kind

# Where tickets are not interchangeable, this many more than a match could hold are taken on each side.
SPARE = 24
RatingLists = Sequence[tuple[Kind, RatingList]]
Filter = Callable[[Entry], bool]


def supply(lists: RatingLists, low: float, high: float) -> dict[Kind, int]:
    """How many of each kind are in a range of ratings. Counting stops once a match could hold no more."""
    counts: dict[Kind, int] = {}
    for kind, rated in lists:
        ratings = rated.ratings
        start, end = bisect_left(ratings, low), bisect_right(ratings, high)
        count = end - start
        if 0 < count < kind.cap:
            count = sum([len(rated.at[rating]) for rating in ratings[start:end]])
        if count:
            counts[kind] = counts.get(kind, 0) + count
    return counts


def nearest(
    lists: RatingLists, centre: float, low: float, high: float, admits: Filter, meter: Meter
) -> Steps[tuple[list[Entry], bool]]:
    """Those tickets, and whether they can stand in for all the others."""
    found: list[Entry] = []
    complete = True
    for kind, rated in lists:
        for side in (rated.upward(centre, high), rated.downward(centre - 1, low)):
            complete &= yield from _take(side, kind.cap, admits, found, meter)
    return found, complete


def oldest(lists: RatingLists, low: float, high: float, admits: Filter, meter: Meter) -> Steps[list[Entry]]:
    found: list[Entry] = []
    for kind, rated in lists:
        wanted = kind.cap + SPARE
        ratings = rated.ratings[bisect_left(rated.ratings, low) : bisect_right(rated.ratings, high)]
        firsts: list[Entry] = []
        for chunk in chunks(ratings):
            firsts = nsmallest(wanted, firsts + [rated.at[rating][-1] for rating in chunk], key=by_age)
            if meter.spend(len(chunk) // 2):
                yield None
        entries = [entry for first in firsts for entry in rated.at[first.rating][-wanted:] if not entry.gone]
        found += islice(filter(admits, sorted(entries, key=by_age)), wanted)
        if meter.spend(2 + len(entries) // 2):
            yield None
    return found


def _take(
    entries: Iterator[Entry], cap: int, admits: Filter, found: list[Entry], meter: Meter
) -> Steps[bool]:
    plain = taken = 0
    for entry in entries:
        if meter.spend(1):
            yield None
        if not entry.gone and admits(entry):
            found.append(entry)
            taken += 1
            plain += entry.interchangeable
            if plain == cap or taken == cap + SPARE:
                return plain == cap
        elif meter.left <= 0:
            return False
    return True
