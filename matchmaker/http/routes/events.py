"""Routes for events: pushed, paged, or shared out in a consumer group."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Request, Response
from pydantic import BaseModel, Field

from matchmaker.http.long_polls import LongPolls
from matchmaker.http.routing import MAX_BATCH, AppClient, Limit, PathId, Role, notes, require
from matchmaker.http.sse import EventStream
from matchmaker.http.streams import Following, FollowingTicket, keep_queued, realm_frames, ticket_frames
from matchmaker.models.fields import MAX_SECONDS, Id, Input, Items
from matchmaker.models.realm import Event
from matchmaker.store.paging import MAX_PAGE

router = APIRouter(prefix="/v1", tags=["events"])
_READER = [require(Role.READ_ONLY)]
# A group holds events back from trimming, so it is more than reading.
_CONSUMER = [require(Role.PLATFORM)]
_STREAM: dict[str, Any] = {
    "dependencies": _READER,
    "response_class": Response,
    "responses": {200: {"content": {EventStream.media_type: {}}}},
}

_After = Annotated[str | None, Query(description="An event's id, or 0 for all that are kept.")]
_LastEventId = Annotated[str | None, Header(description="Takes the place of `after`.")]


class Consumption(Input):
    consumer: Id = Field(description="A name for this reader, within its group.")
    limit: Annotated[int, Field(strict=True, ge=1, le=MAX_PAGE)] = Field(
        default=100, description="The most events to return."
    )
    block: Annotated[float, Field(strict=True, ge=0, le=MAX_SECONDS)] = Field(
        default=0, description="Seconds to wait if there are none."
    )
    reclaim_after: Annotated[float, Field(strict=True, ge=0, le=MAX_SECONDS)] = Field(
        default=30,
        description="Also take events that another consumer has left unacknowledged for this many seconds.",
    )


class Handled(Input):
    event_ids: Items[str] = Field(
        max_length=MAX_BATCH, description="The ids of the events that are dealt with."
    )


class Acknowledged(BaseModel):
    acknowledged: int = Field(description="How many were still unacknowledged.")


class Dropped(BaseModel):
    dropped: bool = Field(description="Whether there was such a group.")


@router.get("/events", **_STREAM)
async def follow_realm(
    request: Request,
    types: Annotated[list[str], Query(alias="type", default_factory=list, description="Only these types.")],
    after: _After = None,
    last_event_id: _LastEventId = None,
) -> Response:
    """Server-sent events of the whole realm, from now unless a place is given."""
    following = Following(request, last_event_id or after)
    return EventStream(realm_frames(following, set(types)), following.listener.dropped)


@router.get("/tickets/{ticket_id}/events", **_STREAM)
async def follow_ticket(
    request: Request,
    ticket_id: PathId,
    after: _After = None,
    last_event_id: _LastEventId = None,
) -> Response:
    """Server-sent events of one ticket. It opens with a `ticket.state`, and has another at the outcome.

    Opened with a player's token, it also sends their heartbeats.
    """
    following = FollowingTicket(request, last_event_id or after, ticket_id)
    beating = partial(keep_queued, following.feed.client, ticket_id) if "player" in request.scope else None
    return EventStream(ticket_frames(following), following.listener.dropped, beating)


@router.get("/events/page", dependencies=_READER)
async def read_events(
    request: Request,
    client: AppClient,
    after: Annotated[str, Query(description="The id of the last entry that you have; 0 for all.")] = "0",
    limit: Limit = MAX_PAGE,
    block: Annotated[float, Query(ge=0, description="Seconds to wait if there is nothing yet.")] = 0,
) -> list[Event]:
    """The events after the one with this id, oldest first. With none, wait up to `block` s (2 at most)."""
    polls: LongPolls = request.app.state.long_polls
    return await polls.poll(partial(client.read_events, after, limit=limit), ("page", after), block)


@router.post(
    "/groups/{group}/consume",
    dependencies=_CONSUMER,
    openapi_extra=notes(example={"consumer": "host-1", "block": 2}),
)
async def consume(request: Request, client: AppClient, group: PathId, body: Consumption) -> list[Event]:
    """Events for one consumer of a group. Each comes again after `reclaim_after` s unless acknowledged."""
    polls: LongPolls = request.app.state.long_polls
    read = partial(client.consume, group, **body.model_dump(exclude={"block"}))
    return await polls.poll(read, ("group", group), body.block)


@router.post(
    "/groups/{group}/acknowledge",
    dependencies=_CONSUMER,
    openapi_extra=notes(example={"event_ids": ["1700000000000-0"]}),
)
async def acknowledge(client: AppClient, group: PathId, body: Handled) -> Acknowledged:
    """Mark events as handled by the group."""
    return Acknowledged(acknowledged=await client.acknowledge(group, body.event_ids))


@router.delete("/groups/{group}", dependencies=_CONSUMER)
async def drop_group(client: AppClient, group: PathId) -> Dropped:
    """Remove a consumer group, so that events no longer wait for it."""
    return Dropped(dropped=await client.drop_group(group))
