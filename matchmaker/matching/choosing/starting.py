"""Matches that start short-handed or with bots, once the queue allows that."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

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


class Starter:
    """For one pool. Each ticket, oldest first, gets the fullest match among those within its own patience."""

    def __init__(self, index: Index) -> None:
        rules = index.rules
        self._bots_ms = min([one.waited_ms for one in rules.levels if one.bots], default=None)
        short = [one for one in rules.levels if one.min_players < rules.size]
        self._short_ms = short[0].waited_ms if short else None
        self._contenders = Contenders(index, short[-1].min_players) if short else None
        # Whether some ticket may yet get such a match by its growing patience alone.
        self.growing = False

    def matches(
        self,
        turns: Turns,
        patience_of: Callable[[int], Mapping[Entry, float]],
        overdue: int,
        rating_per_cost: float,
    ) -> Iterator[Found | None]:
        """`rating_per_cost` is the spread in the pool's order that costs about one point."""
        index, early, pressed = turns.index, 0, 0
        if self._bots_ms is not None:
            early = index.waited(self._bots_ms) & index.flags("bots", lambda ticket: ticket.allow_bots).bits
            pressed = early & overdue if turns.fresh else 0
        if self._contenders and self._short_ms is not None:
            pressed |= yield from self._contenders.admit(turns.cases, turns.fresh, overdue)
            early |= index.waited(self._short_ms) & self._contenders.bits
        patience = patience_of(early & index.waiting & (~overdue | pressed))
        for entry in sorted(patience, key=lambda entry: entry.age):
            if not entry.gone:
                near = _near(index, entry, patience[entry], rating_per_cost)
                narrowed = turns.narrowed(1 << entry.number, near, [entry.number])
                narrowed.accepts = partial(_within, turns.cases, patience[entry])
                yield from narrowed.cheapest_full_matches()
                yield from narrowed.matches_with_bots()
                yield from narrowed.short_handed_matches()
        if pressed & index.waiting:
            narrowed = turns.narrowed(pressed & index.waiting, index.everyone)
            yield from narrowed.matches_with_bots()
            yield from narrowed.short_handed_matches()
        self.growing = bool(early & index.waiting & ~overdue)


def _within(cases: Cases, patience: float, found: Found) -> Steps[bool]:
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
