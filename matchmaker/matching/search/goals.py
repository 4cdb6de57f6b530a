"""What a search looks for, and what it finds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from matchmaker.matching.pool.entries import Opening
from matchmaker.matching.pool.index import Index
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.splitter import Split

# For each team, its tickets' numbers in the index.
Teams = list[list[int]]


@dataclass(slots=True)
class Goal:
    """Exactly this many players, in teams with these rooms and free seats."""

    players: int
    rooms: tuple[int, ...]
    free: list[int]
    bots: bool = False
    opening: Opening | None = None
    seated_ratings: list[float] = field(default_factory=list)
    # What a backfill costs beside its spread and preferences, if it is chosen by its whole cost.
    surcharge: Callable[[Teams], float] | None = None

    @classmethod
    def new_match(cls, rules: Rules, players: int, bots: bool = False) -> "Goal":
        return cls(players, rules.seats.rooms, rules.seats.sizes, bots)

    @classmethod
    def backfill(cls, rules: Rules, opening: Opening) -> "Goal":
        """For all of its open seats."""
        seats = rules.seats
        taken = [opening.taken.get(name, ()) for name in seats.names]
        rooms = tuple(bench.room_after(roles) for bench, roles in zip(seats.benches, taken))
        free = [max(size - len(roles), 0) for size, roles in zip(seats.sizes, taken)]
        return cls(sum(free), rooms, free, False, opening, [ticket.rating for ticket in opening.present])

    def fitting(self, index: Index) -> list[int]:
        """By team, the tickets that it has room for."""
        return [index.fitting[team, *seat] for team, seat in enumerate(zip(self.rooms, self.free))]


@dataclass(slots=True)
class Found:
    """A valid match. A lower `rank` is a better one, and `rank[0]` is its cost."""

    goal: Goal
    numbers: list[int]
    # One valid way to seat them.
    teams: Teams
    rank: tuple[Any, ...]
    # What the preferences that it breaks cost.
    penalty: float = 0
    # The best way, if judging the match had to find it.
    split: Split | None = None
