"""Routes for tickets and players."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request
from pydantic import BaseModel, Field

from matchmaker.errors import Conflict, MatchmakerError, shorten
from matchmaker.http.cancelling import cancel_all
from matchmaker.http.players.routes import CallingPlayer
from matchmaker.http.problems import Forbidden, Problem
from matchmaker.http.routes.acting import By, Why
from matchmaker.http.routing import (
    MAX_BATCH,
    AppClient,
    CheckedLater,
    Limit,
    Offset,
    PathId,
    Role,
    notes,
    require,
)
from matchmaker.models.fields import Id, Input
from matchmaker.models.matches import Match, PlayerState
from matchmaker.models.tickets import (
    Explanation,
    PlayerExplanation,
    QueueSize,
    Ticket,
    TicketRecord,
    TicketState,
)

MAX_WAIT_SECONDS = 60

router = APIRouter(prefix="/v1", tags=["tickets"])
_PLATFORM = [require(Role.PLATFORM)]
_READER = [require(Role.READ_ONLY)]


class OfPlayer(Input):
    player_id: Id = Field(description="The player's id, as your platform gave it.")


class TicketPage(BaseModel):
    """`cursor` is null on the last page."""

    cursor: str | None = Field(description="For the next page; null on the last.")
    tickets: list[TicketRecord] = Field(description="The tickets on this page.")


@router.post(
    "/tickets",
    dependencies=_PLATFORM,
    openapi_extra=notes(
        example={"queue": "duel", "players": [{"id": "ann", "rating": 1500}]},
        already_queued="a player has another active ticket, named in `ticket_id`",
        conflict="the id belongs to a different ticket, or a player is on a ladder or in a live match",
        locked_out="the player in `player_id` has a penalty",
        queue_closed="the queue is draining",
        rate_limited="a player joins too often, or the queue has too many pools",
    ),
)
async def submit(request: Request, client: AppClient, ticket: Ticket) -> TicketState:
    """Enter a queue, and match at once where possible. Give the ticket an `id`, and repeating it is safe."""
    request.state.joining = True
    return await client.submit(ticket)


@router.post(
    "/tickets/batch",
    dependencies=_PLATFORM,
    responses={200: {"model": list[TicketState | Problem]}},
    openapi_extra=notes(
        example=[
            {"id": "t1", "queue": "duel", "players": [{"id": "ann", "rating": 1500}]},
            {"id": "t2", "queue": "duel", "players": [{"id": "bob", "rating": 1520}]},
        ]
    ),
)
async def submit_many(
    request: Request,
    client: AppClient,
    tickets: Annotated[list[CheckedLater[Ticket]], Body(max_length=MAX_BATCH)],
) -> Any:
    """Submit in order. The reply has a state or a refusal for each ticket; only a refusal has a `code`."""
    outcomes = await client.submit_many(tickets)
    for outcome in outcomes:
        if isinstance(outcome, MatchmakerError):
            request.app.state.refusals.add(outcome, of_join=True)
    return [one.as_dict() if isinstance(one, MatchmakerError) else one for one in outcomes]


@router.get("/tickets", dependencies=_READER)
async def scan_tickets(
    client: AppClient, cursor: Annotated[str, Query(description="From the last page; 0 for the first.")] = "0"
) -> TicketPage:
    """Some of all the tickets that are kept, and the cursor for more. A ticket may come twice."""
    following, tickets = await client.scan_tickets(cursor)
    return TicketPage(cursor=following, tickets=tickets)


@router.get("/tickets/{ticket_id}", dependencies=_READER)
async def get_ticket(client: AppClient, ticket_id: PathId) -> TicketState:
    """Where the ticket stands."""
    return await client.get_ticket(ticket_id)


@router.delete("/tickets/{ticket_id}", dependencies=_PLATFORM, operation_id="delete_ticket")
@router.post("/tickets/{ticket_id}/cancel", dependencies=_PLATFORM)
async def cancel(
    client: AppClient, caller: CallingPlayer, ticket_id: PathId, by: By = "", reason: Why = ""
) -> TicketState:
    """Cancel, and get the state that this leaves or finds: `matched`, if the match came first.

    With `by` it is an operator's doing: it is audited, and costs the players no penalty.
    """
    return await client.cancel(ticket_id, by="" if caller else by, reason=reason)


@router.post(
    "/tickets/{ticket_id}/replace",
    dependencies=_PLATFORM,
    openapi_extra=notes(
        example={"queue": "duel", "players": [{"id": "ann", "rating": 1500}], "max_gap": 300},
        already_queued="a new member has another active ticket",
        conflict="the old ticket no longer waits",
        locked_out="the player in `player_id` has a penalty",
        queue_closed="the queue is draining",
        rate_limited="a player joins too often",
    ),
)
async def replace(request: Request, client: AppClient, ticket_id: PathId, ticket: Ticket) -> TicketState:
    """Swap a waiting ticket for a new one that shares its queue and a player, and keep its wait."""
    request.state.joining = True
    return await client.replace(ticket_id, ticket)


@router.post("/tickets/{ticket_id}/heartbeat", dependencies=_PLATFORM)
async def heartbeat(client: AppClient, ticket_id: PathId) -> TicketState:
    """Keep an active ticket alive for another `heartbeat_ttl`."""
    return await client.heartbeat(ticket_id)


@router.get("/tickets/{ticket_id}/wait", dependencies=_READER)
async def wait(
    request: Request,
    client: AppClient,
    ticket_id: PathId,
    timeout: Annotated[
        float, Query(ge=0, le=MAX_WAIT_SECONDS, description="The longest to wait, in seconds.")
    ] = MAX_WAIT_SECONDS / 2,
) -> TicketState:
    """Answers when the ticket is final or has a proposal to accept; after `timeout` seconds, as it is."""
    waiting = asyncio.create_task(client.wait(ticket_id, timeout))
    stopping = asyncio.create_task(request.app.state.stopping.wait())
    try:
        await asyncio.wait([waiting, stopping], return_when=asyncio.FIRST_COMPLETED)
        return waiting.result() if waiting.done() else await client.get_ticket(ticket_id)
    finally:
        await cancel_all(waiting, stopping)


@router.get(
    "/tickets/{ticket_id}/match", dependencies=_READER, openapi_extra=notes(conflict="It has no match.")
)
async def ticket_match(client: AppClient, ticket_id: PathId) -> Match:
    """The ticket's match, for a player whose stream opened after it was proposed."""
    state = await client.get_ticket(ticket_id)
    if state.match_id is None or state.status in ("cancelled", "expired"):
        raise Conflict(f"ticket {shorten(ticket_id)} is {state.status}, and has no match")
    return await client.get_match(state.match_id)


