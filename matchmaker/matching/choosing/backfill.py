"""Gives the open seats of live matches to the tickets that put up with them, the most to spare first.

A newcomer is only asked to put up with what they add to a match's cost, since the rest cannot be helped.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from heapq import nlargest

from matchmaker.matching.choosing.open_seats import OpenSeats
from matchmaker.matching.choosing.picking import put_up_with
from matchmaker.matching.pool.bitsets import bitset, numbers_in
from matchmaker.matching.pool.entries import Entry, Opening
from matchmaker.matching.pool.index import Index
from matchmaker.matching.search.goals import Found, Goal, Teams
from matchmaker.matching.search.turns import Turns

# In one round, an opening prices this many more tickets than it has seats. The others get their turn later.
_PRICED_PER_ROUND = 32
# The smaller team comes first, whatever else that costs.
_FOR_UNEVEN_NUMBERS = 10_000


class Backfiller:
    """For one pool."""

    def __init__(self) -> None:
        self._vacancies: dict[Hashable, _Vacancy] = {}

    def fills(
        self,
        turns: Turns,
        openings: Sequence[Opening],
        patience_of: Callable[[int], Mapping[Entry, float]],
        overdue: int,
    ) -> Iterator[Found | None]:
        index, known = turns.index, self._vacancies
        self._vacancies = {one.state: known.get(one.state) or _Vacancy(index, one) for one in openings}
        patience: dict[Entry, float] = {}
        weighed = 0
        for opening in openings:
            vacancy = self._vacancies[opening.state]
            tickets = turns.eligible_for(opening, index.waiting)
            patience |= patience_of(tickets & ~weighed)
            weighed |= tickets
            spare = vacancy.willing(index, tickets, patience, overdue)
            if index.meter.spend(tickets.bit_count()):
                yield None
            among = bitset([entry.number for entry in spare])
            anchors = among & turns.fresh | bitset([entry.number for entry in spare.keys() - vacancy.tried])
            vacancy.tried = set(spare)
            if anchors:
                order = [entry.number for entry in sorted(spare, key=lambda one: (-spare[one], one.age))]
                surcharge = partial(vacancy.surcharge, index, patience, max(map(patience.__getitem__, spare)))
                yield from turns.narrowed(anchors, among, order).backfill(opening, False, surcharge)


class _Vacancy:
    """What is known about one state of an opening."""

    def __init__(self, index: Index, opening: Opening) -> None:
        self._seats, self._goal = OpenSeats(index.rules, opening), Goal.backfill(index.rules, opening)
        self._added: dict[Entry, float] = {}
        self.tried: set[Entry] = set()

    def willing(
        self, index: Index, tickets: int, patience: Mapping[Entry, float], overdue: int
    ) -> dict[Entry, float]:
        """Those who would take a seat, each with the patience to spare. The overdue have no end of it."""
        entries, known = [index.entries[number] for number in numbers_in(tickets)], self._added
        added = self._added = {entry: known[entry] for entry in entries if entry in known}
        hopes = {one: patience[one] - self._seats.widened_by(one) for one in entries if one not in added}
        fitting = self._goal.fitting(index)
        for entry in nlargest(self._goal.players + _PRICED_PER_ROUND, hopes, key=hopes.__getitem__):
            if hopes[entry] >= 0:
                teams = [team for team, fits in enumerate(fitting) if fits >> entry.number & 1]
                added[entry] = min([self._seats.added_by(entry, team) for team in teams])
                index.meter.steps += 20 * len(teams)
        spare = {entry: patience[entry] - cost for entry, cost in added.items() if cost <= patience[entry]}
        return spare | {index.entries[number]: math.inf for number in numbers_in(tickets & overdue)}

    def surcharge(self, index: Index, patience: Mapping[Entry, float], most: float, teams: Teams) -> float:
        """What ranks a fill beside its spread and preferences. The `most` patience keeps it above 0."""
        seating = [[index.entries[number] for number in team] for team in teams]
        terms = self._seats.terms(seating) | {"spread": 0}
        empty = [free - sum([one.kind.size for one in team]) for free, team in zip(self._goal.free, seating)]
        impatience = most - put_up_with(patience, [entry for team in seating for entry in team])
        return math.fsum(terms.values()) + impatience + _FOR_UNEVEN_NUMBERS * (max(empty) - min(empty))
