"""Builds a large pool's index a part at a time, so that no tick has to wait for all of it."""

from collections.abc import Iterator, Sequence

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.solver.filters.by_shape import filter_for
from matchmaker.matching.solver.index import Index
from matchmaker.rules.applied import Waits

# A smaller index builds each part when a search first asks for it.
_LARGE_POOL = 20_000
# A part of a large one is as much work as a tick should do, and this many checkpoints in a row end a tick.
_CHECKPOINTS_PER_PART = 5


def indexed(run: Pass, entries: Sequence[Entry]) -> Steps[Index]:
    index = Index(run, entries)
    for _ in _build_parts(index, entries[0]) if len(entries) >= _LARGE_POOL else ():
        yield from [None] * _CHECKPOINTS_PER_PART
    return index


def _build_parts(index: Index, oldest: Entry) -> Iterator[object]:
    """Those that the oldest ticket's search will need."""
    rules = index.run.rules
    yield index
    for attribute in rules.named_rules.reads:
        yield index.values_of(attribute)
        yield index.by_value(attribute)
    waits = Waits.of([oldest.ticket], index.run.now_ms)
    for each in rules.of_groups + rules.of_splits:
        if clock := each.clock(waits):
            yield filter_for(index, each.rule, each.clock_at_last_step(clock))
