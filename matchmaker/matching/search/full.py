"""Full matches: who plays with whom, and who is left when not all can be seated."""

from collections.abc import Generator, Iterator, Sequence

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.index import index, waiting
from matchmaker.matching.pool.intake import Entry, Pass, by_age
from matchmaker.matching.search.finder import Finder
from matchmaker.matching.search.groups import Group
from matchmaker.matching.search.seniority import seat_the_oldest
from matchmaker.matching.search.sweep import sweep

# A pool that gives this many matches at once is a crowd, where closeness comes before strict seniority.
CROWD_MATCHES = 8
# If the sweep finds too few groups, this many matches are made by seniority and the rest by closeness.
_MAX_BY_SENIORITY = 32


def full_groups(run: Pass, entries: Sequence[Entry]) -> Iterator[Group | None]:
    """Every full group, with its tickets marked as gone, and None as a checkpoint."""
    if run.rules.by_closeness:
        yield from _oldest_first(run, entries, by_seniority=0)
        return
    groups: list[Group] = []
    if len(entries) >= CROWD_MATCHES * len(run.rules.layout):
        settled: list[Group] = []
        groups = yield from releasing(sweep(run, entries, CROWD_MATCHES, settled), settled)
    if groups:
        groups += yield from _collect(_oldest_first(run, waiting(entries), by_seniority=0))
        if (yield from seat_the_oldest(run, groups, waiting(entries))):
            groups += yield from _collect(_oldest_first(run, waiting(entries), by_seniority=0))
    else:
        groups = yield from _collect(_oldest_first(run, entries, _MAX_BY_SENIORITY))
        if len(groups) > 1:
            groups = yield from _regroup(run, groups)
    # Each is freed as soon as it has been announced.
    groups.reverse()
    while groups:
        yield groups.pop()


def _oldest_first(run: Pass, entries: Sequence[Entry], by_seniority: int) -> Iterator[Group | None]:
    """Gives each ticket in turn its best match. One that has none is left out of later searches."""
    size = run.rules.size
    pool = yield from index(run, entries, size)
    finder = Finder(run, pool)
    passed_over = []
    for anchor in entries if pool.lists else ():
        if run.meter.spend(2):
            yield None
        if anchor.gone or not pool.holds(anchor):
            continue
        searched = finder.known_ceiling(anchor) == size
        group = (yield from finder.find(anchor, tight=by_seniority <= 0)) if searched else None
        if group is None:
            if not (searched and finder.gave_up):
                pool.remove(anchor)
                passed_over.append(anchor)
            continue
        for entry in group.entries:
            pool.remove(entry)
        by_seniority -= 1
        yield group
    for entry in passed_over:
        entry.gone = False


def releasing(steps: Steps[list[Group]], settled: list[Group]) -> Generator[Group | None, None, list[Group]]:
    """Hands out the settled groups at each checkpoint, so that they are committed while the sweep goes on."""
    while True:
        try:
            next(steps)
        except StopIteration as done:
            yield from settled
            kept: list[Group] = done.value
            return kept
        yield from settled
        settled.clear()
        yield None


def _eldest(group: Group) -> int:
    return min([entry.age for entry in group.entries])


def _collect(search: Iterator[Group | None]) -> Steps[list[Group]]:
    groups = []
    for group in search:
        if group is None:
            yield None
        else:
            groups.append(group)
    return groups


def _regroup(run: Pass, groups: list[Group]) -> Steps[list[Group]]:
    """The same tickets in tighter groups, if a sweep can seat every one of them."""
    seated = sorted([entry for group in groups for entry in group.entries], key=by_age)
    for entry in seated:
        entry.gone = False
    tighter = yield from sweep(run, seated, len(groups))
    for entry in seated:
        entry.gone = True
    if tighter and sum(group.span() for group in tighter) < sum(group.span() for group in groups):
        return sorted(tighter, key=_eldest)
    return groups
