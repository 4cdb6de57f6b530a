"""The best match that holds one ticket, the anchor."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from heapq import nsmallest
from itertools import chain, islice
from typing import Any

from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.bitsets import numbers_in
from matchmaker.matching.search.cases import Case, Cases
from matchmaker.matching.search.descent.filling import Descent
from matchmaker.matching.search.descent.mean_wait import surplus_ms
from matchmaker.matching.search.descent.pairs import all_get_on, conflicts_among, within_reach
from matchmaker.matching.search.filters.base import join_all
from matchmaker.matching.search.goals import Found, Goal, Teams
from matchmaker.matching.search.judge import Judge
from matchmaker.matching.search.stretches import stretches
from matchmaker.rules.shapes import LineupRule

# How long a case is searched in the preferred order, and for a cheaper match once there is one. In a large
# pool the nearest tickets are near already.
_STEPS_TO_CHOOSE, _STEPS_TO_CHOOSE_IF_LARGE = 3_000, 700
_STEPS_FOR_A_MEAN = 3_000
_LARGE_POOL = 2_000
_STEPS_PER_SEAT = 20
_CHECKPOINTS_PER_TURN = 3
# Among up to this many candidates, every pair is asked about if the pair rules stand in a large match's way.
_MOST_PAIRED = 1_000
# Under a graded preference, this many candidates are sorted by it.
_SORTED_CANDIDATES = 256
_MOST_KEEPERS = 64
_MAX_REMEMBERED = 2_000
_JUST_UNDER = 1e-7


class Search:
    """For the match that has waited longest, or if `by_cost` for the cheapest."""

    def __init__(self, cases: Cases, goal: Goal, anchor: int, candidates: int, by_cost: bool) -> None:
        self.cases, self.goal, self.anchor, self.candidates = cases, goal, anchor, candidates
        self.index = cases.index
        self.judge = Judge(self.index, goal, by_cost)
        self.best: Found | None = None
        # What a search that found nothing has learnt: that no match of the anchor has more players; that
        # none comes before this time unless another ticket is fresh; and whether the filters alone decided.
        self.most_players = goal.players
        self.retry_ms = math.inf
        self.decided_by_filters = True
        self._judged: set[frozenset[int]] = set()
        # How many large groups it has found no valid split for. Each takes long, and the next is much alike.
        self.large_groups_refused = 0
        self._cannot_improve = False
        self.loosely_allowed = 0

    def may_succeed(self) -> bool:
        """Quickly, whether even the loosest limits leave it enough partners. Most searches end here."""
        most = 0
        for case in self.cases.loosest:
            candidates, players = self._beside_anchor(case, case.rule_abiding)
            self.loosely_allowed |= candidates
            most = max(most, players)
        self.most_players = most
        return most >= self.goal.players

    def keepers(self) -> Iterator[int]:
        """Tickets of which each match that `retry_ms` is about holds one, so that they can keep the time.

        The anchor would do. But a backlog that waits for a few scarce players must not all have timers.
        """
        index, anchor = self.index, 1 << self.anchor
        full = self.goal.players == index.rules.size and not self.goal.opening
        scarce = index.scarcest(self.loosely_allowed, anchor, _MOST_KEEPERS) if full else 0
        return numbers_in(anchor if not scarce or index.same_kind(self.anchor) & scarce else scarce)

    def find_any(self) -> Steps[None]:
        """Sets `best`, unless there is no match. It may take long."""
        if self.loosely_allowed and self.goal.players == 2 and not self.goal.opening:
            yield from self._try_first_partner()
        # In turns, so that one hard case does not hide an easy one.
        turns: deque[Steps[None]] = deque()
        untried = map(self._find_in, self._usable(self.cases.legal(self.anchor, self.candidates)))
        while not self.best and (steps := next(untried, None) or (turns and turns.popleft())):
            pauses = 0
            for _ in islice(steps, _CHECKPOINTS_PER_TURN):
                pauses += 1
                yield None
            if pauses == _CHECKPOINTS_PER_TURN:
                turns.append(steps)
        # A large match has many smaller sizes, which need not all be searched for.
        goal = self.goal
        if not (self.best or goal.opening) and EXACT_TICKETS < goal.players < self.index.rules.size:
            cases = self._usable(self.cases.legal(self.anchor, self.candidates))
            self.most_players = min(self.most_players, max(map(self._fullest_stretch, cases), default=0))

    def improve(self) -> Steps[None]:
        """Exact among a few candidates. Among many, it takes a bounded number of steps."""
        if self._cannot_improve:
            return
        anchor, candidates, by_cost = self.anchor, self.candidates & self.index.waiting, self.judge.by_cost
        legal = [(case, self._partners(case)) for case in self._usable(self.cases.legal(anchor, candidates))]
        if not self.goal.opening and all((some or 0).bit_count() < EXACT_TICKETS for _, some in legal):
            for case, partners in legal:
                if partners is not None:
                    yield from self._try_every_set(case, partners, to_the_end=True)
            return
        for case in self._usable(self.cases.best_first(anchor, candidates)) if by_cost else ():
            if self.best and case.floor <= self.best.rank[0]:
                descent = Descent(case, self.goal, anchor, self._consider_cheaper, self._by_distance(case))
                descent.widest = self.best.rank[0] - case.floor
                descent.last_step = self._last_step_to_choose()
                yield from descent.run(candidates)

    def _usable(self, cases: Iterable[Case]) -> Iterator[Case]:
        goal = self.goal
        for case in cases:
            if goal.opening or (case.limits.bots if goal.bots else goal.players >= case.limits.min_players):
                yield case

    def _beside_anchor(self, case: Case, admitted: int) -> tuple[int, int]:
        """The candidates that the match-wide filters allow with the anchor, and the most players in all."""
        index, anchor = self.index, self.anchor
        index.meter.steps += 10
        if not admitted & index.waiting & 1 << anchor:
            return 0, 0
        candidates, states = join_all(case.filters, case.states, anchor, self.candidates & admitted)
        candidates &= index.waiting & within_reach(case, anchor) if case.pairs else index.waiting
        players = index.sizes[anchor] + index.players.total(candidates)
        if players >= self.goal.players > 2:
            if index.role_supply and not case.opening:
                players = index.could_seat(candidates | 1 << anchor)
            for each, state in zip(case.filters, states) if players >= self.goal.players else ():
                players = int(min(players, index.sizes[anchor] + each.most_players(state, candidates)))
        return candidates, players

    def _partners(self, case: Case) -> int | None:
        """None if they are too few."""
        index, anchor = self.index, self.anchor
        candidates, players = self._beside_anchor(case, case.admitted)
        has_elder = index.wait_of(anchor) >= case.waits.oldest or candidates & index.waited(case.waits.oldest)
        return candidates if players >= self.goal.players and has_elder else None

    def _stretches(self, case: Case, candidates: int, players: int) -> Iterator[int]:
        index = self.index
        if self.goal.players <= EXACT_TICKETS or self.goal.opening:
            return iter([candidates])
        states = join_all(case.filters, case.states, self.anchor, 0)[1]
        found = stretches(case.filters, states, candidates, players - index.sizes[self.anchor])
        if index.wait_of(self.anchor) >= case.waits.oldest:
            return found
        return filter(index.waited(case.waits.oldest).__and__, found)

    def _fullest_stretch(self, case: Case) -> int:
        """No short-handed match of this case has more players."""
        index, most = self.index, 0
        candidates = self._beside_anchor(case, case.admitted)[0]
        players = 1 if self.goal.bots else case.limits.min_players
        while players <= self.goal.players:
            if (stretch := next(self._stretches(case, candidates, players), None)) is None:
                break
            most = index.players.total(stretch) + index.sizes[self.anchor]
            players = max(most, players) + 1
        return most

    def _last_step_to_choose(self) -> int:
        large = self.judge.by_cost and len(self.index.tickets) >= _LARGE_POOL
        steps = _STEPS_TO_CHOOSE_IF_LARGE if large else _STEPS_TO_CHOOSE
        return self.index.meter.steps + steps + _STEPS_PER_SEAT * self.goal.players

    def _try_first_partner(self) -> Steps[None]:
        """In a duel, the nearest or oldest candidate is usually allowed, and then no other can be better."""
        index, anchor, cases = self.index, self.anchor, self.cases
        if self.judge.by_cost:
            partner = index.nearest(self.loosely_allowed, index.ratings[anchor])
        else:
            partner = index.by_age.lowest(self.loosely_allowed)
        if index.sizes[anchor] + index.sizes[partner] == 2 and (teams := self.seat([anchor, partner])):
            case, *others = cases.loosest
            checked = not (others or case.has_minimums) and (not case.pairs or all_get_on(case, teams))
            if index.tickets[anchor].id != index.tickets[partner].id:
                self.best = yield from self.judge.new_match(teams, None, case if checked else None)
            self._cannot_improve = bool(self.best) and not index.rules.named_rules.preferred

    def _find_in(self, case: Case) -> Steps[None]:
        index, goal, candidates = self.index, self.goal, self._partners(case)
        if candidates is None:
            return
        if candidates.bit_count() < EXACT_TICKETS and not goal.opening:
            self.decided_by_filters = False
            yield from self._try_every_set(case, candidates)
            return
        stretches_left = self._stretches(case, candidates, self.goal.players)
        if (fullest := next(stretches_left, None)) is None:
            return
        # First in the preferred order. If that takes long, in the order that is likeliest to succeed.
        pick = None if self.judge.by_cost and case.waits.mean == case.waits.newest else index.by_age.lowest
        first = Descent(case, goal, self.anchor, self._consider_any, pick)
        first.last_step = self._last_step_to_choose() + _STEPS_FOR_A_MEAN * (
            case.waits.mean > case.waits.newest
        )
        yield from self._descend(first, candidates)
        if self.best or not first.stopped:
            return
        # Many groups are just short of the mean wait. Waiting a moment is far cheaper than trying them all.
        if first.failed_by_wait:
            self.retry_ms = index.now_ms
            return
        for stretch in chain([fullest], stretches_left):
            yield from self._find_among(case, stretch, crowded_out=bool(first.refusals))
            if self.best:
                return

    def _find_among(self, case: Case, candidates: int, crowded_out: bool) -> Steps[None]:
        """`crowded_out` says that pair rules have been in the way."""
        index, goal = self.index, self.goal
        conflicts: dict[int, int] = {}

        def least_in_the_way(options: int) -> int:
            index.meter.steps += options.bit_count() // 4
            return min(numbers_in(options), key=lambda number: (conflicts[number] & options).bit_count())

        if crowded_out and goal.players > EXACT_TICKETS and candidates.bit_count() <= _MOST_PAIRED:
            conflicts = yield from conflicts_among(case, candidates | 1 << self.anchor)
            candidates &= ~conflicts[self.anchor]
        second = Descent(case, goal, self.anchor, self._consider_any, least_in_the_way if conflicts else None)
        second.conflicts = conflicts
        yield from self._descend(second, candidates)

    def _descend(self, descent: Descent, candidates: int) -> Steps[None]:
        yield from descent.run(candidates)
        self.retry_ms = min(self.retry_ms, descent.retry_ms)
        self.decided_by_filters &= not (any(descent.failures) or descent.case.opening)

    def _consider_any(self, descent: Descent) -> Steps[bool]:
        by_attributes = yield from self._consider(descent.teams, descent.case)
        descent.stopped = descent.stopped or self.best is not None
        return by_attributes

    def _consider_cheaper(self, descent: Descent) -> Steps[bool]:
        yield from self._consider(descent.teams, descent.case)
        assert self.best
        descent.widest = self.best.rank[0] - descent.case.floor - _JUST_UNDER
        descent.stopped = descent.stopped or descent.widest < 0
        return self.index.rules.judged_by_attributes

    def _consider(self, teams: Teams, case: Case, passed: bool = True) -> Steps[bool]:
        """Keeps the lineup if it is the best so far. Says whether its players' attributes decided that."""
        numbers = frozenset([number for team in teams for number in team])
        if self.goal.opening:
            found = self.judge.backfill(teams, case)
        elif numbers in self._judged:
            return self.index.rules.judged_by_attributes
        else:
            # A larger group's splits are not all tried, so it may pass when it comes up in other teams.
            if len(numbers) <= EXACT_TICKETS and len(self._judged) < _MAX_REMEMBERED:
                self._judged.add(numbers)
            found = yield from self.judge.new_match(teams, self.best, case if passed else None)
        self.large_groups_refused += not found and len(numbers) > EXACT_TICKETS
        # While the search was paused, another may have taken one of its tickets.
        if found and any(self.index.entries[number].gone for number in numbers):
            return False
        if found and (self.best is None or found.rank < self.best.rank):
            self.best = found
        return self.judge.by_attributes

    def _try_every_set(self, case: Case, candidates: int, to_the_end: bool = False) -> Steps[None]:
        """The most promising first, so that few of them have to be divided into teams."""
        index, graded = self.index, self.index.rules.named_rules.graded
        needed = self.goal.players - index.sizes[self.anchor]
        states = join_all(case.filters, case.states, self.anchor, 0)[1]
        order = index.by_age.first(candidates, EXACT_TICKETS)
        sets = self._sets(case, order, [self.anchor], 1 << self.anchor, candidates, states, needed)
        # They come in order of age.
        ranked = ((self.judge.rank(each), each) for each in sets)
        for rank, numbers in sorted(ranked) if self.judge.by_cost else ranked:
            if index.meter.spend(10):
                yield None
            if self.best and (not to_the_end or (rank >= self.best.rank and not graded)):
                return
            if max(map(index.wait_of, numbers)) < case.waits.oldest or not (teams := self.seat(numbers)):
                continue
            if case.waits.mean > case.waits.newest and (surplus := surplus_ms(case, numbers)) < 0:
                self.retry_ms = min(self.retry_ms, index.now_ms - surplus / len(numbers))
            else:
                yield from self._consider(teams, case, passed=not case.pairs)

    def _sets(
        self,
        case: Case,
        order: list[int],
        chosen: list[int],
        bits: int,
        candidates: int,
        states: list[Any],
        needed: int,
    ) -> Iterator[list[int]]:
        """Each way to add candidates, in `order`, to those `chosen`, who are also given as `bits`."""
        index = self.index
        if not needed and all(each.complete(state) for each, state in zip(case.filters, states)):
            yield chosen
        for place, number in enumerate(order if needed else (), 1):
            if not candidates & (bit := 1 << number):
                continue
            if index.could_seat(candidates | bits) < self.goal.players:
                return
            candidates ^= bit
            index.meter.steps += 5
            if (size := index.sizes[number]) <= needed:
                left, joined = join_all(case.filters, states, number, candidates)
                yield from self._sets(
                    case, order[place:], [*chosen, number], bits | bit, left, joined, needed - size
                )

    def seat(self, numbers: list[int]) -> Teams | None:
        """One way to seat them by size, side and role."""
        seats = self.index.rules.seats
        if (places := seats.place([self.index.entries[number].kind for number in numbers])) is None:
            return None
        teams: Teams = [[] for _ in seats.sizes]
        for number, team in zip(numbers, places):
            teams[team].append(number)
        return teams

    def _by_distance(self, case: Case) -> Callable[[int], int] | None:
        """Under a graded preference, which candidate to try first."""
        index = self.index
        graded = [
            (each.weight, each.rule.distance, clock)
            for each in index.rules.named_rules.graded
            if isinstance(each.rule, LineupRule) and (clock := each.clock(case.waits))
        ]
        if not graded:
            return None
        anchor, rating = index.tickets[self.anchor], index.ratings[self.anchor]

        def distance(number: int) -> tuple[float, tuple[int, int]]:
            other = index.tickets[number]
            own = sum([weight * measure(anchor, other, clock) for weight, measure, clock in graded])
            return own + abs(other.rating - rating), index.entries[number].age

        near = nsmallest(
            _SORTED_CANDIDATES,
            numbers_in(self._partners(case) or 0),
            key=lambda number: abs(index.ratings[number] - rating),
        )
        order = sorted(near, key=distance)
        index.meter.steps += 3 * len(order)
        return lambda bits: next((n for n in order if bits >> n & 1), index.nearest(bits, rating))
