"""After a crowd is grouped by closeness, the oldest of those left take the seats of newer tickets."""

from collections.abc import Sequence
from heapq import heappop, heappush

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.intake import Entry, Pass, by_age, by_rating
from matchmaker.matching.search.exhaustive import oldest_group
from matchmaker.matching.search.groups import Goal, Group

# Each exchange widens a tight match, so only the oldest are served; the others lead the next pass.
_MAX_EXCHANGES = 16
_MAX_TICKETS = 32
_GROUPS_TRIED = 4


def seat_the_oldest(run: Pass, groups: list[Group], left: Sequence[Entry]) -> Steps[bool]:
    """Changes `groups` in place. True if it did."""
    if not left:
        return False
    bounds = []
    for group in groups:
        bounds.append(_bounds(group))
        if run.meter.spend(4):
            yield None
    heap = [(entry.age, entry) for entry in left[:_MAX_TICKETS]]
    exchanges = 0
    for _ in range(_MAX_TICKETS):
        if not heap or exchanges == _MAX_EXCHANGES:
            break
        entry = heappop(heap)[1]
        window = run.rules.levels[entry.level].window
        lowest, highest, age = entry.rating - window, entry.rating + window, entry.age
        hosts = [
            (-newest, n)
            for n, (low, high, newest) in enumerate(bounds)
            if lowest <= low and high <= highest and newest > age
        ]
        if run.meter.spend(len(bounds) // 4):
            yield None
        tried = 0
        for _, number in sorted(hosts):
            old = groups[number]
            if not _share_a_bucket(entry, old.entries):
                continue
            if new := (yield from _admit(run, entry, old)):
                groups[number], bounds[number] = new, _bounds(new)
                entry.gone = True
                exchanges += 1
                for displaced in set(old.entries) - set(new.entries):
                    displaced.gone = False
                    heappush(heap, (displaced.age, displaced))
            tried += 1
            if new or tried == _GROUPS_TRIED:
                break
    return exchanges > 0


def _bounds(group: Group) -> tuple[int, int, int]:
    ratings = list(map(by_rating, group.entries))
    return min(ratings), max(ratings), max(map(by_age, group.entries))


def _share_a_bucket(entry: Entry, others: Sequence[Entry]) -> bool:
    everyone = [entry, *others]
    buckets = next(
        (each.buckets for each in everyone if not each.buckets or each.buckets[0][0] is not None),
        entry.buckets,
    )
    return any(
        all(bucket in e.buckets or (None, *bucket[1:]) in e.buckets for e in everyone) for bucket in buckets
    )


def _admit(run: Pass, entry: Entry, group: Group) -> Steps[Group | None]:
    rules = run.rules
    level = min(each.level for each in [entry, *group.entries]) if rules.by_newest else entry.level
    goal = Goal(entry, rules.levels[level], rules.lobbies, rules.size, rules.size, entry.rating, entry.rating)
    others = [each for each in group.entries if not run.kept_apart(entry.ticket, each.ticket)]
    run.meter.begin_search()
    found = yield from oldest_group(run, goal, others)
    run.meter.end_search()
    return found if found and found.seniority() < group.seniority() else None
