"""A match, from its proposal to its result. Times are seconds since the Unix epoch."""

from collections import Counter
from typing import Any, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, Field, computed_field

from matchmaker.models.quality import MatchCost, Quality
from matchmaker.models.tickets import TicketState

MatchStatus = Literal["proposed", "placing", "ready", "finished", "failed", "cancelled", "void"]
FINAL_MATCH_STATUSES = frozenset({"finished", "failed", "cancelled", "void"})

_Number = TypeVar("_Number", int, float)

SeatState = Literal["present", "disconnected", "left", "eliminated"]


class BotProfile(BaseModel):
    """How the game should make a bot play."""

    reaction_ms: int = Field(description="How long a bot should take to react, in milliseconds.")
    mistake_rate: float = Field(
        description="The share of a bot's actions that should be mistakes, from 0 to 1."
    )


class Seat(BaseModel):
    """One place in a team. A bot, or a player in a private challenge, has no ticket.

    The odds add `bonus`, from the queue's `party_bonus`, to `rating`. With `off_role`, the role is not the
    player's first choice.
    """

    id: str = Field(description="The player's id, or the bot's.")
    ticket_id: str | None = Field(default=None, description="The ticket that brought the player.")
    rating: int = Field(description="The rating that they were matched by.")
    mu: float | None = Field(default=None, description="OpenSkill's estimate of skill.")
    sigma: float | None = Field(default=None, description="OpenSkill's uncertainty about `mu`.")
    deviation: float | None = Field(default=None, description="Glicko-2's uncertainty, in rating points.")
    bonus: int = Field(default=0, description="Points that the odds add for being in a party.")
    role: str | None = Field(default=None, description="The role that they play.")
    off_role: bool = Field(default=False, description="Whether that is not their first choice.")
    bot: bool = Field(default=False, description="Whether the game must play this seat.")
    profile: BotProfile | None = Field(default=None, description="How the bot should play.")
    guest: bool = Field(default=False, description="Whether they have no stored rating.")
    loadout: str | None = Field(default=None, description="The loadout that they chose.")
    attributes: dict[str, Any] = Field(
        default_factory=dict, description="The player's attributes, as submitted."
    )
    state: SeatState = Field(default="present", description="Whether they are in the game.")
    backfilled: bool = Field(default=False, description="Whether they joined a match that was already live.")
    replaces: str | None = Field(default=None, description="The id of the bot whose seat they take.")
    reconnect_by: float | None = Field(
        default=None, description="When a disconnected player's grace ends, in seconds since the Unix epoch."
    )

    @property
    def out(self) -> bool:
        return self.state in ("left", "eliminated")


class Team(BaseModel):
    name: str = Field(description="The team's name.")
    players: list[Seat] = Field(description="Its seats.")
    win_probability: float = Field(description="Its chance to win, from 0 to 1.")
    ordinal: float = Field(description="Its strength as one number, for display.")


def _change_in(name: str) -> Any:
    """Stored matches of format 2 have it under the bare name."""
    names = AliasChoices(f"{name}_change", name)
    return Field(default=None, validation_alias=names, description=f"What was added to `{name}`.")


class RatingChange(BaseModel):
    """What one result did to one player."""

    player_id: str = Field(description="The player's id, as your platform gave it.")
    before: float = Field(description="The board's rating before the result.")
    after: float = Field(description="The board's rating after it.")
    xp: int = Field(default=0, description="Experience points gained.")
    role: str | None = Field(default=None, description="With `by_role`, the role whose rating this is.")
    mu_change: float | None = _change_in("mu")
    sigma_change: float | None = _change_in("sigma")
    deviation_change: float | None = _change_in("deviation")
    volatility_change: float | None = _change_in("volatility")
    tier_before: str | None = Field(
        default=None, description="Their tier before the result; null during placements."
    )
    tier_after: str | None = Field(default=None, description="Not `tier_before` if the player changed tier.")


class Result(BaseModel):
    """One rank for each team, in the match's order: lower wins, equal draws."""

    ranks: list[int] = Field(
        description="One rank for each team, in the match's order: lower wins, equal draws."
    )
    key: str | None = Field(
        default=None, description="The game server's own name for the result. A repeat must bring the same."
    )
    changes: list[RatingChange] = Field(
        default_factory=list, description="What it did to each stored rating."
    )
    invalidated: bool = Field(default=False, description="Whether those changes were taken back.")
    scores: dict[str, float] = Field(default_factory=dict, description="By player; higher is better.")
    stats: dict[str, Any] = Field(
        default_factory=dict, description="By player, whatever the game server reported."
    )
    corrected: bool = Field(default=False, description="Whether it was entered in place of another result.")


