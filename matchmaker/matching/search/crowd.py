"""A crowd, matched in sweeps up the ratings: far cheaper and tighter than a search for each ticket.

The lowest ticket left takes the next ones that the filters allow, and never backs out. A role in surplus
falls behind and so is taken first. A sweep may miss some matches, so a search follows.
"""

import math
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.bitsets import bitset
from matchmaker.matching.search.cases import Case, Cases
from matchmaker.matching.search.descent.pairs import may_join, within_reach
from matchmaker.matching.search.filters.base import Filter, allowed_by_all, join_all, step_all
from matchmaker.matching.search.goals import Found, Goal, Teams
from matchmaker.matching.search.judge import Judge

# With less than this share of the players seatable, some role is scarce.
_AMPLE = 0.97
# There is then a sweep at each of these shares of the window, so that the closest groups get that role.
_NARROW_FIRST = (0.1, 0.3, 1.0)


def sweeps(cases: Cases, goal: Goal, among: int) -> Iterator[Found | None]:
    """First the matches that cost less than any broken preference would, and then the others."""
    index, preferred = cases.index, cases.index.rules.named_rules.preferred
    matches = index.players.total(among) // goal.players
    ample = index.could_seat(among, matches) >= _AMPLE * matches * goal.players
    lightest = min([each.weight for each in preferred if each.weight], default=math.inf)
    for ceiling in sorted({lightest, math.inf}):
        for share in (1.0,) if ample else _NARROW_FIRST:
            yield from sweep(cases, goal, among & index.waiting, ceiling, share)


def sweep(
    cases: Cases, goal: Goal, left: int, ceiling: float = math.inf, share: float = 1
) -> Iterator[Found | None]:
    """Matches that cost at most `ceiling`, within a share of the window. It takes them out of the index."""
    index = cases.index
    judge = Judge(index, goal, by_cost=True, breaks_ties=False)
    if not left:
        return
    whole_span = index.ratings[index.by_rating.highest(left)] - index.ratings[index.by_rating.lowest(left)]
    while left:
        first, best = index.by_rating.lowest(left), None
        if index.meter.spend(20 + 4 * goal.players):
            yield None
        for case in cases.best_first(first, 0):
            most = best.rank[0] if best else ceiling
            if case.floor >= most:
                break
            window = min([whole_span, *[each.width for each in case.filters if each.on_rating]])
            if found := (yield from _match(case, judge, first, left, min(window * share, most - case.floor))):
                best = found if found.rank[0] <= most else best
        if best:
            index.take(best.numbers)
            left &= index.waiting
            yield best
            continue
        # Its twins would fare no better. Only where ratings are shared are there many.
        same_rating = left & index.rated_up_to[index.ratings[first]]
        left &= ~(1 << first | (index.twins(first) & same_rating if same_rating.bit_count() > 2 else 0))


def _match(case: Case, judge: Judge, first: int, left: int, widest: float) -> Steps[Found | None]:
    index = case.index
    if case.waits.mean and case.waits.mean > index.wait_of(first):
        return None
    near = left & case.admitted & index.rated_up_to[index.ratings[first] + widest]
    if case.pairs:
        near &= within_reach(case, first)
    if not near >> first & 1 or not (teams := _fill(case, first, near)):
        return None
    return (yield from judge.new_match(teams, None, case))


def _fill(case: Case, first: int, candidates: int) -> Teams | None:
    """Each team takes the lowest ticket that it can, and then looks through those that this one allows."""
    index, seats = case.index, case.index.rules.seats
    if not (case.pairs or case.all_team_filters or index.role_supply) and (
        teams := _next_solos(case, first, candidates)
    ):
        return teams
    # No candidate is below the first or too far above it, which settles the window.
    filters = [each for each in case.filters if not each.on_rating]
    states = [each.start for each in filters]
    homes = [team for team, load in enumerate(index.entries[first].kind.loads) if load]
    home = next((team for team in homes if case.team_admitted[team] >> first & 1), None)
    if home is None or (index.role_supply and index.could_seat(candidates) < seats.total):
        return None
    teams = [[] for _ in seats.sizes]
    needed = seats.total
    for team in [home, *[other for other in range(len(teams)) if other != home]]:
        joined = _fill_team(case, teams, team, filters, states, candidates, needed)
        if joined is None:
            return None
        states, needed = joined[: len(filters)], needed - seats.sizes[team]
        if needed:
            candidates = allowed_by_all(filters, states, candidates & ~bitset(teams[team]))
    complete = all(each.complete(state) for each, state in zip(filters, states))
    return teams if complete and teams[home][0] == first else None


def _next_solos(case: Case, first: int, candidates: int) -> Teams | None:
    """The very next tickets, if they are solo players whom nothing but the window can keep apart."""
    index, seats = case.index, case.index.rules.seats
    if not all(each.on_rating for each in case.filters) or max(index.sizes[first : first + seats.total]) > 1:
        return None
    if not index.by_rating.run_from(candidates & case.team_admitted[0], first, seats.total):
        return None
    return [list(range(*ends)) for ends in pairwise(accumulate(seats.sizes, initial=first))]


def _fill_team(
    case: Case, teams: Teams, team: int, filters: list[Filter], states: list[Any], allowed: int, needed: int
) -> list[Any] | None:
    """Returns the states of the match's filters and then the team's, unless it cannot be filled."""
    index, seats, entries = case.index, case.index.rules.seats, case.index.entries
    both, joined = filters + case.team_filters[team], states + case.team_states[team]
    room, free, guards, mates = seats.rooms[team], seats.sizes[team], seats.guards[team], teams[team]
    allowed &= case.team_admitted[team]
    while free:
        options = allowed & index.fitting[team, room, free]
        short = case.has_minimums and [n for n, each in enumerate(both) if not each.complete(joined[n])]
        for number in short or ():
            seats_left = needed - (seats.sizes[team] - free) if number < len(filters) else free
            options = both[number].focus(joined[number], options, seats_left, seats_left)
        if not options:
            return None
        lowest = index.by_rating.lowest(options)
        allowed ^= 1 << lowest
        if case.pairs and not may_join(case, teams, lowest, team):
            continue
        allowed, joined = join_all(both, joined, lowest, allowed)
        kind = entries[lowest].kind
        room, free = room - kind.loads[team], free - kind.size
        mates.append(lowest)
        # Asking the filters about the next few tickets is quicker than narrowing the whole pool for each.
        for ticket in index.by_rating.next_few(allowed, lowest) if free and not short else ():
            kind = entries[ticket].kind
            if not (load := kind.loads[team]) or (room - load) & guards != guards:
                continue
            after = step_all(both, joined, ticket) if both else joined
            if after is not None and (not case.pairs or may_join(case, teams, ticket, team)):
                mates.append(ticket)
                joined, room, free = after, room - load, free - kind.size
                if not free:
                    break
        if free:
            allowed = allowed_by_all(both, joined, allowed & ~bitset(mates))
    return joined
