"""The best match for one ticket, over every bucket that it can play in."""

import math
from collections.abc import Sequence
from dataclasses import replace

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.index import Pool
from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.pool.neighbours import Filter, RatingLists, nearest, oldest, supply
from matchmaker.matching.queue_rules import Limits
from matchmaker.matching.search.exhaustive import oldest_group, tightest_group
from matchmaker.matching.search.groups import Goal, Group, ceiling
from matchmaker.matching.teams.splits import balanced

# Once a group is found, the ticket's other buckets are searched for a better one this long.
_STEPS_TO_IMPROVE = 30_000
# Many kinds mean many neighbours, and listing them must not use up the search.
_STEPS_PER_NEIGHBOUR = 2


class Finder:
    """Searches one pool for one sort of match: full, with bots, or short-handed."""

    def __init__(self, run: Pass, pool: Pool, *, bots: bool = False, short: bool = False) -> None:
        self.run, self.pool, self.bots, self.short = run, pool, bots, short
        self.most = run.rules.size - (bots or short)
        # Whether the last search ran out of steps.
        self.gave_up = False
        # The most players that a like ticket's match could have. It stays true, as the pool only shrinks.
        self._ceilings: dict[tuple[object, ...], int] = {}
        self._regimes: dict[int, list[tuple[Limits, int, int]]] = {}

    def known_ceiling(self, anchor: Entry) -> int:
        """No match of this ticket has more players."""
        return self._ceilings.get(_twin(anchor), self.most)

    def count_ceiling(self, anchor: Entry) -> Steps[int]:
        """The same, brought up to date by counting its neighbours, which is far cheaper than a search."""
        possible = 0
        self.run.meter.begin_search()
        for limits, fewest, _ in self._regimes_of(anchor):
            for bucket in self.pool.buckets_for(anchor):
                most = self._count(anchor, self.pool.lists_in(bucket), limits)
                possible = max(possible, most if most >= fewest else 0)
                if self.run.meter.spend(1):
                    yield None
                if possible == self.most or self.run.meter.left <= 0:
                    self.run.meter.end_search()
                    return self.known_ceiling(anchor)
        self.run.meter.end_search()
        possible = self._ceilings[_twin(anchor)] = min(possible, self.known_ceiling(anchor))
        return possible

    def find(self, anchor: Entry, tight: bool) -> Steps[Group | None]:
        """The fullest group with `anchor` in it: the tightest such, or else the one that waited longest."""
        meter, lobbies, rating = self.run.meter, self.run.rules.lobbies, anchor.rating
        buckets = self.pool.buckets_for(anchor)
        best: Group | None = None
        possible, stop = 0, math.inf
        meter.begin_search()
        for limits, fewest, level in self._regimes_of(anchor):
            for bucket in buckets:
                if meter.left <= 0 or meter.steps > stop:
                    break
                if meter.spend(3):
                    yield None
                lists = self.pool.lists_in(bucket)
                fewest = max(fewest, best.lobby.players) if best else fewest
                # Looking for one partner takes no longer than counting them.
                most = self._count(anchor, lists, limits) if self.run.rules.size > 2 else self.most
                if most < fewest:
                    continue
                possible = max(possible, most)
                goal = Goal(anchor, limits, lobbies, fewest, most, rating, rating, self.bots)
                found = yield from self._in_bucket(goal, lists, self._filter(anchor, level), tight)
                if found and (best is None or self._better(found, best, tight)):
                    best = found
                    if found.lobby.players == self.most:
                        stop = min(stop, meter.steps + _STEPS_TO_IMPROVE)
        self.gave_up = meter.left <= 0
        self.run.unsure |= best is None and self.gave_up
        if not self.gave_up and (best is None or best.lobby.players < self.most):
            self._ceilings[_twin(anchor)] = (
                (best.lobby.players if best else 0) if anchor.interchangeable else possible
            )
        # A search that made a full match is not charged to the reserve, which is kept for the hard ones.
        if best is None or self.bots or self.short:
            meter.end_search()
        return best

    def _regimes_of(self, anchor: Entry) -> list[tuple[Limits, int, int]]:
        """The limits that could govern the anchor's match, its fewest players, and the level others need."""
        if anchor.level not in self._regimes:
            rules = self.run.rules
            regimes: dict[Limits, tuple[Limits, int, int]] = {}
            for level in range(anchor.level + 1) if rules.by_newest else [anchor.level]:
                limits = rules.levels[level]
                fewest = limits.min_players if self.short else 1 if self.bots else rules.size
                if fewest <= self.most and (limits.bots or not self.bots):
                    regimes.setdefault(limits, (limits, fewest, level if rules.by_newest else 0))
            self._regimes[anchor.level] = list(regimes.values())
        return self._regimes[anchor.level]

    def _count(self, anchor: Entry, lists: RatingLists, limits: Limits) -> int:
        self.run.meter.steps += 3 + 2 * len(lists)
        radius = _radius(anchor, limits)
        counts = supply(lists, anchor.rating - radius, anchor.rating + radius)
        return min(self.most, ceiling(self.run.rules.lobbies, counts))

    def _filter(self, anchor: Entry, level: int) -> Filter:
        run, ticket = self.run, anchor.ticket

        def admits(entry: Entry) -> bool:
            if entry is anchor or entry.level < level:
                return False
            return not ((anchor.picky or entry.picky) and run.kept_apart(ticket, entry.ticket))

        return admits

    def _better(self, a: Group, b: Group, tight: bool) -> bool:
        tie_break = self.run.rules.queue.tie_break
        return a.closeness(tie_break) < b.closeness(tie_break) if tight else a.seniority() < b.seniority()

    def _in_bucket(self, goal: Goal, lists: RatingLists, admits: Filter, tight: bool) -> Steps[Group | None]:
        run, anchor, lobbies = self.run, goal.anchor, goal.lobbies
        radius = _radius(anchor, goal.limits)
        alone = lobbies.add(lobbies.empty, anchor.kind)
        lists = [(kind, rated) for kind, rated in lists if alone and lobbies.add(alone, kind)]
        if goal.fewest == run.rules.size == anchor.kind.size + 1 == 2:
            return (yield from self._closest_partner(goal, lists, radius, admits))
        low, high = anchor.rating - radius, anchor.rating + radius
        near, complete = yield from nearest(lists, anchor.rating, low, high, admits, run.meter)
        run.meter.grant(_STEPS_PER_NEIGHBOUR * len(near))
        search = tightest_group if tight else oldest_group
        found = yield from (search if goal.fewest == goal.most else oldest_group)(run, goal, near)
        if found is None:
            run.unsure |= not complete
            return None
        sized = replace(goal, fewest=found.lobby.players, most=found.lobby.players)
        if tight and goal.fewest < goal.most:
            found = (yield from tightest_group(run, sized, near)) or found
        if tight:
            if not run.rules.by_closeness:
                return found
            low, high = anchor.rating - found.span(), anchor.rating + found.span()
        # The nearest prove that there is a match. Tickets further off may have a better claim to its seats.
        known = set(near)
        seniors = yield from oldest(lists, low, high, lambda e: e not in known and admits(e), run.meter)
        rival = (yield from search(run, sized, near + seniors)) if seniors else None
        return rival if rival and self._better(rival, found, tight) else found

    def _closest_partner(
        self, goal: Goal, lists: RatingLists, radius: float, admits: Filter
    ) -> Steps[Group | None]:
        run, anchor, rating = self.run, goal.anchor, goal.anchor.rating
        by_lowest = run.rules.queue.tie_break == "lowest_rating"
        best: Entry | None = None
        best_rank = (math.inf, 0, 0)
        for _, rated in lists:
            for side in (rated.downward(rating, rating - radius), rated.upward(rating + 1, rating + radius)):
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
        return Group([anchor, best], lobby, goal.limits)

    def _fair(self, goal: Goal, pair: Sequence[Entry]) -> bool:
        if not goal.limits.limit_balance:
            return True
        self.run.meter.steps += 10
        return balanced(self.run.rules, goal.limits, [[entry] for entry in pair], bots=False)


def _radius(anchor: Entry, limits: Limits) -> float:
    return limits.window if anchor.ticket.max_gap is None else min(limits.window, anchor.ticket.max_gap)


def _twin(entry: Entry) -> tuple[object, ...]:
    return entry.kind, entry.rating, entry.level, entry.buckets, entry.ticket.max_gap
