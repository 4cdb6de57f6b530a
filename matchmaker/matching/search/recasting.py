"""Where ratings depend on roles, gives a match's players better-liked roles as long as it stays valid.

A search stops at a match that is good enough, and a crowd is grouped by rating alone.
"""

from collections.abc import Iterator
from itertools import combinations, islice, product

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.entries import Entry
from matchmaker.matching.pool.index import Index
from matchmaker.matching.search.goals import Found
from matchmaker.matching.search.judge import Judge
from matchmaker.matching.teams.costs import off_role_cost

# These keep the work small for a large match, or for parties with many choices.
_MOST_TRIALS = 40
_MOST_TICKETS = 24
_CASTS_PER_TICKET = 6


def recast(index: Index, found: Found) -> Steps[Found]:
    judge, tried = Judge(index, found.goal, by_cost=True), set[tuple[int, ...]]()
    best = judge.rank(found.numbers, found.penalty)[0]
    while len(tried) < _MOST_TRIALS:
        for group in islice(_trades(index, [index.entries[n] for n in found.numbers]), _MOST_TRIALS):
            numbers = [entry.number for entry in group]
            if (key := tuple(sorted(numbers))) in tried or judge.rank(numbers)[0] >= best:
                continue
            tried.add(key)
            if (places := index.rules.seats.place([entry.kind for entry in group])) is None:
                continue
            teams = [
                [n for n, own in zip(numbers, places) if own == team] for team in range(len(found.teams))
            ]
            if (better := (yield from judge.new_match(teams, None))) and better.rank[0] < best:
                found, best = better, better.rank[0]
                break
        else:
            break
    return found


def _trades(index: Index, group: list[Entry]) -> Iterator[list[Entry]]:
    """The group with two tickets in other casts, which fill the same roles and are better liked."""
    flexible = [place for place, entry in enumerate(group) if entry.casts][:_MOST_TICKETS]
    options = {place: [group[place], *group[place].casts[:_CASTS_PER_TICKET]] for place in flexible}
    cost = {one: off_role_cost(index.rules, one.ticket) for own in options.values() for one in own}
    roles = {one: [role for member in one.ticket.members for role in member.roles] for one in cost}
    for a, b in combinations(flexible, 2):
        if now := cost[group[a]] + cost[group[b]]:
            filled = sorted(roles[group[a]] + roles[group[b]])
            for one, other in product(options[a], options[b]):
                if cost[one] + cost[other] < now and sorted(roles[one] + roles[other]) == filled:
                    yield [one if n == a else other if n == b else entry for n, entry in enumerate(group)]
