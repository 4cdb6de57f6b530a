"""Routes for boards and the audit trail."""

from typing import Annotated

from fastapi import APIRouter, Body, Query
from pydantic import BaseModel, Field

from matchmaker.http.routes.acting import KEY_MEANING, KeyHeader, one_key
from matchmaker.http.routing import MAX_BATCH, AppClient, Limit, Offset, PathId, Role, notes, require
from matchmaker.models.fields import Id, Input, Items, Name, Text
from matchmaker.models.ratings import Rating, RatingRow, Season
from matchmaker.models.realm import AuditEntry

router = APIRouter(prefix="/v1", tags=["ratings"])
_READER = [require(Role.READ_ONLY)]
_MODERATOR = [require(Role.MODERATOR)]
_By = Annotated[str, Query(description="Who does it, for the audit trail.")]
_Reason = Annotated[str, Query(description="Why, for the audit trail.")]
_OfRole = Annotated[
    str | None, Query(description="On a board with `by_role`, that role's and not the overall.")
]


class Adjustment(Input):
    delta: float = Field(strict=True, description="The points to add; negative to take some away.")
    role: Id | None = Field(
        default=None, description="On a board with `by_role`, only this role and not all."
    )
    by: Text = Field(description="Who does it, for the audit trail.")
    reason: Text = Field(description="Why, for the audit trail.")
    key: Id | None = Field(default=None, description=KEY_MEANING)


class NextSeason(Input):
    new: Name = Field(description="The next season's board, which must be configured.")
    keep: float = Field(
        0.5, strict=True, description="The share of their distance from the mean that players keep."
    )
    by: Text = Field("", description="Who does it, for the audit trail.")
    reason: Text = Field("", description="Why, for the audit trail.")


class Imported(BaseModel):
    imported: int = Field(description="How many ratings were set.")


class Erased(BaseModel):
    erased: bool = Field(description="Whether the player had a rating to erase.")


@router.get("/boards/{board}/leaderboard", dependencies=_READER)
async def leaderboard(
    client: AppClient,
    board: PathId,
    limit: Limit = 100,
    offset: Offset = 0,
    around: Annotated[str | None, Query(description="The player to put in the middle of the page.")] = None,
    players: Annotated[list[str] | None, Query(description="Only these players; repeat it for each.")] = None,
    role: _OfRole = None,
) -> list[Rating]:
    """A page of the ranked players, best first. Equal ratings share a rank."""
    return await client.leaderboard(board, limit, offset, around=around, players=players, role=role)


@router.get(
    "/boards/{board}/ratings/{player_id}",
    dependencies=_READER,
    openapi_extra=notes(not_found="the board has no rating for the player"),
)
async def get_rating(client: AppClient, board: PathId, player_id: PathId, role: _OfRole = None) -> Rating:
    """A player who has no rating gets the board's initial one, with no games and no rank."""
    return await client.get_rating(board, player_id, role=role)


@router.post(
    "/boards/{board}/ratings",
    dependencies=_MODERATOR,
    openapi_extra=notes(example=[{"player_id": "ann", "rating": 1720, "games": 40}]),
)
async def import_ratings(
    client: AppClient,
    board: PathId,
    rows: Annotated[Items[RatingRow], Body(max_length=MAX_BATCH)],
    by: _By = "",
    reason: _Reason = "",
) -> Imported:
    """Set these players' ratings, games and XP. A bad row changes nothing."""
    return Imported(imported=await client.import_ratings(board, rows, by=by, reason=reason))


@router.post(
    "/boards/{board}/ratings/{player_id}/adjust",
    dependencies=_MODERATOR,
    openapi_extra=notes(
        example={"delta": 25, "by": "moderator-7", "reason": "lost to a server fault"},
        not_found="the player has no rating on the board",
        conflict="the key was used for another adjustment",
    ),
)
async def adjust_rating(
    client: AppClient, board: PathId, player_id: PathId, body: Adjustment, header: KeyHeader = None
) -> Rating:
    """Add points to a player's rating, and keep their games and XP. With a `key`, a repeat is safe."""
    return await client.adjust_rating(
        board,
        player_id,
        body.delta,
        by=body.by,
        reason=body.reason,
        key=one_key(body.key, header),
        role=body.role,
    )


@router.post(
    "/boards/{board}/start_season",
    dependencies=[require(Role.ADMIN)],
    openapi_extra=notes(
        example={"new": "summer", "keep": 0.5},
        conflict="either board's season has ended, or queues with tickets would change model",
    ),
)
async def start_season(client: AppClient, board: PathId, body: NextSeason) -> Season:
    """Carry the board over into a new one, and point its queues there. A repeat changes nothing."""
    return await client.start_season(board, body.new, body.keep, by=body.by, reason=body.reason)


@router.delete("/boards/{board}/ratings/{player_id}", dependencies=_MODERATOR)
async def erase_rating(
    client: AppClient, board: PathId, player_id: PathId, by: _By = "", reason: _Reason = ""
) -> Erased:
    """Remove a player from the board."""
    return Erased(erased=await client.erase_rating(board, player_id, by=by, reason=reason))


@router.get("/audit_trail", dependencies=_MODERATOR)
async def audit_trail(
    client: AppClient,
    after: Annotated[str, Query(description="The id of the last entry that you have; 0 for all.")] = "0",
    limit: Limit = 100,
) -> list[AuditEntry]:
    """The audit entries after the one with this id, oldest first."""
    return await client.audit_trail(after, limit=limit)
