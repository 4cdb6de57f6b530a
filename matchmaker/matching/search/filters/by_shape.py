"""What an index keeps for each rule, by the rule's shape."""

from itertools import repeat

from matchmaker.matching.pool.bitsets import Flags
from matchmaker.matching.pool.index import Index
from matchmaker.matching.pool.ranking import Key, Ranking
from matchmaker.matching.search.filters.base import Filter
from matchmaker.matching.search.filters.counts import CountFilter
from matchmaker.matching.search.filters.distinct import DistinctFilter
from matchmaker.matching.search.filters.ranges import RangeFilter
from matchmaker.matching.search.filters.shared import SharedFilter
from matchmaker.rules.protocol import Clock, Rule
from matchmaker.rules.shapes import PairRule, TicketRule

_FILTERS: tuple[type[Filter], ...] = (RangeFilter, SharedFilter, DistinctFilter, CountFilter)


def filter_for(index: Index, rule: Rule, waited_ms: int) -> Filter | None:
    """None for a shape that has no filter."""
    build = next((each for each in _FILTERS if isinstance(rule, each.shape)), None)
    if build is None:
        return None
    made: list[Filter] = []

    def make() -> Filter:
        made.append(build(index, rule, waited_ms))
        return made[0]

    return index.column((id(rule), waited_ms), make, lambda start: made[0].read_from(start))


def admitted_by(index: Index, rule: TicketRule, waited_ms: int) -> Flags:
    def read(start: int) -> list[bool]:
        clock = Clock(waited_ms, index.now_ms)
        if not rule.attributes_only:
            return list(map(rule.admits, index.tickets[start:], repeat(clock)))
        return index.facts(rule, lambda ticket: rule.admits(ticket, clock), start)

    return index.column((id(rule), waited_ms), Flags, read)


def concerned_by(index: Index, rule: PairRule) -> Flags:
    def read(start: int) -> list[bool]:
        return list(map(rule.concerns, index.tickets[start:], repeat(index.now_ms)))

    return index.column(id(rule), Flags, read)


def reached_ratings(index: Index, rule: PairRule, side: int) -> Ranking:
    """The tickets by the lowest rating that the rule allows them with, or if `side` is 1 the highest."""

    def read(start: int) -> list[Key]:
        return [(t.rating + side * rule.reach(t), n) for n, t in enumerate(index.tickets[start:], start)]

    return index.column((id(rule), "reach", side), Ranking, read)
