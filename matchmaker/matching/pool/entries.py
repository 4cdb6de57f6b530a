"""What the planner is given, and what it gives back."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from matchmaker.matching.teams.seats import Kind
from matchmaker.models.matches import BotProfile
from matchmaker.rules.candidates import Candidate as Candidate
from matchmaker.rules.candidates import Member as Member

_CAST_BITS = 16


class Entry:
    """A ticket in a pool's index. A ticket with `casts` has an entry for each of them instead."""

    __slots__ = ("age", "casts", "gone", "kind", "number", "owner", "ticket")

    def __init__(self, owner: Candidate, ticket: Candidate, kind: Kind, cast: int = 0) -> None:
        # The ticket that was added to the pool, and the same or one of its casts.
        self.owner, self.ticket = owner, ticket
        self.kind = kind
        # Lower for a longer wait, then for an earlier arrival, then for a better-liked cast.
        self.age = ticket.created_ms, (ticket.seq << _CAST_BITS) + cast
        self.casts: Sequence[Entry] = ()
        self.number = -1
        self.gone = False


@dataclass(slots=True)
class Opening:
    """A live match that takes backfill. Seats that another backfill has reserved count as taken."""

    match_id: str
    region: str | None
    attributes: Mapping[str, str]
    # By team name, the role of each seat that is taken (None without roles), bots included.
    taken: Mapping[str, Sequence[str | None]]
    # By team name, the tickets of those who are still there, without the players who have left.
    seated: Mapping[str, Sequence[Candidate]]
    # Everyone who has had a seat in it, so that a leaver returns only by `join`.
    barred: frozenset[str]

    @property
    def present(self) -> list[Candidate]:
        return [ticket for team in self.seated.values() for ticket in team]

    @property
    def state(self) -> Hashable:
        """Whoever joins or leaves the match changes this, and so do new attributes."""
        return self.match_id, self.barred, *map(len, self.taken.values()), *self.attributes.values()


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
    # Named rules that it keeps only because they `relaxed`, and the preferences that it has `broken`.
    gave_way: Mapping[str, str] | None = None
    # Under `target_wait`: its cost by term, and how many of its tickets waited past the target. Those are
    # `excused` if more patience would not have helped them, and otherwise `late`.
    cost: Mapping[str, float] | None = None
    late: int = 0
    excused: int = 0