@router.get("/tickets/{ticket_id}/queue", dependencies=_READER)
async def ticket_queue_size(client: AppClient, ticket_id: PathId) -> QueueSize:
    """How many wait in the ticket's queue."""
    return await client.queue_size((await client.get_ticket(ticket_id)).queue)


@router.get("/queues/{queue}/size", dependencies=_READER)
async def queue_size(client: AppClient, queue: PathId) -> QueueSize:
    """How many wait in the queue."""
    return await client.queue_size(queue)


@router.get("/tickets/{ticket_id}/explain", dependencies=_READER)
async def explain(client: AppClient, ticket_id: PathId) -> Explanation:
    """Why the ticket waits, or how its wait ended."""
    return await client.explain(ticket_id)


@router.post(
    "/tickets/{ticket_id}/accept",
    dependencies=_PLATFORM,
    openapi_extra=notes(example={"player_id": "ann"}, conflict="the ticket has no proposal to answer"),
)
async def accept(client: AppClient, caller: CallingPlayer, ticket_id: PathId, body: OfPlayer) -> Match:
    """Answer a ready-check with yes."""
    return await _answer(client.accept, caller, ticket_id, body.player_id)


@router.post(
    "/tickets/{ticket_id}/decline",
    dependencies=_PLATFORM,
    openapi_extra=notes(example={"player_id": "ann"}, conflict="the ticket has no proposal to answer"),
)
async def decline(client: AppClient, caller: CallingPlayer, ticket_id: PathId, body: OfPlayer) -> Match:
    """Answer a ready-check with no. This ticket is cancelled, and the others wait again."""
    return await _answer(client.decline, caller, ticket_id, body.player_id)


async def _answer(
    answer: Callable[[str, str], Awaitable[Match]], caller: CallingPlayer, ticket_id: str, player_id: str
) -> Match:
    if caller and caller.player_id != player_id:
        raise Forbidden("a player token answers only for its own player")
    return await answer(ticket_id, player_id)


@router.get("/queues/{queue}/tickets", dependencies=_READER)
async def list_tickets(
    client: AppClient, queue: PathId, limit: Limit = 100, offset: Offset = 0
) -> list[TicketRecord]:
    """A page of the queue's waiting tickets, longest wait first."""
    return await client.list_tickets(queue, limit=limit, offset=offset)


@router.post("/connections/{connection_id}/drop", dependencies=_PLATFORM)
async def drop_connection(client: AppClient, connection_id: PathId) -> list[TicketState]:
    """Cancel every active ticket that was submitted with this `connection_id`."""
    return await client.drop_connection(connection_id)


@router.get(
    "/players/{player_id}/explain",
    dependencies=_READER,
    openapi_extra=notes(not_found="the player has no ticket, ladder, live match or lock-out"),
)
async def explain_player(client: AppClient, player_id: PathId) -> PlayerExplanation:
    """The player's ladder position or else their latest ticket, their live match, and any lock-out."""
    return await client.explain_player(player_id)


@router.get("/players/{player_id}", dependencies=_READER)
async def get_player(client: AppClient, player_id: PathId) -> PlayerState:
    """A player's active ticket, live match and recent tickets. All are empty for an unknown player."""
    return await client.get_player(player_id)
