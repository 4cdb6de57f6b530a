"""A player's past, and what moderators do about it. Times are seconds since the Unix epoch."""

from typing import Any

from pydantic import BaseModel, Field

from matchmaker.models.lobbies import Lobby
from matchmaker.models.matches import Match, PlayerState
from matchmaker.models.ratings import Rating
from matchmaker.models.realm import AuditEntry
from matchmaker.models.tickets import TicketRecord


class RatingPoint(BaseModel):
    """One change to a player's rating."""

    at: float = Field(description="When it changed.")
    board: str = Field(description="The board on which it changed.")
    before: float | None = Field(description="Null if the player had no rating.")
    rating: float | None = Field(description="The rating afterwards; null if it was erased.")
    cause: str = Field(description="`result`, or the action of an audit entry, such as `invalidate`.")
    match_id: str | None = Field(description="The match whose result was applied or taken back.")
    invalidated: bool = Field(description="Whether this is a result that was later taken back.")
    role: str | None = Field(
        default=None, description="On a board with `by_role`, the role whose rating it is."
    )


class Refund(BaseModel):
    """What taking results back does to one player on one board, in all."""

    board: str = Field(description="The board of those results, or of a later season that carried them.")
    player_id: str = Field(description="An opponent, a teammate, or the player themselves.")
    rating: float = Field(default=0, description="The points added; negative if points are taken.")
    role: str | None = Field(
        default=None, description="On a board with `by_role`, the role that is refunded."
    )
    xp: int = Field(default=0, description="The XP added, which is never positive.")


class PlayerInvalidation(BaseModel):
    """The results that one call took back, or in a dry run would take back."""

    player_id: str = Field(description="Whose results they are.")
    dry_run: bool = Field(description="If true, nothing was changed.")
    match_ids: list[str] = Field(description="Newest first, without those that were already invalidated.")
    refunds: list[Refund] = Field(description="For everyone whom those results rated.")
    out_of_reach: int = Field(
        default=0,
        description="Games that the player's ratings count, but whose results are no longer kept or were"
        " imported. They stand. With `since`, some of them may be older than that.",
    )


class PlayerExport(BaseModel):
    """All that the realm and its history hold on a player, without what is private to other players."""

    player_id: str = Field(description="Whose data this is.")
    state: PlayerState = Field(description="As `get_player` gives it, with offences and the lock-out.")
    lobby: Lobby | None = Field(default=None, description="The lobby that they are in.")
    ratings: dict[str, Rating] = Field(
        description="By board, earlier seasons included. A role's is under `board/role`."
    )
    rating_history: list[RatingPoint] = Field(description="On all boards, newest first.")
    tickets: list[TicketRecord] = Field(description="Those that retention has not yet removed.")
    matches: list[Match] = Field(description="Live, ended and archived, newest first.")
    audit: list[AuditEntry] = Field(description="The entries that concern them, oldest first.")
    notes: dict[str, Any] = Field(description="Facts that lapse, such as join times, as they are stored.")


class Erasure(BaseModel):
    """What one call of `erase_player` found and removed."""

    placeholder: str = Field(description="The id that now stands in other players' records.")
    boards: list[str] = Field(description="The boards that had a rating.")
    matches: int = Field(description="Matches that were rewritten.")
    tickets: int = Field(description="Tickets that were removed or rewritten.")
    audit_entries: int = Field(description="Audit entries that were rewritten.")
