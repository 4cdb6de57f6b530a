"""One pass over one pool: backfill, then full matches, then bots, then short-handed matches."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.entries import Opening, Plan
from matchmaker.matching.pool.index import waiting
from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.solver.bitsets import bitset, numbers_in
from matchmaker.matching.solver.budget import Budget
from matchmaker.matching.solver.cases import Cases
from matchmaker.matching.solver.crowd import sweep
from matchmaker.matching.solver.dividing.divider import Divider, any_split_will_do, seated
from matchmaker.matching.solver.goals import Found, Goal
from matchmaker.matching.solver.index import Index
from matchmaker.matching.solver.indexing import indexed
from matchmaker.matching.solver.progress import Progress
from matchmaker.matching.solver.search import Search
from matchmaker.matching.teams.forming import form_match
from matchmaker.matching.teams.lineup import backfill_plan
from matchmaker.rules.applied import Waits

# A pool that gives this many team matches at once is a crowd, where closeness comes before strict seniority.
CROWD_MATCHES = 8
_UNFINISHED_PER_SIZE = 2
_MOSTLY_GONE = 4


def solve(
    run: Pass, entries: Sequence[Entry], openings: Sequence[Opening], progress: Progress
) -> Iterator[Plan | None]:
    solver = _Solver((yield from indexed(run, entries)), progress)
    rules, loosest = run.rules, run.rules.levels[run.top_level]
    yield None
    for opening in openings:
        yield from solver.backfill(opening)
    yield from solver.full_matches()
    if loosest.bots:
        yield from solver.fullest_first(Goal.new_match(rules, rules.size - 1, bots=True), 1)
    if loosest.min_players < rules.size:
        yield from solver.fullest_first(Goal.new_match(rules, rules.size - 1), loosest.min_players)
    solver.budget.end_pass()


class _Solver:
    def __init__(self, index: Index, progress: Progress) -> None:
        self.run, self.rules = index.run, index.run.rules
        self.budget = Budget(index, progress)
        self._use(index)

    def _use(self, index: Index) -> None:
        self.index, self.cases = index, Cases(index)
        ages = [entry.age for entry in index.entries]
        self._oldest_first = sorted(range(len(ages)), key=ages.__getitem__)

    def backfill(self, opening: Opening) -> Iterator[Plan | None]:
        seated = [member for team in opening.seated.values() for ticket in team for member in ticket.members]
        # Players who joined before a rule was added may lack what it reads.
        if not any(self.rules.named_rules.problem_with(member.attributes or {}) for member in seated):
            yield from self.fullest_first(Goal.backfill(self.rules, opening), 1)

    def full_matches(self) -> Iterator[Plan | None]:
        index, rules = self.index, self.rules
        goal = Goal.new_match(rules, rules.size)
        tight = rules.by_closeness or bool(rules.named_rules.preferred)
        first: list[Found] = []
        crowd = False
        for found in self._oldest_choose(goal, self.cases, index.waiting, tight):
            if found is None or rules.by_closeness:
                yield from self._announce(found, goal) if found else [None]
                continue
            first.append(found)
            if crowd := len(first) == CROWD_MATCHES:
                break
        if not tight and len(first) > 1:
            first = yield from self._tighten(goal, first, crowd)
        for found in first:
            yield from self._announce(found, goal)
        if crowd:
            yield from self._rest_of_crowd(goal)

    def _rest_of_crowd(self, goal: Goal) -> Iterator[Plan | None]:
        """First the matches that cost less than any broken preference would, and then the others."""
        named = self.rules.named_rules
        lightest = min([each.weight for each in named.preferred if each.weight], default=math.inf)
        for ceiling in () if named.graded else sorted({lightest, math.inf}):
            for found in sweep(self.cases, goal, ceiling):
                yield from self._announce(found, goal) if found else [None]
            yield from self._shrink()
        # What a sweep leaves is too thin to give a choice, but a graded preference had no sweep.
        for found in self._oldest_choose(
            goal, self.cases, self.index.waiting, True, choosy=bool(named.graded)
        ):
            yield from self._announce(found, goal) if found else [None]

    def _shrink(self) -> Steps[None]:
        """Set operations take time for the whole index, so one that is mostly gone is replaced."""
        if self.index.waiting.bit_count() * _MOSTLY_GONE < len(self.index.entries):
            entries = [self.index.entries[number] for number in self._oldest_first]
            self._use((yield from indexed(self.run, waiting(entries))))
            self.budget.move_to(self.index)

    def fullest_first(self, goal: Goal, fewest: int) -> Iterator[Plan | None]:
        """Matches of up to `goal.players`. An opening takes only one."""
        index = self.index
        cases = Cases(index, goal.opening) if goal.opening else self.cases
        eligible = index.waiting & ~cases.barred & (index.allowing_bots() if goal.bots else index.everyone)
        if goal.opening:
            eligible &= reduce(or_, [case.admitted for case in cases.legal(self.run.top_level)])
            eligible &= reduce(
                or_, [index.fitting[team, *seat] for team, seat in enumerate(zip(goal.rooms, goal.free))]
            )
        # The pool only shrinks, so a ticket that had too few candidates once need not be asked again.
        most: dict[int, int] = {}
        for players in range(min(goal.players, index.players.total(eligible)), fewest - 1, -1):
            sized = replace(goal, players=players)
            tight = self.rules.by_closeness and not goal.opening
            for found in self._oldest_choose(sized, cases, eligible, tight, most):
                yield from self._announce(found, sized) if found else [None]
                if found and goal.opening:
                    return

    def _oldest_choose(
        self,
        goal: Goal,
        cases: Cases,
        among: int,
        tight: bool,
        most: dict[int, int] | None = None,
        choosy: bool = True,
    ) -> Iterator[Found | None]:
        """Gives each ticket in turn its best match with newer ones, and takes them out of the index."""
        index, most = self.index, {} if most is None else most
        give_up_at = self.budget.unfinished + _UNFINISHED_PER_SIZE
        eligible = set(numbers_in(among & index.waiting))
        for anchor in self._oldest_first:
            if anchor not in eligible or index.entries[anchor].gone:
                continue
            if self.run.meter.spend(2):
                yield None
            among ^= 1 << anchor
            if not index.sizes[anchor] <= goal.players <= most.get(anchor, goal.players):
                continue
            search = Search(cases, goal, anchor, among & index.waiting, tight)
            yield from self.budget.find_any(search)
            if search.best:
                yield from search.improve() if choosy else ()
                index.take(search.best.numbers)
                yield search.best
            elif search.most_players is not None:
                most[anchor] = search.most_players
            # A large match has many smaller sizes to try, and its tickets all meet the same difficulty.
            if self.budget.unfinished > give_up_at and EXACT_TICKETS < goal.players < self.rules.size:
                return

    def _tighten(self, goal: Goal, matches: list[Found], crowd: bool) -> Steps[list[Found]]:
        """Remakes by closeness what was made by seniority: of the same tickets, or in a crowd of any."""
        index = self.index
        seated = [number for found in matches for number in found.numbers]
        index.put_back(seated)
        again: list[Found] = []
        for found in self._oldest_choose(goal, self.cases, index.waiting if crowd else bitset(seated), True):
            if found is None:
                yield None
            elif len(again := [*again, found]) == len(matches):
                break
        if len(again) == len(matches) and sum(map(self._spread, again)) < sum(map(self._spread, matches)):
            return again
        index.put_back([number for found in again for number in found.numbers])
        index.take(seated)
        return matches

    def _spread(self, found: Found) -> float:
        ratings = [self.index.ratings[number] for number in found.numbers]
        return max(ratings) - min(ratings)

    def _announce(self, found: Found, goal: Goal) -> Iterator[Plan | None]:
        index, teams = self.index, found.teams
        if goal.opening:
            yield backfill_plan(
                self.rules, goal.opening, [[index.entries[n] for n in team] for team in teams]
            )
            return
        costless = not found.penalty
        if any_split_will_do(self.rules, goal):
            entries, lobby = seated(index, teams)
            limits = self.rules.levels[0]
            yield (yield from form_match(self.run, list(entries), lobby, limits, None, False, None, costless))
        else:
            waits = Waits.of([index.tickets[number] for number in found.numbers], self.run.now_ms)
            divider = Divider(index, found.numbers, waits, goal.bots)
            if not found.divided and (best := (yield from divider.best(teams))):
                teams = best[0]
            yield (yield from divider.form(teams, costless))
        if self.run.meter.spend(3 * self.rules.size):
            yield None
