"""A crowded pool, matched in a sweep of the ratings: far cheaper and tighter than a search for each ticket.

The outermost ticket left takes the next ones that fit. A role in surplus falls behind and so is taken first,
which leaves those who accept several roles to fill whichever is short.
"""

import math
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from matchmaker.matching.meter import Steps, chunks, sort_in_steps
from matchmaker.matching.pool.index import by_bucket, waiting
from matchmaker.matching.pool.intake import Bucket, Entry, Pass, by_age, by_rating
from matchmaker.matching.search.groups import Goal, Group, ceiling, judge, keeps_named_rules
from matchmaker.matching.search.lobby import Lobby
from matchmaker.matching.search.sweep_step import SweepStep
from matchmaker.matching.teams.seats import Kind
from matchmaker.rules.applied import Waits

# With less than this share of the players seatable, some role is scarce.
_AMPLE = 0.97
# There is then a sweep at each of these shares of the window, so that the closest groups get that role.
_NARROW_FIRST = (0.1, 0.3, 1.0)
# From this many matches on, most are committed while the sweep goes on.
_LARGE_CROWD = 50
# Groups with the newest tickets are committed last, so that an older ticket left over can take a seat.
_NEWEST_ONE_IN = 100
_FEWEST_NEWEST = 48
# A group looks this many tickets ahead for each of its seats.
_LOOKAHEAD = 40
# After this many failures in a row, each further one skips a ticket more.
_PATIENCE = 16
# With a group in hand, the ticket's other buckets are tried for a tighter one this long.
_STEPS_PER_SEAT_TO_IMPROVE = 20
_by_kind = attrgetter("kind")


def sweep(
    run: Pass, entries: Sequence[Entry], fewest: int, settled: list[Group] | None = None
) -> Steps[list[Group]]:
    """At least `fewest` full groups of neighbours, with their tickets marked as gone, or else none.

    It may miss some groups, so it never has the last word. In a large crowd with ample supply, groups that
    no older ticket will need a seat in go to `settled` instead, as they are found.
    """
    rules = run.rules
    kinds = yield from _count_kinds(run, entries)
    if ceiling(rules.lobbies, kinds, fewest) < fewest * rules.size:
        return []
    ordered = yield from sort_in_steps(entries, by_rating)
    spread = ordered[-1].rating - ordered[0].rating
    matches = sum(kind.size * count for kind, count in kinds.items()) // rules.size
    sweeper = _Sweeper(run, kinds)
    ample = ceiling(rules.lobbies, kinds, matches) >= _AMPLE * matches * rules.size
    if ample and len(ordered) >= _LARGE_CROWD * rules.size and settled is not None:
        sweeper.settle(settled, fewest, entries[-max(len(entries) // _NEWEST_ONE_IN, _FEWEST_NEWEST)].age)
    elif run.solved:
        return []
    for share in (1.0,) if ample else _NARROW_FIRST:
        widths = [min(limits.window, spread) * share for limits in rules.levels]
        yield from sweeper.inwards(waiting(ordered), widths)
    groups = sweeper.groups
    if len(groups) >= fewest:
        return groups
    for group in groups:
        for entry in group.entries:
            entry.gone = False
    return []


def _count_kinds(run: Pass, entries: Sequence[Entry]) -> Steps[Counter[Kind]]:
    kinds: Counter[Kind] = Counter()
    for chunk in chunks(entries):
        kinds.update(map(_by_kind, chunk))
        if run.meter.spend(len(chunk) // 8):
            yield None
    return kinds


class _Line:
    """The tickets of one bucket by rating, and how far the sweep has come along them."""

    __slots__ = ("entries", "failures", "length", "position", "resume")

    def __init__(self, entries: list[Entry]) -> None:
        self.entries, self.length = entries, len(entries)
        self.position = self.resume = self.failures = 0


class _Sweeper:
    def __init__(self, run: Pass, kinds: Counter[Kind]) -> None:
        self.run = run
        self.groups: list[Group] = []
        self._largest = max(kind.size for kind in kinds)
        self._step = SweepStep(run, len(kinds))
        self._settled, self._kept_first, self._newest_from = self.groups, 0, 0

    def settle(self, settled: list[Group], kept_first: int, newest_from: int) -> None:
        self._settled, self._kept_first, self._newest_from = settled, kept_first, newest_from

    def inwards(self, ordered: list[Entry], widths: list[float]) -> Steps[None]:
        """From both ends, so that the sparse ratings choose first and the rest is left where it is dense."""
        size = self.run.rules.size
        buckets = yield from by_bucket(ordered)
        buckets = {bucket: own for bucket, own in buckets.items() if len(own) * self._largest >= size}
        if buckets:
            middle = len(ordered) // 2
            yield from self._along(
                ordered[:middle], {bucket: _Line(own) for bucket, own in buckets.items()}, widths
            )
            downwards = {bucket: _Line(own[::-1]) for bucket, own in buckets.items()}
            yield from self._along(ordered[middle:][::-1], downwards, widths)

    def _along(self, firsts: list[Entry], lines: dict[Bucket, _Line], widths: list[float]) -> Steps[None]:
        run, meter, size = self.run, self.run.meter, self.run.rules.size
        ahead, cost = size * _LOOKAHEAD, size * (4 + len(run.rules.layout) // 8)
        for first in firsts:
            if first.gone:
                continue
            best: Group | None = None
            width, stop = widths[first.level], math.inf
            for bucket in first.buckets:
                if meter.steps > stop or width < 0:
                    break
                if meter.spend(1):
                    yield None
                if (line := lines.get(bucket)) is None:
                    continue
                start = line.position = line.entries.index(first, line.position)
                if start < line.resume:
                    continue
                chosen, lobby = self._step.fill(
                    line.entries, range(start, min(start + ahead, line.length)), width
                )
                if meter.spend(cost):
                    yield None
                if lobby and (group := (yield from _as_group(run, chosen, lobby))):
                    best, width, line.failures = group, abs(chosen[-1].rating - first.rating) - 1, 0
                    stop = min(stop, meter.steps + _STEPS_PER_SEAT_TO_IMPROVE * size)
                elif best is None:
                    # Starting again one ticket further on would nearly repeat a long failure.
                    line.failures += 1
                    line.resume = (
                        start + 1 + min(line.failures // _PATIENCE, ahead) + len(chosen) // _PATIENCE
                    )
            if best is not None:
                kept = (
                    len(self.groups) < self._kept_first or max(map(by_age, best.entries)) >= self._newest_from
                )
                (self.groups if kept else self._settled).append(best)
                for entry in best.entries:
                    entry.gone = True


def _as_group(run: Pass, chosen: list[Entry], lobby: Lobby) -> Steps[Group | None]:
    rules = run.rules
    waits = Waits.of([entry.ticket for entry in chosen], run.now_ms) if run.solved else None
    levels = [entry.level for entry in chosen]
    limits = (
        rules.limits_for(waits) if waits else rules.levels[min(levels) if rules.by_newest else max(levels)]
    )
    if abs(chosen[-1].rating - chosen[0].rating) > limits.window:
        return None
    group: Group | None = Group(chosen, lobby, limits)
    if limits.limit_balance:
        goal = Goal(chosen[0], limits, rules.lobbies, rules.size, rules.size, 0, 0)
        group = yield from judge(run, goal, chosen, lobby)
    if group and waits:
        group.waits = waits
        seated = list(zip(chosen, lobby.places))
        group.split = group.split or [[entry for entry, at in seated if at == team] for team in (0, 1)]
        return group if keeps_named_rules(run, group.split, waits) else None
    return group
