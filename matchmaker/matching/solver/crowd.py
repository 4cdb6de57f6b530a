"""A crowd, matched in one sweep down the ratings: far cheaper and tighter than a search for each ticket."""

import math
from collections.abc import Iterator
from itertools import islice

from matchmaker.matching.meter import Steps
from matchmaker.matching.solver.cases import Case, Cases
from matchmaker.matching.solver.descent import Descent
from matchmaker.matching.solver.goals import Found, Goal, Teams
from matchmaker.matching.solver.judge import Judge

_CHECKPOINTS_PER_TICKET = 2


def sweep(cases: Cases, goal: Goal) -> Iterator[Found | None]:
    """Matches that keep every preference, with their tickets taken. It may miss some, so a search follows."""
    index = cases.index
    named = index.run.rules.named_rules
    # Any wider, and a match that breaks a preference might be cheaper.
    widest = min([each.weight for each in named.preferred if each.weight], default=math.inf)
    left = 0 if named.graded else index.waiting
    while left := left & index.waiting:
        first = left.bit_length() - 1
        left ^= 1 << first
        for case in cases.best_first(index.entries[first].level):
            if not case.floor and (found := (yield from _first_match(case, goal, first, left, widest))):
                index.take(found.numbers)
                yield found
                break


def _first_match(case: Case, goal: Goal, first: int, others: int, widest: float) -> Steps[Found | None]:
    judge, found = Judge(case.index, goal, tight=True), []

    def consider(teams: Teams, case: Case) -> Steps[None]:
        match = yield from judge.new_match([number for team in teams for number in team], teams, None)
        if match and match.rank[0] <= widest:
            found.append(match)
            descent.stopped = True

    descent = Descent(case, goal, first, consider)
    descent.widest = widest
    yield from islice(descent.run(others), _CHECKPOINTS_PER_TICKET)
    return found[0] if found else None
