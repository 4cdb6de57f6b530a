"""A crowded pool, matched in a sweep up the ratings: far cheaper and tighter than a search for each ticket.

The lowest ticket left takes the next ones that fit. A role in surplus falls behind and so is taken first,
which leaves those who accept several roles to fill whichever is short.
"""

import math
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from matchmaker.matching.groups import Goal, Group, ceiling, judge, shares_values
from matchmaker.matching.intake import Entry, Lane, Pass, by_rating
from matchmaker.matching.lobby import Lobby
from matchmaker.matching.meter import Steps, chunks, sort_in_steps
from matchmaker.matching.pairs import kept_apart
from matchmaker.matching.pool import by_lane, waiting
from matchmaker.matching.seats import Kind

# With less than this share of the players seatable, the surplus would fall a whole window behind.
_AMPLE = 0.97
# Sweeps at these shares of the window then spend a scarce role on near groups before distant ones.
_NARROW_FIRST = (0.1, 0.3, 1.0)
# A group looks this many tickets ahead for each of its seats.
_LOOKAHEAD = 16
# After this many failures in a row, each further one skips a ticket more.
_PATIENCE = 16
# With a group in hand, the ticket's other lanes are tried for a tighter one this long.
_STEPS_PER_SEAT_TO_IMPROVE = 10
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
    matches = sum(kind.size * count for kind, count in kinds.items()) // rules.size
    ample = ceiling(rules.lobbies, kinds, matches) >= _AMPLE * matches * rules.size
    ordered = yield from sort_in_steps(entries, by_rating)
    spread = ordered[-1].rating - ordered[0].rating
    groups: list[Group] = []
    for share in (1.0,) if ample else _NARROW_FIRST:
        widths = [min(limits.window, spread) * share for limits in rules.levels]
        yield from _sweep_once(run, waiting(ordered), widths, groups, max(kind.size for kind in kinds))
    if len(groups) >= fewest:
        return groups
    for group in groups:
        for entry in group.entries:
            entry.gone = False
    return []


class _Line:
    """The tickets of one lane by rating, and how far the sweep has come along them."""

    __slots__ = ("entries", "failures", "position", "resume")

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.position = self.resume = self.failures = 0


def _sweep_once(
    run: Pass, ordered: list[Entry], widths: list[float], groups: list[Group], largest: int
) -> Steps[None]:
    rules, meter = run.rules, run.meter
    lanes = yield from by_lane(ordered)
    lines: dict[Lane, _Line] = {
        lane: _Line(own) for lane, own in lanes.items() if len(own) * largest >= rules.size
    }
    ahead = rules.size * _LOOKAHEAD
    for first in ordered if lines else ():
        if first.gone:
            continue
        best: Group | None = None
        top = first.rating + widths[first.level]
        stop = math.inf
        for lane in first.lanes:
            if meter.steps > stop:
                break
            if meter.spend(1):
                yield None
            if (line := lines.get(lane)) is None:
                continue
            start = line.position = line.entries.index(first, line.position)
            if start < line.resume:
                continue
            chosen, places, rooms = _gather(run, line.entries[start : start + ahead], top)
            if meter.spend(len(chosen) * (2 + len(rooms) // 8)):
                yield None
            if group := (yield from _as_group(run, chosen, places, rooms)):
                best, top, line.failures = group, chosen[-1].rating - 1, 0
                stop = min(stop, meter.steps + _STEPS_PER_SEAT_TO_IMPROVE * rules.size)
            elif best is None:
                # Starting again one ticket further on would nearly repeat a long failure.
                line.failures += 1
                line.resume = start + 1 + min(line.failures // _PATIENCE, ahead) + len(chosen) // _PATIENCE
        if best is not None:
            groups.append(best)
            for entry in best.entries:
                entry.gone = True


def _gather(run: Pass, entries: list[Entry], top: float) -> tuple[list[Entry], list[int], list[int]]:
    """Seats each ticket on the first team with room, until the match is full or the ratings pass `top`."""
    seats, now_ms = run.rules.seats, run.now_ms
    rooms, guards, free = list(seats.rooms), seats.guards, list(seats.sizes)
    open_teams = list(range(len(rooms)))
    unsettled = run.laned < len(run.rules.queue.overlap)
    chosen: list[Entry] = []
    places: list[int] = []
    wary: list[Entry] = []
    for entry in entries:
        if entry.gone:
            continue
        if entry.rating > top:
            break
        loads = entry.kind.loads
        for team in open_teams:
            room = rooms[team] - loads[team]
            if room & guards[team] == guards[team] and loads[team]:
                break
        else:
            continue
        if wary or entry.wary:
            others = chosen if entry.wary else wary
            run.meter.steps += 2 * len(others)
            if any(kept_apart(entry.ticket, other.ticket, now_ms) for other in others):
                continue
        if unsettled and not shares_values(run, [*chosen, entry]):
            continue
        if entry.wary:
            wary.append(entry)
        chosen.append(entry)
        places.append(team)
        rooms[team] = room
        free[team] -= entry.kind.size
        if not free[team]:
            open_teams.remove(team)
            if not open_teams:
                break
    return chosen, [] if open_teams else places, rooms


def _as_group(run: Pass, chosen: list[Entry], places: list[int], rooms: list[int]) -> Steps[Group | None]:
    rules = run.rules
    if not places:
        return None
    levels = [entry.level for entry in chosen]
    limits = rules.levels[min(levels) if rules.by_newest else max(levels)]
    if chosen[-1].rating - chosen[0].rating > limits.window:
        return None
    lobby = Lobby(tuple(map(_by_kind, chosen)), tuple(places), tuple(rooms))
    if not limits.limit_balance:
        return Group(chosen, lobby, limits)
    return (
        yield from judge(
            run, Goal(chosen[0], limits, rules.lobbies, rules.size, rules.size, 0, 0), chosen, lobby
        )
    )
