"""Gives the open seats of live matches to the tickets that put up with them, the most to spare first.

A newcomer is only asked to put up with what they add to a match's cost, since the rest cannot be helped.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial, reduce
from operator import or_

from matchmaker.matching.choosing.open_seats import OpenSeats
from matchmaker.matching.choosing.picking import put_up_with
from matchmaker.matching.pool.bitsets import bitset, numbers_in
from matchmaker.matching.pool.entries import Entry, Opening
from matchmaker.matching.search.goals import Found, Goal, Teams
from matchmaker.matching.search.turns import Turns

# The smaller team comes first, whatever else that costs.
_FOR_UNEVEN_NUMBERS = 10_000


class _Known:
    """About one state of an opening."""

    def __init__(self, seats: OpenSeats) -> None:
        self.seats = seats
        self.added: dict[Entry, float] = {}
        self.tried: set[Entry] = set()


class Backfiller:
    """For one pool."""

    def __init__(self) -> None:
        self._known: dict[Hashable, _Known] = {}

    def fills(
        self,
        turns: Turns,
        openings: Sequence[Opening],
        patience_of: Callable[[int], Mapping[Entry, float]],
        overdue: int,
    ) -> Iterator[Found | None]:
        index, before, self._known = turns.index, self._known, {}
        patience: dict[Entry, float] = {}
        weighed = 0
        for opening in openings:
            known = before.get(opening.state) or _Known(OpenSeats(index.rules, opening))
            self._known[opening.state] = known
            goal = Goal.backfill(index.rules, opening)
            fitting = [index.fitting[team, *seat] for team, seat in enumerate(zip(goal.rooms, goal.free))]
            tickets = index.waiting & reduce(or_, fitting)
            patience |= patience_of(tickets & ~weighed)
            weighed |= tickets
            spare = {}
            for number in numbers_in(tickets):
                entry = index.entries[number]
                if entry not in known.added:
                    teams = [team for team, fits in enumerate(fitting) if fits >> number & 1]
                    known.added[entry] = min([known.seats.added_by(entry, team) for team in teams])
                    index.meter.steps += 20
                if (left := patience[entry] - known.added[entry]) >= 0 or overdue >> number & 1:
                    spare[entry] = left
            if index.meter.spend(tickets.bit_count()):
                yield None
            among = bitset([entry.number for entry in spare])
            anchors = among & (turns.fresh | bitset([entry.number for entry in spare.keys() - known.tried]))
            known.tried = set(spare)
            if anchors:
                order = [entry.number for entry in sorted(spare, key=lambda one: (-spare[one], one.age))]
                most = max(map(patience.__getitem__, spare))
                surcharge = partial(_surcharge, turns, known.seats, goal, patience, most)
                yield from turns.narrowed(anchors, among, order).backfill(opening, False, surcharge)


def _surcharge(
    turns: Turns, seats: OpenSeats, goal: Goal, patience: Mapping[Entry, float], most: float, teams: Teams
) -> float:
    """What ranks a fill beside its spread and preferences. It is never below 0."""
    seating = [[turns.index.entries[number] for number in team] for team in teams]
    terms = seats.terms(seating)
    empty = [free - sum([entry.kind.size for entry in team]) for free, team in zip(goal.free, seating)]
    impatience = most - put_up_with(patience, [entry for team in seating for entry in team])
    return (
        math.fsum(terms.values())
        - terms["spread"]
        + impatience
        + _FOR_UNEVEN_NUMBERS * (max(empty) - min(empty))
    )
