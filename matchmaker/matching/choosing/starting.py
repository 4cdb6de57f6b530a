"""Matches that start short-handed or with bots, once the queue allows that."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain

from matchmaker.matching.choosing.contenders import Contenders
from matchmaker.matching.choosing.cost import extra_ping
from matchmaker.matching.choosing.offers import priced
from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.bitsets import bitset, numbers_in
from matchmaker.matching.pool.entries import Entry
from matchmaker.matching.pool.index import Index
from matchmaker.matching.search.cases import Cases
from matchmaker.matching.search.goals import Found
from matchmaker.matching.search.turns import Turns

# In one round, this many tickets may search in vain. The others get their turn in the next.
_TRIES_PER_ROUND = 8


class Starter:
    """For one pool. Each ticket gets the fullest match among those within its own patience."""

    def __init__(self, index: Index, patience_of: Callable[[int], Mapping[Entry, float]]) -> None:
        rules, self._patience_of = index.rules, patience_of
        self._bots_ms = min([one.waited_ms for one in rules.levels if one.bots], default=None)
        short = [one for one in rules.levels if one.min_players < rules.size]
        self._short_ms = short[0].waited_ms if short else None
        self._contenders = Contenders(index, short[-1].min_players) if short else None
        self._tried_ms: dict[Entry, int] = {}
        # Whether some ticket may yet get such a match by waiting alone.
        self.growing = False

    def matches(
        self, turns: Turns, least_ms: int, overdue: int, rating_per_cost: float
    ) -> Iterator[Found | None]:
        """For those who have waited `least_ms`. A spread of `rating_per_cost` costs about one point."""
        index, allowed, pressed = turns.index, 0, 0
        if self._bots_ms is not None:
            allowed = index.waited(self._bots_ms) & index.allowing_bots()
            pressed = allowed & overdue if turns.fresh else 0
        if self._contenders and self._short_ms is not None:
            pressed |= yield from self._contenders.admit(turns.cases, turns.fresh, overdue)
            allowed |= index.waited(self._short_ms) & self._contenders.bits
        yield from self._overdue(turns, pressed & index.waiting, rating_per_cost)

        tickets = allowed & index.waited(least_ms) & index.waiting & ~overdue
        entries = [index.entries[number] for number in numbers_in(tickets)]
        tried = self._tried_ms = {entry: self._tried_ms.get(entry, 0) for entry in entries}
        tries, in_turns = _TRIES_PER_ROUND, len(entries) > _TRIES_PER_ROUND
        for entry in sorted(entries, key=lambda entry: (in_turns and tried[entry], entry.age)):
            if tries and not entry.gone:
                yield from self._within_patience(turns, entry, rating_per_cost)
                tried[entry], tries = index.now_ms, tries - (not entry.gone)
        self.growing = bool(allowed & index.waiting & ~overdue)

    def _overdue(self, turns: Turns, pressed: int, rating_per_cost: float) -> Iterator[Found | None]:
        """A new match holds a fresh ticket. Asking those first spares a backlog its searches."""
        index, ask = turns.index, pressed.bit_count() > _TRIES_PER_ROUND
        worth_it_among = 0
        for number in index.by_age.rising(pressed) if pressed else ():
            if index.entries[number].gone:
                continue
            if ask and worth_it_among != index.waiting:
                if not (yield from _has_any(turns)):
                    return
                worth_it_among = index.waiting
            yield from self._within_patience(turns, index.entries[number], rating_per_cost)
            yield from _not_full(turns.narrowed(1 << number, index.everyone, [number]))

    def _within_patience(self, turns: Turns, entry: Entry, rating_per_cost: float) -> Iterator[Found | None]:
        patience = self._patience_of(1 << entry.number)[entry]
        near = _near(turns.index, entry, patience, rating_per_cost)
        narrowed = turns.narrowed(1 << entry.number, near, [entry.number])
        narrowed.accepts = partial(_put_up_with, turns.cases, patience)
        yield from narrowed.cheapest_full_matches()
        yield from _not_full(narrowed)


def _not_full(turns: Turns) -> Iterator[Found | None]:
    return chain(turns.matches_with_bots(), turns.short_handed_matches())


def _has_any(turns: Turns) -> Steps[bool]:
    for found in _not_full(turns):
        if found:
            turns.index.put_back(found.numbers)
            return True
        yield None
    return False


def _put_up_with(cases: Cases, patience: float, found: Found) -> Steps[bool]:
    """A large match goes by its spread alone, since splitting it takes long and evens it out."""
    return len(found.numbers) > EXACT_TICKETS or (yield from priced(cases, found)).cost <= patience


def _near(index: Index, entry: Entry, patience: float, rating_per_cost: float) -> int:
    """Those with whom a ticket puts up, for their rating and for their ping in its best region."""
    rating, pings = entry.ticket.rating, entry.ticket.rtt
    reach = rating_per_cost * patience / 2
    near = index.waiting & index.rated_from[rating - reach] & index.rated_up_to[rating + reach]
    if not pings:
        return near
    region, weight = min(pings, key=pings.__getitem__), index.rules.weights.ping
    index.meter.steps += near.bit_count()
    # As with ratings, half of the match may be as far off as this.
    return bitset(
        [
            n
            for n in numbers_in(near)
            if weight * extra_ping([index.tickets[n]], region) <= 2 * patience * index.sizes[n]
        ]
    )