class TimelineEntry(BaseModel):
    """Something that happened to a match after it was made."""

    at: float = Field(description="When, in seconds since the Unix epoch.")
    type: str = Field(description="The event's type, without `match.`.")
    player_id: str | None = Field(default=None, description="The player's id, as your platform gave it.")
    detail: dict[str, Any] = Field(default_factory=dict, description="The event's other fields.")


class Match(BaseModel):
    """`player_ids` and `ticket_ids` are in arrival order, and leave out bots."""

    id: str = Field(description="The match's id.")
    queue: str = Field(description="The queue's name.")
    status: MatchStatus = Field(
        description="Only `ready` means play. `finished`, `failed`, `cancelled` and `void` are final."
    )
    player_ids: list[str] = Field(description="The ids of the players, without bots.")
    ticket_ids: list[str] = Field(description="The ids of the match's tickets, in arrival order.")
    created_at: float = Field(description="When it was made, in seconds since the Unix epoch.")
    backfill_of: str | None = Field(default=None, description="The live match that these players join.")
    # Scripts decode the JSON only up to here (include/outlines.lua).
    teams: list[Team] = Field(description="The teams, in the order that `ranks` follows.")
    rated: bool = Field(description="Whether its result moves ratings.")
    attributes: dict[str, str] = Field(
        default_factory=dict, description="The `split_by` and `overlap` values that its tickets share."
    )
    region: str | None = Field(default=None, description="Where it should be hosted.")
    board: str | None = Field(default=None, description="The name of a board of ratings.")
    bots: int = Field(default=0, description="How many seats are bots.")
    private: bool = Field(default=False, description="Whether it is a private challenge.")
    assignment: dict[str, Any] | None = Field(
        default=None,
        description="Where the match is played, such as a host and a port: any JSON object, up to 64 KiB.",
    )
    accept_by: float | None = Field(
        default=None, description="The ready-check's deadline, in seconds since the Unix epoch."
    )
    # accept.lua adds to this, right after `accept_by`, and to `timeline`, which must stay last.
    accepted: list[str] = Field(default_factory=list, description="The players who have accepted.")
    backfill_open: bool = Field(default=False, description="Whether waiting tickets may take its open seats.")
    replace_bots: bool = Field(default=False, description="Whether its bots' seats count as open.")
    started_at: float | None = Field(
        default=None, description="When play began, in seconds since the Unix epoch."
    )
    ended_at: float | None = Field(
        default=None, description="When it ended, in seconds since the Unix epoch."
    )
    reason: str | None = Field(default=None, description="Why it ended, unless by an ordinary result.")
    cost: MatchCost | None = Field(
        default=None, description="Under `target_wait`, what it cost when it was made."
    )
    result: Result | None = Field(default=None, description="The result, once it has one.")
    timeline: list[TimelineEntry] = Field(
        default_factory=list, description="What has happened to it since it was made."
    )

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


class Penalty(BaseModel):
    """A player's standing under one queue's own penalties."""

    offences: dict[str, int] = Field(description="How many of each kind of offence are not yet forgiven.")
    locked_until: float | None = Field(
        default=None, description="The end of their lock-out from it, in seconds since the Unix epoch."
    )


class PlayerState(BaseModel):
    """A player's active ticket or ladder, live matches, and latest tickets, newest first.

    `offences` counts each `decline` and `leave` that is not yet forgiven. `locked_until` ends a lock-out.
    """

    id: str = Field(description="The player's id.")
    ticket: TicketState | None = Field(default=None, description="Their active ticket.")
    ladder: str | None = Field(default=None, description="The ladder that they are on.")
    lobby_id: str | None = Field(default=None, description="The lobby that they are in.")
    match: Match | None = Field(default=None, description="The newest of `matches`.")
    matches: list[Match] = Field(
        default_factory=list, description="Every live match that they still play in, newest first."
    )
    recent: list[TicketState] = Field(default_factory=list, description="Their latest tickets, newest first.")
    offences: dict[str, int] = Field(
        default_factory=dict, description="How many of each kind of offence are not yet forgiven."
    )
    locked_until: float | None = Field(
        default=None, description="The end of the player's lock-out, in seconds since the Unix epoch."
    )
    penalties: dict[str, Penalty] = Field(
        default_factory=dict, description="The same for each queue that has penalties of its own, by name."
    )
