"""After a crowd is grouped by closeness, the oldest of those left take the seats of newer tickets."""

from heapq import heappop, heappush
from itertools import islice

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.bitsets import bitset
from matchmaker.matching.search.cases import Cases
from matchmaker.matching.search.goals import Found
from matchmaker.matching.search.search import Search

# Each exchange widens a tight match, so only the oldest are served; the others lead the next pass.
_MAX_EXCHANGES = 16
_MAX_TICKETS = 32
_MATCHES_TRIED = 4
_CHECKPOINTS_PER_TRY = 5


def seat_the_oldest(cases: Cases, matches: list[Found]) -> Steps[int]:
    """Changes `matches` in place. Returns the tickets that lost their seats."""
    index = cases.index
    entries, displaced, exchanges = index.entries, 0, 0
    left = [
        (entries[number].age, number) for number in islice(index.by_age.rising(index.waiting), _MAX_TICKETS)
    ]
    newest = [max([entries[number].age for number in found.numbers]) for found in matches]
    window = index.rules.limits_for(cases.waits[0]).window
    ratings = [index.ratings[found.numbers[0]] for found in matches]
    for _ in range(_MAX_TICKETS):
        if not left or exchanges == _MAX_EXCHANGES:
            break
        age, number = heappop(left)
        # The ticket that gives its seat up may be at the far end of its match's window.
        near = [n for n, rating in enumerate(ratings) if abs(rating - index.ratings[number]) <= 2 * window]
        hosts = sorted([n for n in near if newest[n] > age], key=newest.__getitem__, reverse=True)
        tried = 0
        for host in () if entries[number].gone else hosts:
            old = matches[host]
            index.put_back(old.numbers)
            search = Search(cases, old.goal, number, bitset(old.numbers), by_cost=False)
            if search.may_succeed():
                tried += 1
                yield from islice(search.find_any(), _CHECKPOINTS_PER_TRY)
            new = search.best if search.best and _is_older(cases, search.best, old) else old
            index.take(new.numbers)
            if index.meter.spend(20):
                yield None
            if new is not old:
                matches[host], newest[host] = new, max([entries[each].age for each in new.numbers])
                exchanges += 1
                for loser in set(old.numbers).difference(new.numbers):
                    displaced |= bitset([cast.number for cast in entries[loser].casts] or [loser])
                    heappush(left, (entries[loser].age, loser))
            if new is not old or tried == _MATCHES_TRIED:
                break
    return displaced & index.waiting


def _is_older(cases: Cases, new: Found, old: Found) -> bool:
    """And breaks no more preferences."""
    ages = [sorted([cases.index.entries[number].age for number in each.numbers]) for each in (new, old)]
    return ages[0] < ages[1] and new.penalty <= old.penalty
