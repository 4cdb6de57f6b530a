"""What the planner is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from matchmaker.models.matches import BotProfile

_NOBODY: frozenset[str] = frozenset()


@dataclass(slots=True)
class Member:
    """A player on a waiting ticket. `mu` and `sigma` are set exactly when the board is OpenSkill."""

    id: str
    rating: int
    mu: float | None = None
    sigma: float | None = None
    roles: tuple[str, ...] = ()
    # Seat fields that matching only passes on: guest, loadout, attributes.
    extras: Mapping[str, Any] | None = None


@dataclass(slots=True, eq=False)
class Candidate:
    """A waiting ticket. `rating` is its score in the pool: a party's mean or maximum, or a percentile."""

    id: str
    seq: int
    created_ms: int
    rating: int
    members: tuple[Member, ...]
    # The party's worst ping to each region that all of it measured; None if nobody measured any.
    rtt: Mapping[str, float] | None = None
    region: str | None = None
    sides: tuple[str, ...] = ()
    max_gap: int | None = None
    allow_bots: bool = False
    blocked: frozenset[str] = _NOBODY
    # The values of each of the queue's `overlap` attributes, in the queue's order.
    overlap: tuple[tuple[str, ...], ...] = ()
    # Until then a quitter meets no ticket with a lower `seq`.
    penalty_until_ms: int = 0
    # The back-off after a failed placement.
    not_before_ms: int = 0


@dataclass(slots=True)
class Opening:
    """A live match that takes backfill. Seats that another backfill has reserved count as taken."""

    match_id: str
    region: str | None
    attributes: Mapping[str, str]
    # By team name, the role of each seat that is taken (None without roles), bots included.
    taken: Mapping[str, Sequence[str | None]]
    # The tickets of those who are still there, with their ratings, blocks and `max_gap`.
    present: Sequence[Candidate]
    # Everyone who has had a seat in it, so that a leaver never returns.
    barred: frozenset[str]


@dataclass(slots=True)
class Bot:
    member: Member
    role: str | None
    profile: BotProfile


@dataclass(slots=True)
class PlannedTeam:
    name: str
    seats: list[tuple[Candidate, Member, str | None]]
    win_probability: float
    ordinal: float
    bots: list[Bot] = field(default_factory=list)


@dataclass(slots=True)
class Plan:
    """A match to commit. `tickets` are in arrival order; `attributes` are the chosen `overlap` values.

    A backfill lists only the teams that gain players, under the names that they have in the parent.
    """

    tickets: list[Candidate]
    teams: list[PlannedTeam]
    region: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    backfill_of: str | None = None
