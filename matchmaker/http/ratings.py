"""Routes for boards and the audit trail."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel

from matchmaker.http.routing import MAX_BATCH, AppClient, Limit, Offset, PathId, Role, require
from matchmaker.models.ratings import Rating, RatingRow
from matchmaker.models.realm import AuditEntry

router = APIRouter(prefix="/v1", tags=["ratings"])
_READER = [require(Role.READ_ONLY)]
_MODERATOR = [require(Role.MODERATOR)]


class Imported(BaseModel):
    imported: int


class Erased(BaseModel):
    erased: bool


@router.get("/boards/{board}/leaderboard", dependencies=_READER)
async def leaderboard(
    client: AppClient, board: PathId, limit: Limit = 100, offset: Offset = 0
) -> list[Rating]:
    """A page of the board, best first. Equal ratings share a rank."""
    return await client.leaderboard(board, limit, offset)


@router.get("/boards/{board}/ratings/{player_id}", dependencies=_READER)
async def get_rating(client: AppClient, board: PathId, player_id: PathId) -> Rating:
    """A player who has no rating gets the board's initial one, with no games and no rank."""
    return await client.get_rating(board, player_id)


@router.post("/boards/{board}/ratings", dependencies=_MODERATOR)
async def import_ratings(
    client: AppClient, board: PathId, rows: Annotated[list[RatingRow], Body(max_length=MAX_BATCH)]
) -> Imported:
    """Set these players' ratings. A bad row changes nothing."""
    return Imported(imported=await client.import_ratings(board, rows))


@router.delete("/boards/{board}/ratings/{player_id}", dependencies=_MODERATOR)
async def erase_rating(client: AppClient, board: PathId, player_id: PathId) -> Erased:
    """Remove a player from the board."""
    return Erased(erased=await client.erase_rating(board, player_id))


@router.get("/audit_trail", dependencies=_MODERATOR)
async def audit_trail(client: AppClient, after: str = "0", limit: Limit = 100) -> list[AuditEntry]:
    """Invalidations after the entry with this id, oldest first."""
    return await client.audit_trail(after, limit=limit)
