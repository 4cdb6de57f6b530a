"""A backlog's tickets of one kind, in the two orders in which an arrival looks for partners."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import islice
from operator import attrgetter

from matchmaker.rules.candidates import Candidate

# Beyond a match's worth, this many of the oldest in a window are offered, so that seniority has a choice.
_SPARE_OLDEST = 16
# In a window of more tickets, the oldest are found sooner by going through them all in order of arrival.
_MOST_SORTED = 500

by_rating, by_arrival, _by_place = attrgetter("rating"), attrgetter("seq"), attrgetter("rating", "seq")


@dataclass(slots=True, eq=False)
class Alike:
    """Tickets that the queue's keys tell apart only by rating, blocks and timers."""

    likeness: Hashable
    level: int
    by_arrival: list[Candidate] = field(default_factory=list)
    by_rating: list[Candidate] = field(default_factory=list)

    def insert(self, ticket: Candidate) -> None:
        insort(self.by_arrival, ticket, key=by_arrival)
        insort(self.by_rating, ticket, key=_by_place)

    def remove(self, ticket: Candidate) -> None:
        # A replacement has the arrival of the ticket that it replaced, so neither key is unique.
        for line, key in ((self.by_arrival, by_arrival), (self.by_rating, _by_place)):
            del line[line.index(ticket, bisect_left(line, key(ticket), key=key))]

    def window(self, low: float, high: float) -> tuple[int, int]:
        """Where those ratings start and stop in `by_rating`."""
        return bisect_left(self.by_rating, low, key=by_rating), bisect_right(
            self.by_rating, high, key=by_rating
        )

    def sample(
        self, start: int, stop: int, centre: float, match_size: int, stands_in: Callable[[Candidate], bool]
    ) -> list[Candidate] | None:
        """The nearest on each side and the oldest of a window; None if that would leave few out.

        A ticket in a match can give its seat to a stand-in that is nearer, so a match's worth is enough.
        """
        seats = match_size // len(self.by_rating[0].members)
        if stop - start <= 3 * seats + _SPARE_OLDEST:
            return None
        middle = bisect_left(self.by_rating, centre, key=by_rating)
        return [
            *_until_enough(self._upward(middle, stop), seats, stands_in),
            *_until_enough(self._downward(middle, start), seats, stands_in),
            *self._oldest(start, stop, seats + _SPARE_OLDEST),
        ]

    def _upward(self, start: int, stop: int) -> Iterator[Candidate]:
        return map(self.by_rating.__getitem__, range(start, stop))

    def _downward(self, start: int, stop: int) -> Iterator[Candidate]:
        """Of each rating, the oldest first."""
        while start > stop:
            first = bisect_left(self.by_rating, self.by_rating[start - 1].rating, key=by_rating)
            yield from self._upward(first, start)
            start = first

    def _oldest(self, start: int, stop: int, wanted: int) -> list[Candidate]:
        if stop - start <= _MOST_SORTED:
            return nsmallest(wanted, self.by_rating[start:stop], key=by_arrival)
        low, high = self.by_rating[start].rating, self.by_rating[stop - 1].rating
        return list(islice((ticket for ticket in self.by_arrival if low <= ticket.rating <= high), wanted))


def _until_enough(
    tickets: Iterator[Candidate], seats: int, stands_in: Callable[[Candidate], bool]
) -> Iterator[Candidate]:
    for ticket in tickets:
        yield ticket
        seats -= stands_in(ticket)
        if not seats:
            return
