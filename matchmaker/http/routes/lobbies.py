"""Routes for lobbies. `players/door.py` lists those that a member's token opens."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import Field, StrictBool, create_model

from matchmaker.errors import Invalid, shorten
from matchmaker.http.lobby_streams import FollowingLobby, for_member
from matchmaker.http.players.routes import TokenRequest
from matchmaker.http.problems import Forbidden
from matchmaker.http.routes.acting import By, KeyHeader, Why, one_key
from matchmaker.http.routing import AppClient, Limit, PathId, Role, notes, require
from matchmaker.http.sse import EventStream
from matchmaker.models.fields import Id, Input, Text
from matchmaker.models.lobbies import DEFAULT_LOBBY_SIZE, Lobby, LobbyAttributes, LobbySize, Roles
from matchmaker.models.matches import Match
from matchmaker.models.tickets import Player, Ticket, TicketState
from matchmaker.models.tokens import PlayerToken
from matchmaker.store.lobbies.tokens import MemberClaim, Queues

router = APIRouter(prefix="/v1/lobbies", tags=["lobbies"])
_PLATFORM = [require(Role.PLATFORM)]
_READER = [require(Role.READ_ONLY)]
_ANN = {"player_id": "ann"}
_HELD = "The lobby's ticket is in a ready-check, or being placed."
_LEADER = "The token's player does not lead the lobby."
_NOT_READY = "A member is not ready, the lobby is queued already, or the token's player does not lead it."


async def _member(request: Request) -> MemberClaim | None:
    return request.scope.get("member")


# None when the caller is a backend, with a key.
CallingMember = Annotated[MemberClaim | None, Depends(_member)]


class LobbyRequest(Input):
    player: Player = Field(description="Its first member, who leads it.")
    max_players: LobbySize = Field(default=DEFAULT_LOBBY_SIZE, description="The most members that it takes.")
    public: StrictBool = Field(default=False, description="Whether it is listed while it has room.")
    attributes: LobbyAttributes = Field(
        default_factory=dict, description="It is listed by them, and its tickets carry them."
    )
    key: Id | None = Field(default=None, description="Your own id for this call, which makes a repeat safe.")


class LobbyJoin(Input):
    code: Annotated[str, Field(strict=True)] = Field(description="The code as the player typed it.")
    player: Player = Field(description="Who joins. Wrong codes are counted by their id.")


class OfMember(Input):
    player_id: Id = Field(description="The member's id. A token acts only for its own player.")


class Readiness(OfMember):
    ready: StrictBool = Field(default=True, description="False takes it back, and cancels a waiting ticket.")


class MemberChange(OfMember):
    ready: StrictBool | None = Field(default=None, description="Whether they are ready.")
    roles: Roles | None = Field(default=None, description="The roles that they accept, best first.")
    team: Text | None = Field(default=None, description="Their team in a private match. Empty text for any.")


class Removal(Input):
    player_id: Id = Field(description="The member to put out.")
    ban: StrictBool = Field(default=False, description="Whether the code stops working for them.")


class LobbyChange(Input):
    leader: Id | None = Field(default=None, description="The member to hand the lobby over to.")
    locked: StrictBool | None = Field(default=None, description="Whether it takes no new members.")
    public: StrictBool | None = Field(default=None, description="Whether it is listed. Not with a token.")
    max_players: LobbySize | None = Field(default=None, description="The most members. Not with a token.")
    attributes: LobbyAttributes | None = Field(default=None, description="All of them. Not with a token.")


class LobbyGame(Input):
    """A token may give only `queue`, and only one of those that it was issued for."""

    queue: Id = Field(description="The queue's name.")
    region: Id | None = Field(default=None, description="Play only in this region.")
    attributes: LobbyAttributes = Field(default_factory=dict, description="They go over the lobby's.")


class LobbyStart(LobbyGame):
    backfill: StrictBool = Field(default=False, description="Whether strangers may take the open seats.")


# Whatever else a ticket takes, so that a new field of it needs no word here.
_OF_A_TICKET: dict[str, Any] = {
    name: (field.annotation, field)
    for name, field in Ticket.model_fields.items()
    if name not in ("id", "players", *LobbyGame.model_fields)
}
LobbyTicket = create_model("LobbyTicket", __base__=LobbyGame, __doc__=LobbyGame.__doc__, **_OF_A_TICKET)


class LobbyTokenRequest(TokenRequest):
    queues: Queues = Field(
        default_factory=list,
        description="Where the token may queue or start the lobby, while its player leads.",
    )


def _own(member: MemberClaim | None, body: OfMember) -> str:
    if member and member.player_id != body.player_id:
        raise Forbidden("a player token acts only for its own player")
    return body.player_id


def _leaders_fields(member: MemberClaim | None, body: Input, *open_to_tokens: str) -> dict[str, Any]:
    """What decides a player's opponents, or who finds their lobby, is for the backend to say."""
    fields = body.model_dump(exclude_defaults=True)
    if member and (closed := sorted(fields.keys() - set(open_to_tokens))):
        raise Forbidden(f"a player token may not set {closed[0]}; call it from your backend, with a key")
    if member and "queue" in fields and fields["queue"] not in member.queues:
        raise Forbidden(
            f"this token is not for queue {shorten(fields['queue'])}; list it in the token's queues"
        )
    return fields | {"caller": member and member.player_id}


