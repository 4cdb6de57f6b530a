"""What the planner is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from matchmaker.models.matches import BotProfile
from matchmaker.rules.candidates import Candidate as Candidate
from matchmaker.rules.candidates import Member as Member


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
    # By team name, the same tickets without the players who have left. Only named rules read it.
    seated: Mapping[str, Sequence[Candidate]] = field(default_factory=dict)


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
