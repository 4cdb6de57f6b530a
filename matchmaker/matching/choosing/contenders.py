"""Which of a pool's tickets are worth weighing, so that those whom nobody can use cost nothing."""

from functools import reduce
from itertools import islice
from operator import or_

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.bitsets import bitset, numbers_in
from matchmaker.matching.pool.index import Index
from matchmaker.matching.search.cases import Cases
from matchmaker.matching.search.goals import Goal
from matchmaker.matching.search.search import Search

# A role is scarce if it could fill no more than this many times the matches that the scarcest could.
_NEARLY_AS_SCARCE = 1.5
# Others are a glut once they are this many times the seats of all those matches, and of one more.
_GLUT = 3
_WIDER = 4


class Contenders:
    """A ticket is one from when it may have a legal full match until a search shows that it has none."""

    def __init__(self, index: Index) -> None:
        self._index, self.bits = index, 0

    def admit(self, cases: Cases, fresh: int, overdue: int) -> Steps[int]:
        """Every new match holds a fresh ticket. Returns the overdue tickets that might be in one."""
        index, reached = cases.index, 0
        if index is not self._index:
            entries = [self._index.entries[number] for number in numbers_in(self.bits & self._index.waiting)]
            self._index, self.bits = index, bitset([entry.number for entry in entries])
        self.bits &= index.waiting
        for number in numbers_in(fresh & index.waiting):
            if not (index.waiting & ~self.bits or overdue & ~reached):
                break
            if reached >> number & 1 and not (
                index.waiting & ~reached & ~self.bits & ~fresh or overdue & ~reached
            ):
                # It could only add other fresh tickets, which get their own turn.
                continue
            if allowed := partners(cases, number, index.waiting):
                reached |= allowed | 1 << number
                self.bits |= reached
            if index.meter.spend(10):
                yield None
        return reached & overdue


def partners(cases: Cases, number: int, among: int) -> int:
    """Those of some tickets that could be in a full match with one; none if they are too few for that."""
    rules = cases.index.rules
    search = Search(
        cases, Goal.new_match(rules, rules.size), number, among & ~cases.barred & ~(1 << number), True
    )
    return search.loosely_allowed if not cases.barred >> number & 1 and search.may_succeed() else 0


class Shortage:
    """What a lack of players for some role or side does to a set of tickets."""

    def __init__(self, index: Index, tickets: int) -> None:
        self._index, supply = index, index.role_supply
        fills = [able.total(tickets) / seats for seats, able in supply]
        fewest = min(fills, default=0)
        scarce = [able for (_, able), own in zip(supply, fills) if own <= _NEARLY_AS_SCARCE * (fewest + 1)]
        # The tickets that can take no scarce seat.
        self._others = tickets & ~reduce(or_, [able.more_than(0) for able in scarce], 0) if supply else 0
        self._seats = index.rules.size * (int(fewest) + 1)
        self._their_seats = sum([seats for seats, able in supply if able not in scarce]) * (int(fewest) + 1)

    def in_line(self) -> int:
        """Those who must take turns: they outnumber their seats in the possible matches and one more."""
        return self._others if self._index.players.total(self._others) > self._their_seats else 0

    def left_over(self, late: int) -> int:
        """None, unless so many are late that making every possible match at once would still leave some."""
        return self._others if self._index.players.total(self._others & late) >= self._seats else 0

    def thinned(self, cases: Cases, tickets: int, band: float) -> Steps[int]:
        """Of a glut, only those who have waited longest within `band` of each ticket that is needed."""
        index, glut = self._index, tickets & self._others
        if index.players.total(glut) < _GLUT * self._seats:
            return tickets
        kept = tickets ^ glut
        for number in numbers_in(kept):
            rating, allowed = index.ratings[number], partners(cases, number, tickets) & glut
            for seats, able in index.role_supply:
                kept |= self._oldest_near(allowed & able.more_than(0) & ~kept, rating, band, seats)
            if index.meter.spend(40):
                yield None
        return kept

    def _oldest_near(self, tickets: int, rating: float, band: float, count: int) -> int:
        index, near = self._index, tickets
        while tickets.bit_count() > count:
            near = tickets & index.rated_from[rating - band] & index.rated_up_to[rating + band]
            if near.bit_count() >= count:
                break
            band *= _WIDER
        return bitset(list(islice(index.by_age.rising(near), count)))
