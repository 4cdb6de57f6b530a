"""A crowded pool, matched in sweeps along the ratings: far cheaper and tighter than ticket by ticket."""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from matchmaker.matching.meter import Steps, chunks, sort_in_steps
from matchmaker.matching.pairs import kept_apart
from matchmaker.matching.pool import Entry, Pass, by_lane, by_rating, waiting
from matchmaker.matching.search import Goal, Group, ceiling, judge, shares_values
from matchmaker.matching.seats import Kind

# Each sweep may span this share of the window. Narrow ones come first, so that a scarce role is not spent
# on a distant group while a near one could use it.
_WIDTHS = (1 / 16, 1 / 6, 1 / 2.5, 1)
# A group looks this many tickets ahead for each of its seats.
_LOOKAHEAD = 8
# After this many failures in a row, each further one skips a ticket more.
_PATIENCE = 8
_by_kind = attrgetter("kind")


def sweep(run: Pass, entries: Sequence[Entry], fewest: int) -> Steps[list[Group]]:
    """At least `fewest` full groups of neighbours, with their tickets marked as gone, or else none.

    It may miss some groups, so it never has the last word.
    """
    rules = run.rules
    kinds: Counter[Kind] = Counter()
    for chunk in chunks(entries):
        kinds.update(map(_by_kind, chunk))
        if run.meter.spend(len(chunk) // 8):
            yield None
    if ceiling(rules.lobbies, kinds, fewest) < fewest * rules.size:
        return []
    ordered = yield from sort_in_steps(entries, by_rating)
    lanes = yield from by_lane(ordered, run.meter)
    groups: list[Group] = []
    spread = ordered[-1].rating - ordered[0].rating
    largest = max(kind.size for kind in kinds)
    for share in _WIDTHS[-1:] if len(lanes) == len(kinds) == 1 else _WIDTHS:
        widths = [min(limits.window, spread) * share for limits in rules.levels]
        for lane in list(lanes):
            line = lanes[lane] = waiting(lanes[lane])
            if run.meter.spend(1 + len(line) // 16):
                yield None
            if len(line) * largest < rules.size:
                del lanes[lane]
            else:
                yield from _sweep_line(run, line, widths, groups)
    if len(groups) >= fewest:
        return groups
    for group in groups:
        for entry in group.entries:
            entry.gone = False
    return []


def _sweep_line(run: Pass, line: list[Entry], widths: list[float], groups: list[Group]) -> Steps[None]:
    rules, meter, now_ms = run.rules, run.meter, run.now_ms
    lobbies, size = rules.lobbies, rules.size
    governing = min if rules.by_newest else max
    ahead = size * _LOOKAHEAD
    unsettled = run.laned < len(rules.queue.overlap)
    cost = 1 + len(rules.layout) ** 2 // 8
    resume = failures = 0
    for start, first in enumerate(line):
        if first.gone or start < resume:
            continue
        top = first.rating + widths[first.level]
        lobby = lobbies.empty
        chosen: list[Entry] = []
        wary = False
        for entry in line[start : start + ahead]:
            if entry.rating > top:
                break
            if entry.gone:
                continue
            try:
                grown = lobby.after[entry.kind]
            except KeyError:
                grown = lobbies.add(lobby, entry.kind)
            if grown is None:
                continue
            if wary or entry.wary:
                if any(kept_apart(entry.ticket, other.ticket, now_ms) for other in chosen):
                    continue
                wary = True
            if unsettled and not shares_values(run, [*chosen, entry]):
                continue
            chosen.append(entry)
            lobby = grown
            if lobby.players == size:
                break
        if meter.spend(2 + len(chosen) * cost):
            yield None
        # Starting again one ticket further on would nearly repeat a long failure.
        failures += 1
        resume = start + 1 + min(failures // _PATIENCE, ahead) + len(chosen) // (2 * _PATIENCE)
        if lobby.players < size:
            continue
        limits = rules.levels[governing([entry.level for entry in chosen])]
        if chosen[-1].rating - first.rating > limits.window:
            continue
        group: Group | None = Group(chosen, lobby, limits)
        if limits.limit_balance:
            group = yield from judge(run, Goal(first, limits, lobbies, size, size, 0, 0), chosen, lobby)
        if group is not None:
            groups.append(group)
            resume = failures = 0
            for entry in chosen:
                entry.gone = True
