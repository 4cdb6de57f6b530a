"""Which ticket searches next, and for what size of match. A match that is found leaves the index."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import reduce
from itertools import chain
from operator import or_

from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.bitsets import bitset, numbers_in
from matchmaker.matching.pool.entries import Opening
from matchmaker.matching.pool.pool import Pool
from matchmaker.matching.search.budget import Budget
from matchmaker.matching.search.cases import Cases
from matchmaker.matching.search.crowd import sweep, sweeps
from matchmaker.matching.search.goals import Found, Goal, Teams
from matchmaker.matching.search.search import Search
from matchmaker.matching.search.seniority import seat_the_oldest
from matchmaker.rules.protocol import TOLERANCE

# A pool that gives this many team matches at once is a crowd, where closeness comes before strict seniority.
CROWD_MATCHES = 8
# A crowd's matches that hold its newest tickets come last, so that an older ticket left over can take a seat.
_NEWEST_ONE_IN, _FEWEST_NEWEST = 100, 48
# A match waits no longer than this for others, with which it might be regrouped.
_STEPS_HELD = 30_000
_CUT_SHORT_PER_SIZE = 2
# With more anchors than this, it pays to rule out several at a time.
_MANY_ANCHORS = 64


class Turns:
    """The searches of one pass."""

    def __init__(self, pool: Pool, budget: Budget) -> None:
        self.index, self.rules, self.budget, self._burst = pool.index, pool.rules, budget, pool.burst
        self.cases = Cases(pool.index)
        self.fresh = bitset([entry.number for ticket in pool.fresh for entry in pool.entries_of(ticket)])
        # The fresh tickets that the pass had no time left to search for.
        self.untried = 0
        self._among = pool.index.everyone
        self._order: Sequence[int] = ()
        # If set, it is asked about each ticket's best match, which is then the cheapest.
        self.accepts: Callable[[Found], Steps[bool]] | None = None

    def narrowed(self, anchors: int, among: int, order: Sequence[int] = ()) -> "Turns":
        """The same pass, as if only `anchors` were fresh and only `among` were waiting.

        In a given `order`, each anchor gets its own best match, and no older ticket chooses for it.
        """
        turns = copy(self)
        turns.fresh, turns._among, turns._order = anchors, among, order
        return turns

    def backfill(
        self, opening: Opening, changed: bool, surcharge: Callable[[Teams], float] | None = None
    ) -> Iterator[Found | None]:
        """The fullest that there is. An opening that has not changed can only be filled by a fresh ticket."""
        anchors = self.index.waiting if changed else self.fresh & self.index.waiting
        if eligible := self.eligible_for(opening, anchors):
            goal = replace(Goal.backfill(self.rules, opening), surcharge=surcharge)
            yield from self._fullest_first(Cases(self.index, opening), goal, 1, anchors, eligible)

    def eligible_for(self, opening: Opening, wanted: int) -> int:
        """The tickets that could each take an open seat, or none if plainly no `wanted` one could."""
        index, near = self.index, self.index.waiting
        if wanted and (ratings := [ticket.rating for ticket in opening.present]):
            window = self.rules.limits_for(self.cases.waits[0]).window + TOLERANCE
            near &= index.rated_from[max(ratings) - window] & index.rated_up_to[min(ratings) + window]
        if not near & wanted:
            return 0
        near &= reduce(or_, Goal.backfill(self.rules, opening).fitting(index))
        seated = [member for ticket in opening.present for member in ticket.members]
        # Players who joined before a rule was added may lack what it reads.
        if not near & wanted or any(self.rules.named_rules.problem_with(m.attributes or {}) for m in seated):
            return 0
        cases = Cases(index, opening)
        return near & ~cases.barred & reduce(or_, [case.rule_abiding for case in cases.loosest])

    def full_matches(self) -> Iterator[Found | None]:
        index, rules, goal = self.index, self.rules, Goal.new_match(self.rules, self.rules.size)
        among = index.waiting & ~self.cases.barred
        if index.could_seat(among) < rules.size:
            return
        if self.fresh.bit_count() > _MANY_ANCHORS:
            among &= self._in_company(goal)
        anchors = self._fewest_anchors(among)
        if rules.by_closeness:
            yield from self._in_turn(self.cases, goal, self.fresh, among, by_cost=True)
        elif self._burst and not rules.named_rules.graded and (yield from self._crowd(goal, among)):
            return
        elif rules.named_rules.preferred:
            yield from self._in_turn(self.cases, goal, anchors, among, by_cost=True)
        else:
            yield from self._regrouped(goal, self._in_turn(self.cases, goal, anchors, among, by_cost=False))

    def cheapest_full_matches(self) -> Iterator[Found | None]:
        goal, among = Goal.new_match(self.rules, self.rules.size), self._among & ~self.cases.barred
        return self._in_turn(self.cases, goal, self.fresh, among, by_cost=True)

    def matches_with_bots(self) -> Iterator[Found | None]:
        if self.rules.queue.bots_after is not None and any(case.limits.bots for case in self.cases.loosest):
            willing = self.index.allowing_bots() & ~self.cases.barred
            goal = Goal.new_match(self.rules, self.rules.size - 1, bots=True)
            yield from self._fullest_first(self.cases, goal, 1, self.fresh, willing)

    def short_handed_matches(self) -> Iterator[Found | None]:
        rules = self.rules
        if rules.levels[-1].min_players < rules.size:
            fewest = rules.limits_for(self.cases.waits[0]).min_players
            goal = Goal.new_match(rules, rules.size - 1)
            yield from self._fullest_first(self.cases, goal, fewest, self.fresh, ~self.cases.barred)

    def _fewest_anchors(self, among: int) -> int:
        """Every full match holds a fresh ticket. It also holds one of each role, and those may be fewer."""
        index, fresh = self.index, self.fresh & self.index.waiting
        if fresh.bit_count() <= EXACT_TICKETS or self.budget.next_turn_ms() is not None:
            return fresh
        return index.scarcest(among & index.waiting, 0, fresh.bit_count() // 2) or fresh

    def _in_company(self, goal: Goal) -> int:
        tickets = 0
        for case in self.cases.loosest:
            tickets |= reduce(
                int.__and__, [f.in_company(goal.players) for f in case.filters], case.rule_abiding
            )
        return tickets

    def _fullest_first(
        self, cases: Cases, goal: Goal, fewest: int, anchors: int, eligible: int
    ) -> Iterator[Found | None]:
        """Matches of up to `goal.players`. An opening takes only one."""
        index, rules = self.index, self.rules
        priced = bool(rules.named_rules.preferred or goal.surcharge or self.accepts)
        by_cost = priced or (rules.by_closeness and not goal.opening)
        eligible &= self._among
        anchors, eligible = anchors & eligible & index.waiting & ~self.untried, eligible & index.waiting
        # The pool only shrinks, so a ticket that had too few candidates once need not be asked again.
        most = (
            dict.fromkeys(numbers_in(anchors), goal.players) if anchors.bit_count() <= _MANY_ANCHORS else {}
        )
        players = min(goal.players, index.players.total(eligible))
        while players >= fewest and anchors & index.waiting:
            for found in self._in_turn(
                cases, replace(goal, players=players), anchors, eligible, by_cost, most
            ):
                yield found
                if found and goal.opening:
                    return
            known = len(most) == anchors.bit_count()
            players = min(players - 1, max(most.values()) if known else players)

    def _in_turn(
        self,
        cases: Cases,
        goal: Goal,
        anchors: int,
        among: int,
        by_cost: bool,
        most: dict[int, int] | None = None,
        choosy: bool = True,
    ) -> Iterator[Found | None]:
        """Gives each anchor, oldest first, its best match. One that has none is left out from then on."""
        index, budget, most = self.index, self.budget, {} if most is None else most
        anchors &= among & index.waiting
        others, many = among & ~anchors, anchors.bit_count() > _MANY_ANCHORS
        give_up_at = budget.cut_short + _CUT_SHORT_PER_SIZE
        ruled_out: set[int] = set()
        by_age = index.by_age.rising(anchors) if anchors & anchors - 1 else numbers_in(anchors)
        for anchor in [number for number in self._order if anchors >> number & 1] or by_age:
            while not (index.entries[anchor].gone or anchor in ruled_out):
                if index.meter.spend(10):
                    yield None
                if budget.exhausted:
                    # Anchors that are not fresh themselves stand in for all who are.
                    self.untried |= self.fresh if anchors & ~self.fresh else anchors & among
                    return
                among &= ~(1 << anchor)
                if not index.sizes[anchor] <= goal.players <= most.get(anchor, goal.players):
                    break
                # A match's oldest ticket is the one to choose by cost, and that may not be the anchor.
                defers = by_cost and not self._order and bool(others & index.waiting)
                search = Search(cases, goal, anchor, among, by_cost and not defers)
                if search.may_succeed():
                    yield from budget.first_try(search)
                if not search.best:
                    most[anchor] = search.most_players
                    if (
                        many
                        and search.decided_by_filters
                        and (twins := index.twins(anchor) & anchors & among)
                    ):
                        ruled_out.update(numbers_in(twins))
                        among ^= twins
                    break
                yield from search.improve() if choosy else ()
                found = (yield from self._choice_of_oldest(search)) if defers else search.best
                if self.accepts and not (yield from self.accepts(found)):
                    break
                index.take(found.numbers)
                yield found
            # A large match has many smaller sizes to try, and its tickets all meet the same difficulty.
            if budget.cut_short > give_up_at and EXACT_TICKETS < goal.players < self.rules.size:
                return

    def _choice_of_oldest(self, senior: Search) -> Steps[Found]:
        """The cheapest match of the oldest ticket in one that was found by seniority."""
        assert senior.best
        oldest = min(senior.best.numbers, key=self.index.by_age.keys.__getitem__)
        candidates = (senior.candidates | 1 << senior.anchor) ^ 1 << oldest
        search = Search(senior.cases, senior.goal, oldest, candidates, by_cost=True)
        search.best = replace(senior.best, rank=search.judge.rank(senior.best.numbers, senior.best.penalty))
        yield from search.improve()
        return search.best

    def _regrouped(self, goal: Goal, matches: Iterator[Found | None]) -> Iterator[Found | None]:
        """Matches that are found at about the same time trade tickets, if that makes them tighter."""
        meter, held, release_at = self.index.meter, [], math.inf
        for found in matches:
            if found:
                held.append(found)
                release_at = min(release_at, meter.steps + _STEPS_HELD)
            if meter.steps > release_at or len(held) == CROWD_MATCHES:
                yield from (yield from self._tighten(goal, held))
                held, release_at = [], math.inf
            if not found:
                yield None
        yield from (yield from self._tighten(goal, held))

    def _tighten(self, goal: Goal, matches: list[Found]) -> Steps[list[Found]]:
        if len(matches) < 2:
            return matches
        index, seated = self.index, [number for found in matches for number in found.numbers]
        index.put_back(seated)
        again = []
        for found in sweep(self.cases, goal, bitset(seated)):
            if found:
                again.append(found)
            else:
                yield None
        index.take(seated)
        if len(again) < len(matches) or sum(map(self._spread, again)) >= sum(map(self._spread, matches)):
            return matches
        return sorted(again, key=lambda found: min(map(index.by_age.keys.__getitem__, found.numbers)))

    def _spread(self, found: Found) -> float:
        ratings = [self.index.ratings[number] for number in found.numbers]
        return max(ratings) - min(ratings)

    def _crowd(self, goal: Goal, among: int) -> Generator[Found | None, None, bool]:
        """Every full match, closest first. False, with none made, if the pool is no crowd."""
        index = self.index
        held: list[Found] = []
        if index.could_seat(among, CROWD_MATCHES) < CROWD_MATCHES * goal.players:
            return False
        swept = sweeps(self.cases, goal, among)
        for found in swept:
            if found is None:
                yield None
            elif len(held := [*held, found]) == CROWD_MATCHES:
                break
        else:
            index.put_back([number for found in held for number in found.numbers])
            return False
        count = max(len(index.entries) // _NEWEST_ONE_IN, _FEWEST_NEWEST)
        newest = set(sorted(range(len(index.entries)), key=index.by_age.keys.__getitem__)[-count:])
        # What a sweep leaves is too thin to give a choice.
        rest = self._in_turn(self.cases, goal, self._fewest_anchors(among), among, by_cost=True, choosy=False)
        first, held = held, []
        for found in chain(first, swept, rest):
            if found and not newest.isdisjoint(found.numbers):
                held.append(found)
            else:
                yield found
        displaced = yield from seat_the_oldest(self.cases, held)
        yield from held
        yield from self._in_turn(self.cases, goal, displaced, among, by_cost=True, choosy=False)
        return True
