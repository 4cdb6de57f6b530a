"""The best match of which one ticket, the anchor, is the oldest."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from heapq import nsmallest
from typing import Any

from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.solver.bitsets import bitset, numbers_in
from matchmaker.matching.solver.cases import Case, Cases
from matchmaker.matching.solver.descent.filling import Descent
from matchmaker.matching.solver.filters.base import join_all
from matchmaker.matching.solver.goals import Found, Goal, Teams
from matchmaker.matching.solver.judge import Judge
from matchmaker.rules.shapes import LineupRule

# With a match in hand, each case is searched for a better one for this long. In a large pool the nearest
# tickets are near already.
_STEPS_TO_IMPROVE = 3_000
_STEPS_TO_IMPROVE_IF_LARGE = 700
_LARGE_POOL = 2_000
_STEPS_PER_SEAT = 20
# Under a graded preference, this many candidates are sorted by it.
_SORTED_CANDIDATES = 256
_MAX_REMEMBERED = 10_000
_JUST_UNDER = 1e-7


class Search:
    def __init__(self, cases: Cases, goal: Goal, anchor: int, candidates: int, tight: bool) -> None:
        self.cases, self.goal, self.anchor, self.candidates = cases, goal, anchor, candidates
        self.index = cases.index
        self.judge = Judge(self.index, goal, tight)
        self.best: Found | None = None
        self._level = self.index.entries[anchor].level
        self._judged: set[int] = set()
        self._descent: Descent | None = None
        # Once it has searched: no match of the anchor has more players.
        self.most_players: int | None = None

    def find_any(self, one_of: int = 0) -> Steps[None]:
        """Sets `best`, unless there is no match (with one of `one_of`, if given). It may take long."""
        descents = []
        for case in self._usable(self.cases.legal(self._level)):
            candidates = self._beside_anchor(case)
            if candidates is None:
                continue
            if candidates.bit_count() < EXACT_TICKETS and not self.goal.opening:
                descents.append(self._try_every_set(case, candidates))
            else:
                descent = Descent(case, self.goal, self.anchor, self._consider)
                descent.one_of = one_of
                descents.append(self._until_found(descent, candidates))
        # In turns, so that one hard case does not hide an easy one.
        turns = deque(descents)
        while turns and not self.best:
            steps = turns.popleft()
            for _ in steps:
                yield None
                turns.append(steps)
                break

    def improve(self) -> Steps[None]:
        """Exact among a few candidates. Among many, it takes a bounded number of steps."""
        legal = [(case, self._beside_anchor(case)) for case in self._usable(self.cases.legal(self._level))]
        if not self.goal.opening and all((some or 0).bit_count() < EXACT_TICKETS for _, some in legal):
            for case, candidates in legal:
                if candidates is not None:
                    yield from self._try_every_set(case, candidates, to_the_end=True)
            return
        steps = _STEPS_TO_IMPROVE if len(self.index.tickets) < _LARGE_POOL else _STEPS_TO_IMPROVE_IF_LARGE
        steps += _STEPS_PER_SEAT * self.goal.players
        for case in self._usable(self.cases.best_first(self._level)):
            if self.best and case.floor <= self.best.rank[0]:
                self._descent = Descent(case, self.goal, self.anchor, self._consider, self._picker(case))
                if self.judge.by_cost:
                    self._descent.widest = self.best.rank[0] - case.floor
                self._descent.last_step = self.index.run.meter.steps + steps
                yield from self._descent.run(self.candidates)

    def _usable(self, cases: list[Case]) -> Iterator[Case]:
        goal = self.goal
        for case in cases:
            if goal.opening or (case.limits.bots if goal.bots else goal.players >= case.limits.min_players):
                yield case

    def _beside_anchor(self, case: Case) -> int | None:
        """The candidates that the match-wide filters allow with the anchor; None if they are too few."""
        index, anchor = self.index, self.anchor
        index.run.meter.steps += 5
        if not case.admitted >> anchor & 1:
            return None
        candidates, states = join_all(case.filters, case.states, anchor, self.candidates & case.admitted)
        bounds = [each.most_players(state, candidates) for each, state in zip(case.filters, states)]
        players = int(min([index.players.total(candidates), *bounds])) + index.sizes[anchor]
        self.most_players = max(self.most_players or 0, players)
        return candidates if players >= self.goal.players else None

    def _until_found(self, descent: Descent, candidates: int) -> Steps[None]:
        def consider(teams: Teams, case: Case) -> Steps[None]:
            yield from self._consider(teams, case)
            descent.stopped = self.best is not None

        descent.found = consider
        return descent.run(candidates)

    def _consider(self, teams: Teams, case: Case) -> Steps[None]:
        numbers = [number for team in teams for number in team]
        if self.goal.opening:
            self._keep(self.judge.backfill(teams, case))
        elif (bits := bitset(numbers)) & self.index.waiting == bits and bits not in self._judged:
            # A larger group's splits are not all tried, so it may pass when it comes up in other teams.
            if len(numbers) <= EXACT_TICKETS and len(self._judged) < _MAX_REMEMBERED:
                self._judged.add(bits)
            self._keep((yield from self.judge.new_match(numbers, teams, self.best)))
        if self.best and (descent := self._descent):
            descent.widest = self.best.rank[0] - case.floor - _JUST_UNDER if self.judge.by_cost else math.inf
            # Taken in order of age, the first valid group is the oldest or close to it.
            descent.stopped = descent.widest < 0 or (
                not self.judge.by_cost and set(self.best.numbers) == set(numbers)
            )

    def _keep(self, found: Found | None) -> None:
        if found and (self.best is None or found.rank < self.best.rank):
            self.best = found

    def _try_every_set(self, case: Case, candidates: int, to_the_end: bool = False) -> Steps[None]:
        """The most promising first, so that few of them have to be divided into teams."""
        index, graded = self.index, self.index.run.rules.named_rules.graded
        needed = self.goal.players - index.sizes[self.anchor]
        states = join_all(case.filters, case.states, self.anchor, 0)[1]
        ranked = sorted(
            (self.judge.rank(each), each)
            for each in self._sets(case, [self.anchor], candidates, states, needed)
        )
        for rank, numbers in ranked:
            if index.run.meter.spend(10):
                yield None
            if self.best and (not to_the_end or (rank >= self.best.rank and not graded)):
                return
            if (bits := bitset(numbers)) & index.waiting == bits and bits not in self._judged:
                self._judged.add(bits)
                if teams := self._seat(numbers):
                    self._keep((yield from self.judge.new_match(numbers, teams, self.best)))

    def _sets(
        self, case: Case, chosen: list[int], candidates: int, states: list[Any], needed: int
    ) -> Iterator[list[int]]:
        index = self.index
        if not needed and all(each.complete(state) for each, state in zip(case.filters, states)):
            yield chosen
        while needed and index.players.total(candidates) >= needed:
            number = candidates.bit_length() - 1
            candidates ^= 1 << number
            index.run.meter.steps += 3
            if index.sizes[number] <= needed:
                left, joined = join_all(case.filters, states, number, candidates)
                yield from self._sets(case, [*chosen, number], left, joined, needed - index.sizes[number])

    def _seat(self, numbers: list[int]) -> Teams | None:
        """One way to seat them by size, side and role."""
        lobbies = self.index.run.rules.lobbies
        kinds = [self.index.entries[number].kind for number in numbers]
        lobby = lobbies.empty
        for kind in kinds:
            if (grown := lobbies.add(lobby, kind)) is None:
                return None
            lobby = grown
        teams: Teams = [[] for _ in lobby.rooms]
        for number, team in zip(numbers, lobby.places_of(kinds)):
            teams[team].append(number)
        return teams

    def _picker(self, case: Case) -> Callable[[int], int] | None:
        """Which candidate to try first, if not the nearest in rating."""
        index = self.index
        if not self.judge.by_cost:
            return index.by_age.lowest
        graded = [
            (each.weight, each.rule.distance, clock)
            for each in index.run.rules.named_rules.graded
            if isinstance(each.rule, LineupRule) and (clock := each.clock(case.waits))
        ]
        if not graded:
            return None
        anchor, rating = index.tickets[self.anchor], index.ratings[self.anchor]

        def distance(number: int) -> tuple[float, int]:
            other = index.tickets[number]
            own = sum([weight * measure(anchor, other, clock) for weight, measure, clock in graded])
            return own + abs(other.rating - rating), index.entries[number].age

        near = nsmallest(
            _SORTED_CANDIDATES,
            numbers_in(self._beside_anchor(case) or 0),
            key=lambda number: abs(index.ratings[number] - rating),
        )
        order = sorted(near, key=distance)
        index.run.meter.steps += 3 * len(order)
        return lambda bits: next((n for n in order if bits >> n & 1), index.nearest(bits, rating))
