"""Each rule's filter, built once for an index."""

from functools import partial

from matchmaker.matching.solver.bitsets import where
from matchmaker.matching.solver.filters.base import Filter
from matchmaker.matching.solver.filters.counts import CountFilter
from matchmaker.matching.solver.filters.distinct import DistinctFilter
from matchmaker.matching.solver.filters.ranges import RangeFilter
from matchmaker.matching.solver.filters.shared import SharedFilter
from matchmaker.matching.solver.index import Index
from matchmaker.rules.protocol import Clock, Rule
from matchmaker.rules.shapes import TicketRule

_FILTERS: tuple[type[Filter], ...] = (RangeFilter, SharedFilter, DistinctFilter, CountFilter)


def filter_for(index: Index, rule: Rule, clock: Clock) -> Filter | None:
    """None for a shape that has no filter."""
    for build in _FILTERS:
        if isinstance(rule, build.shape):
            return index.once((id(rule), clock), partial(build, index, rule, clock))
    return None


def admitted_by(index: Index, rule: TicketRule, clock: Clock) -> int:
    return index.once((id(rule), clock), lambda: where(index.facts(rule, lambda t: rule.admits(t, clock))))
