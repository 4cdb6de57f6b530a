"""The route that gives out player tokens, and how other routes learn that a player is calling."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import Field

from matchmaker.http.routing import AppClient, PathId, Role, notes, require
from matchmaker.models.fields import Id, Input
from matchmaker.models.tokens import PlayerToken
from matchmaker.store.tickets.player_tokens import DEFAULT_TTL, Lifetime, PlayerClaim

router = APIRouter(prefix="/v1", tags=["tickets"])


async def _player(request: Request) -> PlayerClaim | None:
    return request.scope.get("player")


# None when the caller is a backend, with a key.
CallingPlayer = Annotated[PlayerClaim | None, Depends(_player)]


class TokenRequest(Input):
    player_id: Id = Field(description="The player's id, as your platform gave it.")
    ttl: Lifetime = Field(default=DEFAULT_TTL, description="Seconds until the token expires.")


@router.post(
    "/tickets/{ticket_id}/token",
    dependencies=[require(Role.PLATFORM)],
    openapi_extra=notes(example={"player_id": "ann"}),
)
async def issue_token(client: AppClient, ticket_id: PathId, body: TokenRequest) -> PlayerToken:
    """A key for the player's own client: to follow this ticket, keep it alive, answer and cancel it."""
    return await client.issue_token(ticket_id, body.player_id, ttl=body.ttl)
