"""What a lack of some kind of player does to the others: they take turns, and patience cannot help them."""

from functools import reduce
from itertools import islice
from operator import or_

from matchmaker.matching.choosing.contenders import partners
from matchmaker.matching.choosing.quotas import Quota, quotas
from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.bitsets import bitset, numbers_in
from matchmaker.matching.pool.index import Index
from matchmaker.matching.search.cases import Cases
from matchmaker.rules.candidates import Candidate

# A quota is scarce if it could fill no more than this many times the matches that the scarcest could.
_NEARLY_AS_SCARCE = 1.5
# Others are a glut once they are this many times the seats of all those matches, and of one more.
_GLUT = 3
_WIDER = 4
# A shortage is deep if, with every possible match made, some would still have waited this many targets.
_DEEP = 2
# What is short is told from so many tickets for each seat.
_SAMPLED_PER_SEAT = 6
# A pool is looked at in this many parts at most.
_MOST_PARTS = 8


def left_over_among(cases: Cases, suspects: int, anchors: int, target_ms: int) -> int:
    """Those of the `suspects` whose own possible partners are short, as another region's may not be.

    The pool is looked at around some of the `anchors`. An overdue ticket needs a deep shortage that goes on.
    """
    index, size = cases.index, cases.index.rules.size
    overdue, anchors = index.waited(index.rules.deadline_ms), anchors & suspects
    for _ in range(_MOST_PARTS):
        if not anchors:
            break
        anchor = index.by_age.highest(anchors)
        part = partners(cases, anchor, index.waiting, 1) | 1 << anchor
        left = Shortage(index, part, target_ms).left_over()
        if left & overdue:
            # Once nobody comes any more, holding out gains nothing.
            coming = index.players.total(left & ~index.waited(target_ms)) >= size
            left &= ~overdue | (Shortage(index, part, _DEEP * target_ms).unserved() if coming else 0)
        suspects, anchors = suspects & (left | ~part), anchors & ~part
    return suspects & ~(anchors & overdue)


class Shortage:
    """Among some tickets, as it shows in those who have waited so long."""

    def __init__(self, index: Index, tickets: int, waited_ms: int) -> None:
        self._index, self._waited, size = index, tickets & index.waited(waited_ms), index.rules.size
        # The latest to come, since the oldest are all of the one kind that waits longest.
        sample: list[Candidate] = []
        rest = self._waited if index.players.total(self._waited) >= size else 0
        while rest and len(sample) < _SAMPLED_PER_SEAT * size:
            sample.append(index.tickets[number := rest.bit_length() - 1])
            rest ^= 1 << number
        self.quotas = quotas(index, sample)
        needs = [*map(Quota._make, index.role_supply), *self.quotas]
        fills = [able.total(tickets) / seats for seats, able in needs]
        fewest = min(fills, default=0)
        scarce = [each for each, own in zip(needs, fills) if own <= _NEARLY_AS_SCARCE * (fewest + 1)]
        # The tickets that can take no scarce seat.
        self._others = tickets & ~reduce(or_, [each.able.more_than(0) for each in scarce], 0) if needs else 0
        self._not_scarcest = tickets & ~needs[fills.index(fewest)].able.more_than(0) if needs else 0
        self._matches = int(fewest) + 1
        # Their seats in one match. Roles do not share seats, but other quotas may.
        for_roles = sum([each.seats for each in scarce if each not in self.quotas])
        self._theirs = max(size - max([for_roles, *[each.seats for each in scarce]]), 1)

    def in_line(self) -> int:
        """Those who must take turns: they outnumber their seats in the possible matches and one more."""
        if self.left_over():
            # Even the nearly as scarce then wait for the scarcest.
            return self._not_scarcest
        return self._others if self._outnumber(self._others, self._theirs) else 0

    def left_over(self) -> int:
        """None, unless a match's worth would still have waited so long after every possible match."""
        return self._others if self._outnumber(self._others & self._waited, self._index.rules.size) else 0

    def unserved(self) -> int:
        """None, unless anyone at all would."""
        seats = self._theirs * max(self._matches - 1, 1)
        return self._others if self._index.players.total(self._others & self._waited) > seats else 0

    def _outnumber(self, tickets: int, seats: int) -> bool:
        return self._index.players.total(tickets) >= seats * self._matches

    def thinned(self, cases: Cases, tickets: int, band: float) -> Steps[int]:
        """Of a glut, only those who have waited longest within `band` of each ticket that is needed."""
        index, glut = self._index, tickets & self._others
        if not self._outnumber(glut, _GLUT * index.rules.size):
            return tickets
        kept = tickets ^ glut
        for number in numbers_in(kept):
            rating, allowed = index.ratings[number], partners(cases, number, tickets, index.rules.size) & glut
            for seats, able in [*self.quotas, *(index.role_supply or [(self._theirs, index.players)])]:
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
