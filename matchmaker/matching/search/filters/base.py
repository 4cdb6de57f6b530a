"""What the search asks of a filter."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from matchmaker.matching.pool.bitsets import Holders
from matchmaker.matching.pool.index import Index
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock

BROKEN = object()


class Filter(ABC):
    shape: ClassVar[type]
    start: Any = None
    # Whether it only keeps the ratings within a `width`.
    on_rating = False
    width = math.inf

    def __init__(self, index: Index, rule: Any, waited_ms: int) -> None:
        self.index, self.rule, self._waited_ms = index, rule, waited_ms
        self.clock = Clock(waited_ms, index.now_ms)
        self.facts: list[Any] = []
        # The tickets that keep the rule by themselves.
        self.admitted = 0
        # Whether the rule asks no more than its shape says.
        overridable = [name for name in ("holds", "shared") if hasattr(self.shape, name)]
        self.exact = not any(rule.overrides(self.shape, name) for name in overridable)
        self._by_fact: Holders[Any] = Holders()
        self._grouped = 0

    def read_from(self, start: int) -> list[Any]:
        self.clock = Clock(self._waited_ms, self.index.now_ms)
        return self.index.facts(self.rule, self.read, start)

    def extend(self, facts: Sequence[Any]) -> None:
        start = len(self.facts)
        self.facts += facts
        self.admitted |= ((1 << len(facts)) - 1 << start) & ~self.enter(facts, start)

    @abstractmethod
    def enter(self, facts: Sequence[Any], start: int) -> int:
        """Indexes the tickets from a number on. Returns those that break the rule by themselves."""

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

    def parts(self, state: Any, candidates: int, players: int) -> Iterator[int]:
        """Sets of candidates, of which one holds any so many players who can join together."""
        yield candidates

    def complete(self, state: Any) -> bool:
        """Whether the rule holds if nobody else joins."""
        return True

    def supplies(self, tickets: int, teams: int, players: int) -> bool:
        """False if these tickets cannot make that many teams, each of which keeps the rule."""
        return True

    def in_company(self, players: int) -> int:
        """The tickets that the whole index has enough partners for. It takes a look at each of them."""
        return self.admitted

    def alike(self, number: int) -> int:
        if self._grouped < len(self.facts):
            self._by_fact.extend(self.facts[self._grouped :])
            self._grouped = len(self.facts)
        return self._by_fact[self.facts[number]]

    def no_easier(self, state: Any, number: int) -> int:
        """The tickets that would leave no more room for others, if they joined in place of this one."""
        return self.alike(number)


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
