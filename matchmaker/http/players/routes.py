"""The route that gives out player tokens, and how other routes learn that a player is calling."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request

from matchmaker.http.routing import AppClient, PathId, Role, require
from matchmaker.models.fields import Id, Input
from matchmaker.models.tokens import PlayerToken
from matchmaker.store.tickets.player_tokens import DEFAULT_TTL, Lifetime, PlayerClaim

router = APIRouter(prefix="/v1", tags=["tickets"])


async def _player(request: Request) -> PlayerClaim | None:
    return request.scope.get("player")


# None when the caller is a backend, with a key.
CallingPlayer = Annotated[PlayerClaim | None, Depends(_player)]


class TokenRequest(Input):
    player_id: Id
    ttl: Lifetime = DEFAULT_TTL


@router.post("/tickets/{ticket_id}/token", dependencies=[require(Role.PLATFORM)])
async def issue_token(client: AppClient, ticket_id: PathId, body: TokenRequest) -> PlayerToken:
    """A key for the player's own client: to follow this ticket, keep it alive, answer and cancel it."""
    return await client.issue_token(ticket_id, body.player_id, ttl=body.ttl)
