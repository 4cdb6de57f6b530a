"""Routes that take many heartbeats, accepts or reports at once. A bad item is refused alone."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from pydantic import Field

from matchmaker.errors import MatchmakerError
from matchmaker.http.problems import Problem
from matchmaker.http.routes.matches import Report
from matchmaker.http.routes.tickets import OfPlayer
from matchmaker.http.routing import MAX_BATCH, AppClient, CheckedLater, Role, notes, require
from matchmaker.models.fields import Id
from matchmaker.models.matches import Match
from matchmaker.models.tickets import TicketState

# Each is answered with a whole match.
MAX_MATCH_BATCH = 100

router = APIRouter(prefix="/v1")


class BatchedAccept(OfPlayer):
    """One player's yes to a ready-check."""

    ticket_id: Id = Field(description="The ticket that the player is on.")


class BatchedReport(Report):
    """One match's result."""

    match_id: Id = Field(description="The match.")


def _reply(request: Request, outcomes: Sequence[object]) -> list[object]:
    for outcome in outcomes:
        if isinstance(outcome, MatchmakerError):
            request.app.state.refusals.add(outcome)
    return [one.as_dict() if isinstance(one, MatchmakerError) else one for one in outcomes]


@router.post(
    "/heartbeats",
    tags=["tickets"],
    dependencies=[require(Role.PLATFORM)],
    responses={200: {"model": list[TicketState | Problem]}},
    openapi_extra=notes(example=["t1", "t2"]),
)
async def heartbeat_many(
    request: Request,
    client: AppClient,
    ticket_ids: Annotated[list[CheckedLater[Id]], Body(max_length=MAX_BATCH)],
) -> Any:
    """Keep these tickets alive. The reply has a state or a refusal for each; only a refusal has a `code`."""
    return _reply(request, await client.heartbeat_many(ticket_ids))


@router.post(
    "/accepts",
    tags=["tickets"],
    dependencies=[require(Role.PLATFORM)],
    responses={200: {"model": list[Match | Problem]}},
    openapi_extra=notes(
        example=[{"ticket_id": "t1", "player_id": "ann"}, {"ticket_id": "t2", "player_id": "bob"}]
    ),
)
async def accept_many(
    request: Request,
    client: AppClient,
    accepts: Annotated[list[CheckedLater[BatchedAccept]], Body(max_length=MAX_MATCH_BATCH)],
) -> Any:
    """Accept in order. The reply has a match or a refusal for each; only a refusal has a `code`."""
    unchecked: list[Any] = accepts
    return _reply(request, await client.accept_many(unchecked))


@router.post(
    "/reports",
    tags=["matches"],
    dependencies=[require(Role.GAME_SERVER)],
    responses={200: {"model": list[Match | Problem]}},
    openapi_extra=notes(example=[{"match_id": "3f2a9c0e5b7d1a64", "ranks": [1, 2]}]),
)
async def report_many(
    request: Request,
    client: AppClient,
    reports: Annotated[list[CheckedLater[BatchedReport]], Body(max_length=MAX_MATCH_BATCH)],
) -> Any:
    """Apply each result once. The reply has a match or a refusal for each; only a refusal has a `code`."""
    unchecked: list[Any] = reports
    return _reply(request, await client.report_many(unchecked))
