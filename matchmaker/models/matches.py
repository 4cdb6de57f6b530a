"""A match, from its proposal to its result. Times are seconds since the Unix epoch."""

from collections import Counter
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, computed_field

from matchmaker.models.quality import Quality
from matchmaker.models.tickets import TicketState

MatchStatus = Literal["proposed", "placing", "ready", "finished", "failed", "cancelled", "void"]
FINAL_MATCH_STATUSES = frozenset({"finished", "failed", "cancelled", "void"})

_Number = TypeVar("_Number", int, float)

SeatState = Literal["present", "disconnected", "left"]


class BotProfile(BaseModel):
    """How the game should make a bot play."""

    reaction_ms: int
    mistake_rate: float


class Seat(BaseModel):
    """One place in a team. A bot, or a player in a private challenge, has no ticket.

    The odds add `bonus`, from the queue's `party_bonus`, to `rating`. With `off_role`, the role is not the
    player's first choice.
    """

    id: str
    ticket_id: str | None = None
    rating: int
    mu: float | None = None
    sigma: float | None = None
    deviation: float | None = None
    bonus: int = 0
    role: str | None = None
    off_role: bool = False
    bot: bool = False
    profile: BotProfile | None = None
    guest: bool = False
    loadout: str | None = None
    attributes: dict[str, Any] = Field(default_factory=dict)
    state: SeatState = "present"
    backfilled: bool = False
    reconnect_by: float | None = None


class Team(BaseModel):
    name: str
    players: list[Seat]
    win_probability: float
    ordinal: float


class RatingChange(BaseModel):
    """What one result did: the board's rating `before` and `after`. The other numbers are differences."""

    player_id: str
    before: float
    after: float
    xp: int = 0
    mu: float | None = None
    sigma: float | None = None
    deviation: float | None = None
    volatility: float | None = None
    tier_before: str | None = None
    tier_after: str | None = Field(default=None, description="Not `tier_before` if the player changed tier.")


class Result(BaseModel):
    """One rank for each team, in the match's order: lower wins, equal draws."""

    ranks: list[int]
    key: str | None = None
    changes: list[RatingChange] = Field(default_factory=list)
    invalidated: bool = False


class TimelineEntry(BaseModel):
    """Something that happened to a match after it was made."""

    at: float
    type: str
    player_id: str | None = None
    detail: dict[str, Any] = Field(default_factory=dict)


class Match(BaseModel):
    """`player_ids` and `ticket_ids` are in arrival order, and leave out bots."""

    id: str
    queue: str
    status: MatchStatus
    player_ids: list[str]
    ticket_ids: list[str]
    created_at: float
    backfill_of: str | None = None
    # Scripts decode the JSON only up to here (include/outlines.lua).
    teams: list[Team]
    rated: bool
    attributes: dict[str, str] = Field(default_factory=dict)
    region: str | None = None
    board: str | None = None
    bots: int = 0
    private: bool = False
    assignment: dict[str, Any] | None = None
    accept_by: float | None = None
    # accept.lua adds to this, right after `accept_by`, and to `timeline`, which must stay last.
    accepted: list[str] = Field(default_factory=list)
    backfill_open: bool = False
    started_at: float | None = None
    ended_at: float | None = None
    reason: str | None = None
    result: Result | None = None
    timeline: list[TimelineEntry] = Field(default_factory=list)

    @property
    def final(self) -> bool:
        return self.status in FINAL_MATCH_STATUSES

    @property
    def seats(self) -> list[Seat]:
        return [seat for team in self.teams for seat in team.players]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def quality(self) -> Quality:
        """How fair the teams are. It follows from the seats, and so takes no room in Redis."""
        seats, teams = self.seats, [team.players for team in self.teams if team.players]
        ratings = [seat.rating for seat in seats if not seat.bot]
        means = [sum([seat.rating for seat in team]) / len(team) for team in teams]
        parties = [max(Counter([seat.ticket_id or seat.id for seat in team]).values()) for team in teams]
        return Quality(
            spread=_span(ratings),
            team_gap=round(_span(means), 2),
            imbalance=round(_span([team.win_probability for team in self.teams]) / 2, 5),
            party_gap=_span(parties),
            off_role=sum([seat.off_role for seat in seats]),
        )


def _span(values: list[_Number]) -> _Number:
    return max(values) - min(values) if values else 0


class PlayerState(BaseModel):
    """A player's active ticket or ladder, live match, and latest tickets, newest first.

    `offences` counts each `decline` and `leave` that is not yet forgiven. `locked_until` ends a lock-out.
    """

    id: str
    ticket: TicketState | None = None
    ladder: str | None = None
    match: Match | None = None
    recent: list[TicketState] = Field(default_factory=list)
    offences: dict[str, int] = Field(default_factory=dict)
    locked_until: float | None = None