@router.post(
    "",
    dependencies=_PLATFORM,
    openapi_extra=notes(
        example={"player": {"id": "ann"}, "max_players": 4},
        conflict="The player is in another lobby, or the key was used with other content.",
    ),
)
async def create_lobby(client: AppClient, body: LobbyRequest, header: KeyHeader = None) -> Lobby:
    """Make a lobby that this player leads."""
    return await client.create_lobby(**dict(body.model_copy(update={"key": one_key(body.key, header)})))


@router.get("", dependencies=_READER)
async def list_lobbies(
    client: AppClient,
    attribute: Annotated[list[str], Query(default_factory=list, description="NAME=VALUE. May be repeated.")],
    limit: Limit = 100,
    after: Annotated[str | None, Query(description="The id of the last lobby of the page before.")] = None,
) -> list[Lobby]:
    """Public lobbies with room that have all these attributes, oldest first."""
    wanted = dict(one.split("=", 1) for one in attribute if "=" in one)
    if len(wanted) < len(attribute):
        raise Invalid("attribute: write each as NAME=VALUE, and give a name only once")
    return await client.list_lobbies(wanted, limit, after=after)


@router.post(
    "/join",
    dependencies=_PLATFORM,
    openapi_extra=notes(
        example={"code": "k7mq-2xrd", "player": {"id": "bob"}},
        not_found="No lobby has this code.",
        conflict=f"The lobby is full or locked, or the player is in another. {_HELD}",
        rate_limited="The player has tried too many wrong codes.",
    ),
)
async def join_lobby(client: AppClient, body: LobbyJoin) -> Lobby:
    """Join by code, which cancels a waiting ticket. For a member, it renews what `player` gives."""
    return await client.join_lobby(body.code, body.player)


@router.get("/{lobby_id}", dependencies=_READER)
async def get_lobby(client: AppClient, member: CallingMember, lobby_id: PathId) -> Lobby:
    """The lobby, with its ticket and its match."""
    return for_member(await client.get_lobby(lobby_id), member)


@router.get(
    "/{lobby_id}/events",
    dependencies=_READER,
    response_class=Response,
    responses={200: {"content": {EventStream.media_type: {}}}},
)
async def follow_lobby(request: Request, member: CallingMember, lobby_id: PathId) -> Response:
    """Server-sent events of one lobby. It opens with a `lobby.state`, and has another after each change."""
    following = FollowingLobby(request.app.state.feed, lobby_id, member)
    return EventStream(following.frames(), following.listener.dropped)


@router.post("/{lobby_id}/token", dependencies=_PLATFORM, openapi_extra=notes(example=_ANN))
async def issue_lobby_token(client: AppClient, lobby_id: PathId, body: LobbyTokenRequest) -> PlayerToken:
    """A key for a member's own client: for their part in the lobby, and in its ticket."""
    return await client.issue_lobby_token(lobby_id, **dict(body))


@router.post("/{lobby_id}/leave", dependencies=_PLATFORM, openapi_extra=notes(example=_ANN))
async def leave_lobby(client: AppClient, member: CallingMember, lobby_id: PathId, body: OfMember) -> Lobby:
    """Leave, which cancels a waiting ticket and declines a ready-check. The last one closes the lobby."""
    return for_member(await client.leave_lobby(lobby_id, _own(member, body)), member)


