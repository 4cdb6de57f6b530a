"""A crowd, matched in sweeps up the ratings: far cheaper and tighter than a search for each ticket.

The lowest ticket left takes the next ones that the filters allow, and never backs out. That may miss some
matches, so a search follows.
"""

from collections.abc import Iterator

from matchmaker.matching.meter import Steps
from matchmaker.matching.solver.bitsets import bitset, numbers_in
from matchmaker.matching.solver.cases import Case, Cases
from matchmaker.matching.solver.filters.base import allowed_by_all, join_all, step_all
from matchmaker.matching.solver.goals import Found, Goal, Teams
from matchmaker.matching.solver.judge import Judge

_LOOKED_THROUGH = (1 << 200) - 1


def sweep(cases: Cases, goal: Goal, ceiling: float) -> Iterator[Found | None]:
    """Matches that cost at most `ceiling`. It takes their tickets out of the index."""
    index = cases.index
    judge, left = Judge(index, goal, tight=True), index.waiting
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
        widest = min([ceiling - case.floor, *[each.width for each in case.filters if each.on_rating]])
        near = left & case.admitted & index.rated_up_to[index.ratings[first] + widest]
        if near >> first & 1 and (teams := _fill(case, first, near)):
            found = yield from judge.new_match([n for team in teams for n in team], teams, None, case)
            if found and found.rank[0] <= ceiling:
                best, ceiling = found, found.rank[0]
    return best


def _fill(case: Case, first: int, candidates: int) -> Teams | None:
    """Each team takes the lowest ticket that it can, and then looks through those that this one allows."""
    index = case.index
    # No candidate is below the first or too far above it, which settles the window.
    filters = [each for each in case.filters if not each.on_rating]
    states = [each.start for each in filters]
    seats, needed, entries = index.run.rules.seats, index.run.rules.size, index.entries
    largest = len(index.players.above)
    homes = [team for team, load in enumerate(entries[first].kind.loads) if load]
    home = next((team for team in homes if case.team_admitted[team] >> first & 1), None)
    if home is None:
        return None
    teams: Teams = [[] for _ in seats.sizes]
    for team in [home, *[other for other in range(len(teams)) if other != home]]:
        both, joined = filters + case.team_filters[team], states + case.team_states[team]
        room, free, guards, mates = seats.rooms[team], seats.sizes[team], seats.guards[team], teams[team]
        allowed = candidates & case.team_admitted[team]
        while free:
            options = allowed & index.fitting[team, room, free]
            short = case.has_minimums and [n for n, each in enumerate(both) if not each.complete(joined[n])]
            for number in short or ():
                seats_left = needed if number < len(filters) else free
                options = both[number].focus(joined[number], options, seats_left, seats_left)
            if not options:
                return None
            lowest = (options & -options).bit_length() - 1
            allowed, joined = join_all(both, joined, lowest, allowed ^ 1 << lowest)
            wanted = free if case.team_filters[team] or seats.named else needed
            if not mates and allowed.bit_count() * largest + index.sizes[lowest] < wanted:
                return None
            taken, kind = [lowest], entries[lowest].kind
            room, free = room - kind.loads[team], free - kind.size
            # Asking the filters about the next few tickets is quicker than narrowing the whole pool for each.
            for offset in numbers_in(allowed >> lowest & _LOOKED_THROUGH) if free and not short else ():
                ticket = lowest + offset
                load = entries[ticket].kind.loads[team]
                if (
                    load
                    and (room - load) & guards == guards
                    and (after := step_all(both, joined, ticket)) is not None
                ):
                    taken.append(ticket)
                    joined, room, free = after, room - load, free - index.sizes[ticket]
                    if not free:
                        break
            mates += taken
            needed -= sum([index.sizes[ticket] for ticket in taken])
            if free:
                allowed = allowed_by_all(both, joined, allowed & ~bitset(taken))
        states = joined[: len(filters)]
        if needed:
            candidates = allowed_by_all(filters, states, candidates & ~bitset(mates))
    complete = all(each.complete(state) for each, state in zip(filters, states))
    return teams if complete and teams[home][0] == first else None
