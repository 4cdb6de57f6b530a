"""The best match for one ticket, over every lane that it can play in."""

import math
from collections.abc import Sequence
from dataclasses import replace

from matchmaker.matching.fairness import balanced
from matchmaker.matching.meter import Steps
from matchmaker.matching.neighbours import Filter, Shelves, nearest, oldest, supply
from matchmaker.matching.pairs import kept_apart
from matchmaker.matching.pool import Entry, Pass, Pool
from matchmaker.matching.search import (
    Goal,
    Group,
    ceiling,
    judge,
    oldest_group,
    shares_values,
    tightest_group,
)

# Once a group is found, at most this many lanes are compared.
_MAX_LANES_COMPARED = 128


class Finder:
    """Searches one pool for one sort of match: full, with bots, or short-handed."""

    def __init__(self, run: Pass, pool: Pool, *, bots: bool = False, short: bool = False) -> None:
        self.run, self.pool, self.bots, self.short = run, pool, bots, short
        # The pool only shrinks, so a ticket can do no better than its twin did before.
        self._ceilings: dict[tuple[object, ...], int] = {}

    def known_ceiling(self, anchor: Entry) -> int:
        return self._ceilings.get(_twin(anchor), self.run.rules.size)

    def find(self, anchor: Entry, tight: bool) -> Steps[Group | None]:
        """The fullest group with `anchor` in it: the tightest such, or else the one that waited longest."""
        run, rules = self.run, self.run.rules
        lanes = self.pool.lanes_for(anchor)
        best: Group | None = None
        possible = 0
        run.meter.begin_search()
        for goal, level in self._goals(anchor):
            radius = goal.limits.window
            if anchor.ticket.max_gap is not None:
                radius = min(radius, anchor.ticket.max_gap)
            for number, lane in enumerate(lanes):
                if run.meter.left <= 0 or (best and number >= _MAX_LANES_COMPARED):
                    break
                shelves = self.pool.shelves_in(lane)
                if run.meter.spend(3 + 2 * len(shelves)):
                    yield None
                counts = supply(shelves, anchor.rating - radius, anchor.rating + radius)
                most = min(goal.most, ceiling(rules.lobbies, counts))
                if most < goal.fewest:
                    continue
                possible = max(possible, most)
                if best is not None:
                    goal.fewest = max(goal.fewest, best.lobby.players)
                found = yield from self._in_lane(goal, shelves, radius, self._filter(anchor, level), tight)
                if found and (best is None or self._better(found, best, tight)):
                    best = found
        if run.meter.left > 0 and (best is None or self.bots or self.short):
            self._ceilings[_twin(anchor)] = (best.lobby.players if best else 0) if anchor.plain else possible
        run.meter.end_search()
        return best

    def _goals(self, anchor: Entry) -> list[tuple[Goal, int]]:
        """Each set of limits that could govern the anchor's match, with the level that others must have."""
        rules = self.run.rules
        goals: list[tuple[Goal, int]] = []
        for level in range(anchor.level + 1) if rules.by_newest else [anchor.level]:
            limits = rules.levels[level]
            fewest = limits.min_players if self.short else 1 if self.bots else rules.size
            most = rules.size - (self.bots or self.short)
            if (
                fewest <= most
                and (limits.bots or not self.bots)
                and not (goals and goals[-1][0].limits == limits)
            ):
                goal = Goal(
                    anchor, limits, rules.lobbies, fewest, most, anchor.rating, anchor.rating, self.bots
                )
                goals.append((goal, level if rules.by_newest else 0))
        return goals

    def _filter(self, anchor: Entry, level: int) -> Filter:
        run, ticket = self.run, anchor.ticket
        unsettled = run.laned < len(run.rules.queue.overlap)

        def admits(entry: Entry) -> bool:
            if entry is anchor or entry.level < level:
                return False
            if (anchor.wary or entry.wary) and kept_apart(ticket, entry.ticket, run.now_ms):
                return False
            return not unsettled or shares_values(run, (anchor, entry))

        return admits

    def _better(self, a: Group, b: Group, tight: bool) -> bool:
        tie_break = self.run.rules.queue.tie_break
        return a.closeness(tie_break) < b.closeness(tie_break) if tight else a.seniority() < b.seniority()

    def _in_lane(
        self, goal: Goal, shelves: Shelves, radius: float, admits: Filter, tight: bool
    ) -> Steps[Group | None]:
        run, anchor, lobbies = self.run, goal.anchor, goal.lobbies
        alone = lobbies.add(lobbies.empty, anchor.kind)
        shelves = [(kind, shelf) for kind, shelf in shelves if alone and lobbies.add(alone, kind)]
        if goal.fewest == run.rules.size == anchor.kind.size + 1 == 2:
            return (yield from self._closest_partner(goal, shelves, radius, admits))
        low, high = anchor.rating - radius, anchor.rating + radius
        near = yield from nearest(shelves, anchor.rating, low, high, admits, run.meter)
        if tight and goal.fewest == goal.most:
            return (yield from tightest_group(run, goal, near))
        found = yield from oldest_group(run, goal, near)
        if found is None:
            return None
        goal = replace(goal, fewest=found.lobby.players, most=found.lobby.players)
        if tight:
            return (yield from tightest_group(run, goal, near)) or found
        known = set(near)
        seniors = yield from oldest(shelves, low, high, lambda e: e not in known and admits(e), run.meter)
        if not seniors:
            return found
        older = yield from oldest_group(run, goal, near + seniors)
        return older if older and older.seniority() < found.seniority() else found

    def _closest_partner(
        self, goal: Goal, shelves: Shelves, radius: float, admits: Filter
    ) -> Steps[Group | None]:
        run, anchor, rating = self.run, goal.anchor, goal.anchor.rating
        by_lowest = run.rules.queue.tie_break == "lowest_rating"
        best: Entry | None = None
        best_rank = (math.inf, 0, 0)
        for _, shelf in shelves:
            for side in (shelf.downward(rating, rating - radius), shelf.upward(rating + 1, rating + radius)):
                for entry in side:
                    if run.meter.spend(2):
                        yield None
                    if not entry.gone:
                        rank = (
                            abs(entry.rating - rating),
                            entry.rating if by_lowest else 0,
                            entry.ticket.seq,
                        )
                        if rank > best_rank:
                            break
                        if admits(entry) and self._fair(goal, (anchor, entry)):
                            best, best_rank = entry, rank
                            break
                    if run.meter.left <= 0:
                        break
        alone = goal.lobbies.add(goal.lobbies.empty, anchor.kind)
        if best is None or alone is None or (lobby := goal.lobbies.add(alone, best.kind)) is None:
            return None
        return (yield from judge(run, goal, [anchor, best], lobby))

    def _fair(self, goal: Goal, pair: Sequence[Entry]) -> bool:
        if not goal.limits.limit_balance:
            return True
        self.run.meter.spend(10)
        return balanced(self.run.rules, goal.limits, [[entry] for entry in pair], bots=False)


def _twin(entry: Entry) -> tuple[object, ...]:
    return entry.kind, entry.rating, entry.level, entry.lanes, entry.ticket.max_gap
