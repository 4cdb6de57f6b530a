"""What a pool can run short of beside roles and sides: players who satisfy a rule, or fill an odd seat."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from matchmaker.matching.pool.bitsets import Tally
from matchmaker.matching.pool.index import Index
from matchmaker.matching.queue_rules import Rules
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.shapes import CountRule, DistinctRule

_MOST_GROUPS = 4


class Quota(NamedTuple):
    """So many seats of a full match, and how many of each ticket's players could take one."""

    seats: int
    able: Tally


class _Cap(NamedTuple):
    """Sorts players into groups, of which a match can seat only so many."""

    name: Hashable
    groups: Callable[[Candidate], Sequence[Hashable]]
    # The most players of some groups together.
    most: Callable[[frozenset[Hashable]], float]


def quotas(index: Index, sample: Sequence[Candidate]) -> list[Quota]:
    """Those that the `sample` falls short of, by the loosest rules that any ticket has reached."""
    if not sample:
        return []
    waited_ms = index.wait_of(index.by_age.lowest(index.waiting))
    size, players = index.rules.size, sum([len(ticket.seats) for ticket in sample])
    found = []
    for cap in _caps(index.rules, Waits(waited_ms, waited_ms, waited_ms, index.now_ms)):
        counts = Counter([group for ticket in sample for group in cap.groups(ticket)])
        common = [group for group, _ in counts.most_common(_MOST_GROUPS)]
        for some in [frozenset(common[:count]) for count in range(1, len(common) + 1)]:
            if (most := cap.most(some)) < size and most * players < size * sum([counts[one] for one in some]):
                found.append(Quota(size - int(most), _outside(index, cap, some)))
    return found


def _outside(index: Index, cap: _Cap, groups: frozenset[Hashable]) -> Tally:
    def count(ticket: Candidate) -> int:
        return max(len(ticket.seats) - sum([group in groups for group in cap.groups(ticket)]), 0)

    return index.column((cap.name, groups), Tally, lambda start: list(map(count, index.tickets[start:])))


def _caps(rules: Rules, waits: Waits) -> Iterator[_Cap]:
    yield _Cap("parties", _party, partial(_most_in_parties, rules))
    for each in rules.named_rules.hard:
        if isinstance(each.rule, CountRule | DistinctRule) and (clock := each.clock(waits)):
            yield _cap_of(rules, each, each.rule, each.clock_at_last_step(clock))


def _cap_of(rules: Rules, applied: Applied, rule: CountRule | DistinctRule, clock: Clock) -> _Cap:
    teams = [team.size for team in rules.layout if rule.team in (None, team.name)]
    scopes = teams if applied.per_team else [rules.size]

    def groups(ticket: Candidate) -> Sequence[Hashable]:
        if isinstance(rule, DistinctRule):
            return rule.claims(ticket)
        counted = rule.count(ticket, clock)
        return [True] * counted + [False] * (len(ticket.seats) - counted)

    def most_of(some: frozenset[Hashable], seats: int) -> float:
        if isinstance(rule, DistinctRule):
            return len(some)
        fewest, most = rule.bounds(clock)
        return (most if True in some else 0) + (seats - max(fewest, 0) if False in some else 0)

    def most(some: frozenset[Hashable]) -> float:
        return rules.size - sum([max(seats - most_of(some, seats), 0) for seats in scopes])

    return _Cap((id(rule), clock.waited_ms), groups, most)


def _party(ticket: Candidate) -> Sequence[int]:
    return [len(ticket.seats)] * len(ticket.seats)


def _most_in_parties(rules: Rules, sizes: frozenset[Hashable]) -> int:
    """Parties of two, for example, leave a seat on each team of five."""
    reached = [0]
    for players in range(1, max(rules.seats.sizes) + 1):
        if any(players - before in sizes for before in reached):
            reached.append(players)
    return sum([max([players for players in reached if players <= seats]) for seats in rules.seats.sizes])
