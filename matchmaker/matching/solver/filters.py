"""What each shape of rule does to the candidates, as tickets join a match or a team.

A filter reads one *fact* from each ticket, and keeps a *state* for those chosen so far. Its sets are exact:
any ticket that it still allows can join without breaking the rule.
"""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property
from typing import Any

from matchmaker.matching.solver.bitsets import Cache, Ranking, Tally, bitset, by_key, grouped, where
from matchmaker.matching.solver.index import Index
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import TOLERANCE, Clock, Rule
from matchmaker.rules.shapes import CountRule, DistinctRule, RangeRule, SharedRule, TicketRule

BROKEN = object()
_VALUES_COUNTED = 32


class Filter(ABC):
    start: Any = None
    # The tickets that keep the rule by themselves.
    admitted: int

    def __init__(self, index: Index, rule: Any, clock: Clock) -> None:
        self.index, self.rule, self.clock = index, rule, clock
        self.facts = index.facts(rule, self.read)

    @abstractmethod
    def read(self, ticket: Candidate) -> Any: ...

    @abstractmethod
    def step(self, state: Any, fact: Any) -> Any:
        """The state with one more ticket: the same object if nothing changes, `BROKEN` if the rule breaks."""

    @abstractmethod
    def allowed(self, state: Any) -> int:
        """The tickets that can join in this state."""

    def focus(self, state: Any, candidates: int, fewest: int, most: int) -> int:
        """The candidates that could be among the `fewest` to `most` players to come; none if hopeless."""
        return candidates

    def lacking(self, state: Any) -> int:
        """The tickets of which one more must join, if any must."""
        return 0

    def most_players(self, state: Any, candidates: int) -> float:
        """No more of these candidates' players can join together."""
        return math.inf

    def complete(self, state: Any) -> bool:
        """Whether the rule holds if nobody else joins."""
        return True

    def supplies(self, tickets: int, teams: int, players: int) -> bool:
        """False if these tickets cannot make that many teams, each of which keeps the rule."""
        return True

    @property
    def exact(self) -> bool:
        """Whether the rule asks no more than its shape says."""
        shape = next(shape for shape in _FILTERS if isinstance(self.rule, shape))
        return not any(
            self.rule.overrides(shape, name) for name in ("holds", "shared") if hasattr(shape, name)
        )

    def alike(self, number: int) -> int:
        return self._by_fact[self.facts[number]]

    def no_easier(self, state: Any, number: int) -> int:
        """The tickets that would leave no more room for others, if they joined in place of this one."""
        return self.alike(number)

    @cached_property
    def _by_fact(self) -> Cache[Any]:
        return by_key(self.facts)


class RangeFilter(Filter):
    def __init__(self, index: Index, rule: RangeRule, clock: Clock) -> None:
        self.index, self.rule = index, rule
        self.width = rule.width(clock) + TOLERANCE
        self.facts, self._lows, self._highs = index.once((id(rule), "ranks"), self._rank)
        wide = {span for span in set(self.facts) if span[1] > span[0] + self.width}
        self.admitted = where(span not in wide for span in self.facts) if wide else index.everyone
        self._from: Cache[float] = Cache(lambda high: self._lows.at_least(high - self.width), len(self.facts))
        self._up_to: Cache[float] = Cache(lambda low: self._highs.at_most(low + self.width), len(self.facts))

    def read(self, ticket: Candidate) -> Any:
        return self.rule.span(ticket)

    def step(self, state: Any, fact: Any) -> Any:
        low, high = fact
        if state is not None:
            if state[0] <= low and high <= state[1]:
                return state
            low, high = min(low, state[0]), max(high, state[1])
        return (low, high) if high <= low + self.width else BROKEN

    def allowed(self, state: Any) -> int:
        return self._from[state[1]] & self._up_to[state[0]]

    def no_easier(self, state: Any, number: int) -> int:
        (low, high), tickets = self.facts[number], self.index.everyone
        if low < state[0]:
            tickets &= self._lows.at_most(low)
        if high > state[1]:
            tickets &= self._highs.at_least(high)
        return tickets

    def _rank(self) -> tuple[list[Any], Ranking, Ranking]:
        spans = self.index.facts(self.rule, self.read)
        lows, highs = [low for low, _ in spans], [high for _, high in spans]
        by_low = self.index.by_rating if lows == self.index.ratings else Ranking(lows)
        return spans, by_low, by_low if lows == highs else Ranking(highs)


