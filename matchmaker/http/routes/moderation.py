"""Routes for a player's past, and for what moderators do about a player."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, StrictBool, StrictFloat

from matchmaker.http.routing import AppClient, DryRun, Limit, PathId, Role, notes, require
from matchmaker.models.fields import Input, Text
from matchmaker.models.matches import Match, MatchStatus
from matchmaker.models.players import Erasure, PlayerExport, PlayerInvalidation, RatingPoint
from matchmaker.models.realm import Restoration
from matchmaker.models.summaries import MatchSummary
from matchmaker.models.tickets import TicketRecord

router = APIRouter(prefix="/v1", tags=["players"])
_READER = [require(Role.READ_ONLY)]
_MODERATOR = [require(Role.MODERATOR)]
_A_MOMENT = "Seconds since the Unix epoch, or an ISO 8601 date or time, which is UTC unless it has a zone."
_Before = Annotated[str | None, Query(description="The id of the last match of the page before.")]
_Queue = Annotated[str | None, Query(description="Only matches of this queue.")]


class Justification(Input):
    by: Text = Field(description="Who does it, for the audit trail.")
    reason: Text = Field(description="Why, for the audit trail.")


class ResultsToTakeBack(Justification):
    since: StrictFloat | Text | None = Field(default=None, description=f"Null for all results. {_A_MOMENT}")
    dry_run: StrictBool = Field(default=False, description="Only say what would be taken back.")


class Pardoned(BaseModel):
    pardoned: bool = Field(description="False if the player had no offence and no penalty.")


@router.get(
    "/players/{player_id}/matches",
    dependencies=_READER,
    openapi_extra=notes(not_found="the history has no match with the id in `before`"),
)
async def match_history(
    client: AppClient,
    player_id: PathId,
    limit: Limit = 20,
    before: _Before = None,
    status: Annotated[MatchStatus | None, Query(description="Only matches that ended so.")] = None,
    queue: _Queue = None,
) -> list[Match]:
    """A player's ended matches, newest first. It needs the history."""
    return await client.match_history(player_id, limit, before, status=status, queue=queue)


@router.get(
    "/players/{player_id}/summaries",
    dependencies=_READER,
    openapi_extra=notes(not_found="the history has no match with the id in `before`"),
)
async def match_summaries(
    client: AppClient, player_id: PathId, limit: Limit = 20, before: _Before = None, queue: _Queue = None
) -> list[MatchSummary]:
    """The matches that a player played, newest first, fit to pass on to them. It needs the history."""
    return await client.match_summaries(player_id, limit, before, queue=queue)


@router.get(
    "/players/{player_id}/tickets",
    dependencies=_READER,
    openapi_extra=notes(not_found="the history has no ticket of theirs with the id in `before`"),
)
async def ticket_history(
    client: AppClient,
    player_id: PathId,
    limit: Limit = 20,
    before: Annotated[
        str | None, Query(description="The id of the last ticket of the page before, or a time.")
    ] = None,
) -> list[TicketRecord]:
    """A player's ended tickets, newest first. It needs the history."""
    return await client.ticket_history(player_id, limit, before)


@router.get("/boards/{board}/ratings/{player_id}/history", dependencies=_READER)
async def rating_history(
    client: AppClient,
    board: PathId,
    player_id: PathId,
    limit: Limit = 100,
    before: Annotated[str | None, Query(description=f"Only earlier changes. {_A_MOMENT}")] = None,
    role: Annotated[str | None, Query(description="On a board with `by_role`, only this role's.")] = None,
) -> list[RatingPoint]:
    """The changes to a player's rating, newest first. It needs the history."""
    return await client.rating_history(board, player_id, limit, before, role=role)


@router.post(
    "/players/{player_id}/invalidate",
    dependencies=_MODERATOR,
    openapi_extra=notes(
        example={"by": "moderator-7", "reason": "aimbot", "since": "2026-03-01", "dry_run": True}
    ),
)
async def invalidate_player(
    client: AppClient, player_id: PathId, body: ResultsToTakeBack
) -> PlayerInvalidation:
    """Take back a player's results, for all who were in them. After a failure, repeat the call."""
    return await client.invalidate_player(player_id, **dict(body))


@router.post(
    "/players/{player_id}/pardon",
    dependencies=_MODERATOR,
    openapi_extra=notes(example={"by": "moderator-7", "reason": "a power cut"}),
)
async def pardon(client: AppClient, player_id: PathId, body: Justification) -> Pardoned:
    """Forget a player's offences, and lift their lock-out and quit penalty."""
    return Pardoned(pardoned=await client.pardon(player_id, body.by, body.reason))


@router.get("/players/{player_id}/export", dependencies=_MODERATOR)
async def export_player(client: AppClient, player_id: PathId) -> PlayerExport:
    """All that is held on a player, except events. It scans the realm, so it is slow."""
    return await client.export_player(player_id)


@router.delete(
    "/players/{player_id}",
    dependencies=_MODERATOR,
    openapi_extra=notes(conflict="the player's match is being placed, or they have queued again"),
)
async def erase_player(
    client: AppClient,
    player_id: PathId,
    by: Annotated[str, Query(description="Who does it, for the audit trail.")] = "",
    reason: Annotated[str, Query(description="Why, for the audit trail.")] = "",
) -> Erasure:
    """Remove a player from Redis and the history, for good. Events stay until `event_retention`."""
    return await client.erase_player(player_id, by=by, reason=reason)


@router.post("/history/restore", dependencies=[require(Role.ADMIN)], tags=["realm"])
async def restore_history(client: AppClient, dry_run: DryRun = False) -> Restoration:
    """Roll Redis forward to what its history has, if it has lost anything. Workers do this by themselves."""
    return await client.restore_history(dry_run=dry_run)


@router.post("/history/detach", dependencies=[require(Role.ADMIN)], status_code=204, tags=["realm"])
async def detach_history(client: AppClient) -> None:
    """Give up the history's database. The next worker that has a URL makes its own the history."""
    await client.detach_history()
