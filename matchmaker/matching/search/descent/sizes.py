"""How many players each team may get, on the way to a match of a given size."""

import math
from collections.abc import Sequence

from matchmaker.matching.search.cases import Case
from matchmaker.matching.search.goals import Goal


class TeamSizes:
    """It may allow too much, since a complete match is checked again, but never too little."""

    def __init__(self, case: Case, goal: Goal, lone: bool) -> None:
        rules, limits = case.index.rules, case.limits
        self._free, self._players = goal.free, goal.players
        self._sizes = rules.seats.sizes
        self._full = goal.players == sum(goal.free)
        bound = not (goal.bots or goal.opening)
        self._packs = rules.packs and not goal.opening
        self._least = limits.min_sizes if bound else [0] * len(goal.free)
        self._gap = limits.max_size_gap if bound and not (lone and limits.min_players == 1) else math.inf
        self._needs_opponent = bound and limits.min_players > 1 and len(goal.free) > 1
        self._alike = case.index.teams_alike and not goal.opening
        self.interchangeable = self._alike and self._full
        self._known: dict[tuple[object, ...], list[int]] = {}

    @classmethod
    def of(cls, case: Case, goal: Goal, party: int) -> "TeamSizes":
        key = (goal.players, goal.bots, party == goal.players, case.index.teams_alike)
        if key not in case.memo:
            case.memo[key] = cls(case, goal, lone=key[2])
        sizes: TeamSizes = case.memo[key]
        return sizes

    def orders(self) -> list[tuple[int, list[int]]]:
        """Each team that the anchor might be on, and the order in which to fill the teams then."""
        teams = sorted(range(len(self._free)), key=lambda team: -self._free[team])
        if self._alike:
            return [(0, teams)]
        # A small team has few ways to be filled, so a rule that it cannot meet shows early.
        sizes = self._sizes
        return [(home, sorted(teams, key=lambda team: (sizes[team], team != home))) for home in teams]

    def fewest(self, team: int) -> int:
        return max(self._least[team], self._free[team] - (sum(self._free) - self._players))

    def may_stay_empty(self, teams: Sequence[int]) -> bool:
        return not any(self._least[team] for team in teams)

    def allowed(self, order: Sequence[int], needed: int, closed: Sequence[int]) -> list[int]:
        """For the next team in `order`, given the sizes of those before it. The preferred size is first."""
        team, later = order[len(closed)], order[len(closed) + 1 :]
        if self._full:
            return [self._free[team]]
        empty = [self._free[t] - size for t, size in zip(order, closed) if size or not self._packs]
        empty = [min(empty), max(empty)] if empty else []
        key = (team, tuple(later), needed, *empty)
        if key not in self._known:
            spare = (sum([self._free[t] for t in (team, *later)]) - needed) / (len(later) + 1)
            ideal = math.inf if self._packs else self._free[team] - spare
            sizes = range(self._least[team], min(self._free[team], needed) + 1)
            sizes_left = [size for size in sizes if self._feasible(team, size, later, needed - size, empty)]
            self._known[key] = sorted(sizes_left, key=lambda size: (abs(size - ideal), -size))
        return self._known[key]

    def _feasible(self, team: int, size: int, later: Sequence[int], rest: int, empty: list[int]) -> bool:
        if self._needs_opponent and size == self._players:
            return False
        if size or not self._packs:
            empty = [*empty, self._free[team] - size]
        most, least = max(empty, default=-math.inf), min(empty, default=math.inf)
        if most - least > self._gap:
            return False
        lows = [max(self._least[t], 0 if self._packs else self._free[t] - least - self._gap) for t in later]
        highs = [max(min(self._free[t], self._free[t] - most + self._gap), 0) for t in later]
        return sum(lows) <= rest <= sum(highs)