class SharedFilter(Filter):
    def __init__(self, index: Index, rule: SharedRule, clock: Clock) -> None:
        super().__init__(index, rule, clock)
        self._needed = int(rule.needed(clock))
        holders: dict[Hashable, list[int]] = defaultdict(list)
        groups = grouped(self.facts)
        for values, numbers in groups.items():
            for value in values or ():
                holders[value] += numbers
        self._easy = bitset(groups.get(None, ()))
        self.having: Cache[Hashable] = Cache(
            lambda value: bitset(holders.get(value, ())) | self._easy, len(self.facts)
        )
        self._sharing = Cache(self._share_enough, len(self.facts))
        short = [
            n
            for values, own in groups.items()
            if values is not None and len(values) < self._needed
            for n in own
        ]
        self.admitted = index.everyone ^ bitset(short)

    def read(self, ticket: Candidate) -> Any:
        return self.rule.values(ticket, self.clock)

    def step(self, state: Any, fact: Any) -> Any:
        if fact is None or fact is state:
            return state
        shared = fact if state is None else state & fact
        return shared if len(shared) >= self._needed else BROKEN

    def allowed(self, state: Any) -> int:
        return self._sharing[state]

    def focus(self, state: Any, candidates: int, fewest: int, most: int) -> int:
        """Only a value that enough candidates have can be the one that all share."""
        if state is None or not self._needed or not 1 < len(state) <= _VALUES_COUNTED or fewest < 2:
            return candidates
        self.index.run.meter.steps += len(state)
        common = [
            value for value in state if self.index.players.total(candidates & self.having[value]) >= fewest
        ]
        return candidates & self._sharing[frozenset(common)]

    def most_players(self, state: Any, candidates: int) -> float:
        if state is None or not self._needed or not 1 < len(state) <= _VALUES_COUNTED:
            return math.inf
        return max([self.index.players.total(candidates & self.having[value]) for value in state])

    def no_easier(self, state: Any, number: int) -> int:
        fact = self.facts[number]
        return self.index.everyone if fact is None or (state and fact >= state) else self.alike(number)

    def _share_enough(self, values: frozenset[Hashable] | None) -> int:
        if values is None:
            return self.index.everyone
        if len(values) < self._needed:
            return 0
        # `having[n]` has the tickets with at least n of the values so far.
        having = [self.index.everyone] + [0] * self._needed
        for value in values:
            for count in range(self._needed, 0, -1):
                having[count] |= having[count - 1] & self.having[value]
        self.index.run.meter.steps += len(values) * self._needed // 2
        return having[-1]


class DistinctFilter(Filter):
    start: frozenset[Hashable] = frozenset()

    def __init__(self, index: Index, rule: DistinctRule, clock: Clock) -> None:
        super().__init__(index, rule, clock)
        self._holders: dict[Hashable, list[int]] = defaultdict(list)
        repeats: list[int] = []
        for claims, numbers in grouped(self.facts).items():
            repeats += numbers if len(set(claims)) < len(claims) else ()
            for claim in set(claims):
                self._holders[claim] += numbers
        self._claiming: Cache[Hashable] = Cache(
            lambda claim: bitset(self._holders.get(claim, ())), len(self.facts)
        )
        self.admitted = index.everyone ^ bitset(repeats)
        self._one_each = all(len(claims) >= size for claims, size in zip(self.facts, index.sizes))

    def read(self, ticket: Candidate) -> Any:
        return tuple(self.rule.claims(ticket))

    def step(self, state: Any, fact: Any) -> Any:
        claimed = state.union(fact)
        return claimed if len(claimed) == len(state) + len(fact) else BROKEN

    def allowed(self, state: Any) -> int:
        claimants = 0
        for claim in state:
            claimants |= self._claiming[claim]
        self.index.run.meter.steps += len(state) // 4
        return self.index.everyone ^ claimants

    def focus(self, state: Any, candidates: int, fewest: int, most: int) -> int:
        """Every player needs a value of their own, so there must be enough different ones left."""
        left = candidates
        offered: set[Hashable] = set()
        while self._one_each and len(offered) < fewest:
            if not left:
                return 0
            claims = self.facts[left.bit_length() - 1]
            offered.update(claims)
            left &= ~self.alike(left.bit_length() - 1)
            self.index.run.meter.steps += 1
        return candidates


