"""A crowd, matched in sweeps up the ratings: far cheaper and tighter than a search for each ticket.

The lowest ticket left takes the next ones that the filters allow, and never backs out. That may miss some
matches, so a search follows.
"""

import math
from collections.abc import Iterator

from matchmaker.matching.meter import Steps
from matchmaker.matching.solver.cases import Case, Cases
from matchmaker.matching.solver.filters import join_all
from matchmaker.matching.solver.goals import Found, Goal, Teams
from matchmaker.matching.solver.judge import Judge


def sweep(cases: Cases, goal: Goal) -> Iterator[Found | None]:
    """First the matches that cost less than any broken preference would, then the rest. It takes them."""
    index = cases.index
    named = index.run.rules.named_rules
    judge = Judge(index, goal, tight=True)
    lightest = min([each.weight for each in named.preferred if each.weight], default=math.inf)
    for ceiling in () if named.graded else sorted({lightest, math.inf}):
        left = index.waiting
        while left:
            first = (left & -left).bit_length() - 1
            if index.run.meter.spend(2 * goal.players):
                yield None
            if found := (yield from _cheapest(cases, judge, first, left, ceiling)):
                index.take(found.numbers)
                left &= index.waiting
                yield found
            else:
                left ^= 1 << first


def _cheapest(cases: Cases, judge: Judge, first: int, left: int, ceiling: float) -> Steps[Found | None]:
    index, best = cases.index, None
    for case in cases.best_first(index.entries[first].level):
        if case.floor >= ceiling:
            break
        near = left & case.admitted
        if ceiling < math.inf:
            near &= index.rated_up_to[index.ratings[first] + ceiling - case.floor]
        if near >> first & 1 and (teams := _fill(case, first, near)):
            found = yield from judge.new_match([n for team in teams for n in team], teams, None, case)
            if found and found.rank[0] <= ceiling:
                best, ceiling = found, found.rank[0]
    return best


def _fill(case: Case, first: int, candidates: int) -> Teams | None:
    index, filters, states = case.index, case.filters, case.states
    seats, needed = index.run.rules.seats, index.run.rules.size
    home = next(
        (
            t
            for t, bits in enumerate(case.team_admitted)
            if bits >> first & 1 and index.entries[first].kind.loads[t]
        ),
        None,
    )
    if home is None:
        return None
    teams: Teams = [[] for _ in seats.sizes]
    for team in sorted(range(len(teams)), key=lambda each: each != home):
        own_filters, own_states = case.team_filters[team], case.team_states[team]
        room, free, allowed = seats.rooms[team], seats.sizes[team], case.team_admitted[team]
        while free:
            options = candidates & allowed & index.fitting[team, room, free]
            for each, state in zip(filters, states) if case.has_minimums else ():
                options &= (
                    candidates if each.complete(state) else each.focus(state, candidates, needed, needed)
                )
            for each, state in zip(own_filters, own_states) if case.has_minimums else ():
                options = options if each.complete(state) else each.focus(state, options, free, free)
            if not options:
                return None
            ticket = (options & -options).bit_length() - 1
            candidates, states = join_all(filters, states, ticket, candidates ^ 1 << ticket)
            if own_filters:
                allowed, own_states = join_all(own_filters, own_states, ticket, allowed)
            kind = index.entries[ticket].kind
            room, free, needed = room - kind.loads[team], free - kind.size, needed - kind.size
            teams[team].append(ticket)
    complete = all(each.complete(state) for each, state in zip(filters, states))
    return teams if complete and teams[home][0] == first else None
