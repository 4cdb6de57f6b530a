"""The best group that one ticket can form with some of its neighbours."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import accumulate

from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.intake import Entry, Pass, by_age, by_rating, by_seq
from matchmaker.matching.search.groups import Goal, Group, ceiling, judge
from matchmaker.matching.search.lobby import Lobby
from matchmaker.matching.search.squads import squad_by_squad
from matchmaker.matching.teams.seats import Kind

# Before a large match is tried squad by squad, the search by age gets this many steps per seat.
_STEPS_BY_AGE = 100
# With a group in hand, better ones are looked for this long.
_STEPS_TO_IMPROVE = 20_000


def oldest_group(run: Pass, goal: Goal, near: list[Entry]) -> Steps[Group | None]:
    """Tries every widest stretch of ratings that the window allows."""
    near = sorted(near, key=by_rating)
    ratings = [entry.rating for entry in near]
    window = goal.limits.window
    best: Group | None = None
    reached, stop = -1, math.inf
    for low in sorted({goal.low, *ratings[: bisect_left(ratings, goal.low)]}):
        end = bisect_right(ratings, low + window)
        if end == reached or goal.high - low > window:
            continue
        reached = end
        found = yield from _first_fullest(
            run, goal, sorted(near[bisect_left(ratings, low) : end], key=by_age)
        )
        if found and (best is None or found.seniority() < best.seniority()):
            best, goal = found, replace(goal, fewest=found.lobby.players)
            stop = min(stop, run.meter.steps + _STEPS_TO_IMPROVE)
        if run.meter.left <= 0 or (run.meter.steps > stop and len(near) > EXACT_TICKETS):
            break
    return best


def tightest_group(run: Pass, goal: Goal, near: list[Entry]) -> Steps[Group | None]:
    """Slides a range of ratings upwards: its top rises until a group fits, and then its bottom rises."""
    near = sorted(near, key=by_rating)
    ratings = [entry.rating for entry in near]
    players = [goal.anchor.kind.size, *[entry.kind.size for entry in near]]
    before = list(accumulate(players))
    lows = sorted({goal.low, *ratings[: bisect_left(ratings, goal.low)]}, reverse=True)
    highs = sorted({goal.high, *ratings[bisect_left(ratings, goal.high) :]}, reverse=True)
    tie_break, widest = run.rules.queue.tie_break, goal.limits.window
    best: Group | None = None
    stop = math.inf
    while lows and highs and run.meter.left > 0 and (run.meter.steps < stop or len(near) <= EXACT_TICKETS):
        if highs[-1] - lows[-1] > widest:
            lows.pop()
            continue
        start, end = bisect_left(ratings, lows[-1]), bisect_right(ratings, highs[-1])
        found = None
        if before[end] - before[start] + players[0] >= goal.fewest:
            found = yield from _first_fullest(run, goal, sorted(near[start:end], key=by_seq))
        if found is None:
            highs.pop()
            continue
        lows.pop()
        if best is None or found.closeness(tie_break) < best.closeness(tie_break):
            best, widest = found, found.span()
            stop = min(stop, run.meter.steps + _STEPS_TO_IMPROVE)
    return best


def _first_fullest(run: Pass, goal: Goal, stretch: list[Entry]) -> Steps[Group | None]:
    """The fullest valid group among tickets that are all within the window, preferring earlier ones."""
    if run.meter.spend(5 + len(stretch)):
        yield None
    anchor, lobbies = goal.anchor, goal.lobbies
    lobby = lobbies.add(lobbies.empty, anchor.kind)
    if lobby is None:
        return None
    counts: dict[Kind, int] = {anchor.kind: 1}
    plain: dict[Kind, int] = {anchor.kind: 1}
    options = []
    # Once a match's worth of interchangeable tickets is on offer, later ones of that kind add nothing.
    for entry in stretch:
        kind = entry.kind
        if plain.get(kind, 0) < kind.cap:
            options.append(entry)
            plain[kind] = plain.get(kind, 0) + entry.interchangeable
            counts[kind] = min(counts.get(kind, 0) + 1, kind.cap)
    most = min(goal.most, ceiling(lobbies, counts))
    if most < goal.fewest:
        return None
    supply = (lobbies, anchor.kind, goal.fewest, most, goal.limits, goal.bots, frozenset(counts.items()))
    if supply in run.hopeless:
        return None
    descent = _Descent(run, goal, options, most)
    yield from descent.extend(lobby, 0)
    if descent.best is None and descent.cut_short and goal.fewest == lobbies.free and not goal.backfill:
        squads = yield from squad_by_squad(run, anchor, options)
        if squads is not None:
            return (yield from judge(run, goal, *squads))
    if descent.best is None and descent.refusals:
        run.unsure |= descent.cut_short
    elif descent.best is None and run.meter.left > 0:
        run.hopeless.add(supply)
    return descent.best


class _Descent:
    """Depth first, taking each ticket before trying without it."""

    def __init__(self, run: Pass, goal: Goal, options: list[Entry], most: int) -> None:
        self.run, self.goal, self.options, self.most = run, goal, options, most
        self.fewest = goal.fewest
        self.chosen = [goal.anchor]
        self.best: Group | None = None
        # What the options from each position on could add, at most.
        self.players = [*accumulate([entry.kind.size for entry in reversed(options)], initial=0)][::-1]
        self.offers = [*accumulate([entry.kind.offers for entry in reversed(options)], initial=0)][::-1]
        # For each seating, the position from which the options could not complete it. A failure that a pair
        # rule or a balance limit had a part in is left out, since other tickets of those kinds may pass.
        self.dead: dict[tuple[int, ...], int] = {}
        self.refusals = 0
        self.cut_short = False
        allowed = run.meter.left
        if len(options) > EXACT_TICKETS < goal.lobbies.free:
            allowed = min(allowed, _STEPS_BY_AGE * goal.lobbies.free + len(options))
        self.stop = run.meter.steps + allowed
        self.cost = 2 if goal.lobbies.free <= EXACT_TICKETS else 5 + len(run.rules.layout) // 2

    def extend(self, lobby: Lobby, start: int, offers: int = 0) -> Steps[None]:
        run, chosen, lobbies = self.run, self.chosen, self.goal.lobbies
        meter, seats = run.meter, lobbies.seats
        offers += chosen[-1].kind.offers
        refusals = self.refusals
        picky = [entry.ticket for entry in chosen if entry.picky]
        unseated: set[Kind] = set()
        for position in range(start, len(self.options) if lobby.players < self.most else start):
            if self.fewest > self.most or lobby.players + self.players[position] < self.fewest:
                break
            entry = self.options[position]
            if entry.kind in unseated:
                continue
            if meter.steps > self.stop:
                self.cut_short = True
                break
            if seats.total - seats.shortage(offers + self.offers[position]) < self.fewest:
                break
            grown = lobbies.add(lobby, entry.kind)
            if meter.spend(self.cost if grown else self.cost * (1 + len(chosen) // 4)):
                yield None
            if grown is None or grown.players > self.most or self.dead.get(grown.key, math.inf) <= position:
                unseated.add(entry.kind)
                continue
            others = [each.ticket for each in chosen] if entry.picky else picky
            meter.steps += 2 * len(others)
            if others and any(run.kept_apart(entry.ticket, other) for other in others):
                self.refusals += 1
                continue
            chosen.append(entry)
            yield from self.extend(grown, position + 1, offers)
            chosen.pop()
        if lobby.players >= self.fewest and (self.best is None or not self.cut_short):
            yield from self._consider(lobby)
        if self.refusals == refusals:
            self.dead[lobby.key] = min(start - 1, self.dead.get(lobby.key, start))

    def _consider(self, lobby: Lobby) -> Steps[None]:
        group = yield from judge(self.run, self.goal, list(self.chosen), lobby)
        if group is None:
            self.refusals += self.goal.limits.limit_balance
        else:
            self.best, self.fewest = group, lobby.players + 1