@router.post("/{lobby_id}/ready", dependencies=_PLATFORM, openapi_extra=notes(example=_ANN, conflict=_HELD))
async def set_ready(client: AppClient, member: CallingMember, lobby_id: PathId, body: Readiness) -> Lobby:
    """Say whether a member is ready for the next game."""
    return for_member(await client.set_ready(lobby_id, _own(member, body), body.ready), member)


@router.post(
    "/{lobby_id}/member",
    dependencies=_PLATFORM,
    openapi_extra=notes(example=_ANN | {"team": "blue"}, conflict=_HELD),
)
async def update_member(
    client: AppClient, member: CallingMember, lobby_id: PathId, body: MemberChange
) -> Lobby:
    """Change what is given of a member. New `roles` cancel a waiting ticket."""
    _own(member, body)
    return for_member(await client.update_member(lobby_id, **dict(body)), member)


@router.post("/{lobby_id}/heartbeat", dependencies=_PLATFORM, openapi_extra=notes(example=_ANN))
async def heartbeat_lobby(
    client: AppClient, member: CallingMember, lobby_id: PathId, body: OfMember
) -> Lobby:
    """Keep a member for another `member_ttl`, and the lobby's ticket for another `heartbeat_ttl`."""
    return for_member(await client.heartbeat_lobby(lobby_id, _own(member, body)), member)


@router.post(
    "/{lobby_id}/remove",
    dependencies=[require(Role.PLATFORM, Role.MODERATOR)],
    openapi_extra=notes(example={"player_id": "bob"}, conflict=f"{_LEADER} {_HELD}"),
)
async def remove_member(client: AppClient, member: CallingMember, lobby_id: PathId, body: Removal) -> Lobby:
    """Put a member out."""
    fields = _leaders_fields(member, body, "player_id", "ban")
    return for_member(await client.remove_member(lobby_id, **fields), member)


@router.post(
    "/{lobby_id}/update",
    dependencies=_PLATFORM,
    openapi_extra=notes(example={"locked": True}, conflict=f"{_LEADER} {_HELD}"),
)
async def update_lobby(
    client: AppClient, member: CallingMember, lobby_id: PathId, body: LobbyChange
) -> Lobby:
    """Lock the lobby, hand it over, or change its settings. New `attributes` cancel a waiting ticket."""
    fields = _leaders_fields(member, body, "leader", "locked")
    return for_member(await client.update_lobby(lobby_id, **fields), member)


@router.post(
    "/{lobby_id}/queue",
    dependencies=_PLATFORM,
    openapi_extra=notes(
        example={"queue": "duel"},
        conflict=_NOT_READY,
        already_queued="A member holds another ticket.",
        rate_limited="A member joins too often.",
        locked_out="A member has a penalty.",
        queue_closed="The queue is draining.",
    ),
)
async def queue_lobby(
    request: Request,
    client: AppClient,
    member: CallingMember,
    lobby_id: PathId,
    body: LobbyTicket,
) -> TicketState:
    """Queue all the members as one party. All but the leader must be ready."""
    request.state.joining = True
    return await client.queue_lobby(lobby_id, **_leaders_fields(member, body, "queue"))


@router.post(
    "/{lobby_id}/start",
    dependencies=_PLATFORM,
    openapi_extra=notes(
        example={"queue": "duel"},
        conflict=f"{_NOT_READY} Or the members do not fit the queue's teams.",
        already_queued="A member holds another ticket.",
    ),
)
async def start_lobby(client: AppClient, member: CallingMember, lobby_id: PathId, body: LobbyStart) -> Match:
    """Start a private match of the members, with fair teams unless they chose their own."""
    return await client.start_lobby(lobby_id, **_leaders_fields(member, body, "queue"))


@router.post("/{lobby_id}/close", dependencies=[require(Role.PLATFORM, Role.MODERATOR)])
async def close_lobby(client: AppClient, lobby_id: PathId, by: By = "", reason: Why = "") -> Lobby:
    """Send everyone away, and cancel the lobby's ticket. With `by` it is an operator's doing, and audited."""
    return await client.close_lobby(lobby_id, by=by, reason=reason)
