"""The shapes of rule that the search knows. The narrower a rule's shape, the more the search can skip."""

import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import combinations
from typing import ClassVar

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import TOLERANCE, Clock, Lineup, Rule


class TicketRule(Rule):
    """Yes or no for one ticket."""

    @abstractmethod
    def admits(self, ticket: Candidate, clock: Clock) -> bool: ...

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        return all(self.admits(ticket, clock) for ticket in lineup.tickets)


class RangeRule(Rule):
    """Numbers that must all lie within a width."""

    @abstractmethod
    def span(self, ticket: Candidate) -> tuple[float, float]:
        """The ticket's lowest and highest number."""

    @abstractmethod
    def width(self, clock: Clock) -> float: ...

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        spans = [self.span(ticket) for ticket in lineup.tickets]
        if not spans:
            return True
        return max([high for _, high in spans]) <= min(spans)[0] + self.width(clock) + TOLERANCE


class SharedRule(Rule):
    """Values that all the tickets must have in common."""

    # The values are regions, and the match is played in one that all share.
    chooses_region: ClassVar[bool] = False

    @abstractmethod
    def values(self, ticket: Candidate, clock: Clock) -> frozenset[Hashable] | None:
        """None if any value will do."""

    def needed(self, clock: Clock) -> float:
        return 1

    def settled(self, region: str | None, attributes: Mapping[str, str]) -> Hashable:
        """The value that a live match has settled on, if any, which newcomers must have."""
        return region if self.chooses_region else None

    def shared(self, tickets: Sequence[Candidate], clock: Clock) -> frozenset[Hashable] | None:
        sets = [own for ticket in tickets if (own := self.values(ticket, clock)) is not None]
        return sets[0].intersection(*sets[1:]) if sets else None

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        shared = self.shared(lineup.tickets, clock)
        return shared is None or len(shared) >= self.needed(clock)


class DistinctRule(Rule):
    """Values that only one player may have."""

    @abstractmethod
    def claims(self, ticket: Candidate) -> Sequence[Hashable]:
        """The values of all its players, with any repeats."""

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        claims = [claim for ticket in lineup.tickets for claim in self.claims(ticket)]
        return len(set(claims)) == len(claims)


class CountRule(Rule):
    """A number of players that must lie within bounds."""

    @abstractmethod
    def count(self, ticket: Candidate, clock: Clock) -> int:
        """How many of the ticket's players count."""

    @abstractmethod
    def bounds(self, clock: Clock) -> tuple[float, float]: ...

    def counted(self) -> str:
        """Completes "2 more players …" in `explain`."""
        return "of those whom a rule counts"

    def excess(self, lineup: Lineup, clock: Clock) -> float:
        fewest, most = self.bounds(clock)
        total = sum([self.count(ticket, clock) for ticket in lineup.tickets])
        return max(fewest - total, total - most, 0)

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        return not self.excess(lineup, clock)


class PairRule(Rule):
    """Yes or no for two tickets, in either order. With `compares_teams`, only opponents are asked about."""

    @abstractmethod
    def allows(self, a: Candidate, b: Candidate, clock: Clock) -> bool: ...

    def concerns(self, ticket: Candidate, now_ms: int) -> bool:
        """Two tickets that it does not concern are allowed without asking."""
        return True

    def reach(self, ticket: Candidate) -> float:
        """It never allows the ticket with one further away in rating, so those are not asked about."""
        return math.inf

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        if not any(self.concerns(ticket, clock.now_ms) for ticket in lineup.tickets):
            return True
        if not self.compares_teams:
            return all(self.allows(a, b, clock) for a, b in combinations(lineup.tickets, 2))
        sides = combinations(lineup.teams, 2)
        return all(self.allows(a, b, clock) for ours, theirs in sides for a in ours for b in theirs)


class LineupRule(Rule):
    """Yes or no for whole teams: implement `holds`, and for a graded preference `cost`."""

    # False if it gives the same answer however the tickets are divided into teams.
    depends_on_split: ClassVar[bool] = True

    def may_hold(self, lineup: Lineup, free: Sequence[int], clock: Clock) -> bool:
        """False if the rule cannot come to hold, whoever takes up to `free` more seats of each team."""
        return True

    def last_player(self, lineup: Lineup, team: int, clock: Clock) -> tuple[str, float, float] | None:
        """If one more player on `team` completes it: an attribute, and the range that theirs must be in."""
        return None

    def levels(self, clock: Clock) -> tuple[str, float] | None:
        """An attribute, and a gap between the teams' means of it beyond which the rule never holds."""
        return None

    def party_gap(self, clock: Clock) -> float | None:
        """A gap between the sizes of the teams' largest parties, beyond which the rule never holds."""
        return None

    def distance(self, oldest: Candidate, other: Candidate, clock: Clock) -> float:
        """For a graded preference: about what `other` adds to the cost. The nearest are tried first."""
        return 0


class Combination(Rule):
    """A rule about other rules, which then bind only through it."""

    @abstractmethod
    def parts(self) -> Sequence[str]:
        """The names of those rules."""

    @abstractmethod
    def combine(self, holds: Callable[[str], bool]) -> bool: ...

    def alternatives(self) -> Sequence[Sequence[str]] | None:
        """If it holds just when all the rules of one of some lists hold, those lists."""
        return None

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        raise TypeError("a combination is checked through its queue's rule set")