class CountFilter(Filter):
    start = 0

    def __init__(self, index: Index, rule: CountRule, clock: Clock) -> None:
        super().__init__(index, rule, clock)
        self._fewest, self._most = rule.bounds(clock)
        self._counted = Tally(self.facts)
        self._others = Tally([size - count for size, count in zip(index.sizes, self.facts)])
        self._within: Cache[float] = Cache(
            lambda room: index.everyone ^ self._counted.more_than(room), len(self.facts)
        )
        self.admitted = self._within[self._most]

    def read(self, ticket: Candidate) -> Any:
        return self.rule.count(ticket, self.clock)

    def step(self, state: Any, fact: Any) -> Any:
        return state + fact if state + fact <= self._most else BROKEN

    def allowed(self, state: Any) -> int:
        return self._within[self._most - state]

    def focus(self, state: Any, candidates: int, fewest: int, most: int) -> int:
        missing, room = self._fewest - state, self._most - state
        if missing > 0:
            if missing > min(most, room) or self._counted.total(candidates) < missing:
                return 0
            candidates &= ~self._others.more_than(most - missing)
        return 0 if room < fewest and self._others.total(candidates) < fewest - room else candidates

    def lacking(self, state: Any) -> int:
        return 0 if self.complete(state) else self._counted.more_than(0)

    def supplies(self, tickets: int, teams: int, players: int) -> bool:
        counted, others = self._counted.total(tickets), self._others.total(tickets)
        return counted >= self._fewest * teams and others >= players - self._most * teams

    def no_easier(self, state: Any, number: int) -> int:
        return self.index.everyone if self.complete(state) and not self.facts[number] else self.alike(number)

    def complete(self, state: Any) -> bool:
        return bool(state >= self._fewest)


_FILTERS: dict[type, Any] = {
    RangeRule: RangeFilter,
    SharedRule: SharedFilter,
    DistinctRule: DistinctFilter,
    CountRule: CountFilter,
}


def filter_for(index: Index, rule: Rule, clock: Clock) -> Filter | None:
    """None for a shape that has no filter."""
    for shape, build in _FILTERS.items():
        if isinstance(rule, shape):
            found: Filter = index.once((id(rule), clock), lambda: build(index, rule, clock))  # noqa: B023
            return found
    return None


def step_all(filters: list[Filter], states: list[Any], ticket: int) -> list[Any] | None:
    """The states with one more ticket, or None if it breaks a rule."""
    stepped = []
    for each, state in zip(filters, states):
        if (state := each.step(state, each.facts[ticket])) is BROKEN:
            return None
        stepped.append(state)
    return stepped


def allowed_by_all(filters: list[Filter], states: list[Any], tickets: int) -> int:
    for each, state in zip(filters, states):
        tickets &= each.allowed(state)
    return tickets


def join_all(filters: list[Filter], states: list[Any], ticket: int, tickets: int) -> tuple[int, list[Any]]:
    """Of `tickets`, which `states` allow, those that can join after `ticket`; and the states with it."""
    joined = []
    for each, state in zip(filters, states):
        after = each.step(state, each.facts[ticket])
        if after is BROKEN:
            return 0, states
        if after is not state:
            tickets &= each.allowed(after)
        joined.append(after)
    return tickets, joined


def admitted_by(index: Index, rule: TicketRule, clock: Clock) -> int:
    return index.once((id(rule), clock), lambda: where(index.facts(rule, lambda t: rule.admits(t, clock))))
