"""Routes for a match, from its assignment to its result. A body's fields are the operation's arguments."""

from typing import Literal

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, StrictBool, StrictInt, field_validator

from matchmaker.http.problems import Forbidden
from matchmaker.http.routes.acting import By, key_name
from matchmaker.http.routes.tickets import OfPlayer
from matchmaker.http.routing import AppClient, Limit, Offset, PathId, Role, require
from matchmaker.models.fields import MAX_MATCH_SIZE, Id, Input, JsonObject, Text
from matchmaker.models.matches import Match, MatchStatus
from matchmaker.models.tickets import Player

router = APIRouter(prefix="/v1", tags=["matches"])
_READER = [require(Role.READ_ONLY)]
_GAME_SERVER = [require(Role.GAME_SERVER)]
# Either may be the first to see a player come or go.
_PRESENCE = [require(Role.GAME_SERVER, Role.PLATFORM)]


async def _may_forfeit(request: Request, client: AppClient, match_id: PathId) -> None:
    """A leave, or a disconnect whose grace runs out, can decide a rated result."""
    if Role.GAME_SERVER in request.auth:
        return
    match = await client.get_match(match_id)
    # That read has brought the settings up to date.
    if client.internal.settings.config.platform_forfeits:
        return
    if match.backfill_of:
        match = await client.get_match(match.backfill_of)
    if match.rated and not match.final:
        raise Forbidden(
            "with platform_forfeits = false, only a game server's key takes a player out of a rated match"
        )


_DEPARTURE = [*_PRESENCE, Depends(_may_forfeit)]


class Challenge(Input):
    queue: Id
    teams: list[list[Player | Id]]
    match_id: Id | None = None
    region: Id | None = None
    attributes: dict[Id, Text] | None = None

    @field_validator("teams", mode="before")
    @classmethod
    def _fit_a_match(cls, teams: object) -> object:
        if isinstance(teams, list):
            seats = sum(len(team) if isinstance(team, list) else 1 for team in teams)
            if max(seats, len(teams)) > MAX_MATCH_SIZE:
                raise ValueError(f"a match has at most {MAX_MATCH_SIZE} players")
        return teams


class Assignment(Input):
    assignment: JsonObject


class Reason(Input):
    reason: Text | None = None


class ReconnectToken(BaseModel):
    token: str


class Reconnection(Input):
    token: str
    player_id: Id | None = None


class Backfill(Input):
    open: StrictBool


class Suspicion(OfPlayer):
    kind: Id
    detail: JsonObject | None = None


class Report(Input):
    ranks: list[StrictInt]
    key: Id | None = None


class Invalidation(Input):
    by: Text
    reason: Text


def _given(body: Reason | None) -> dict[str, str]:
    """So that the default reason is the client's."""
    return body.model_dump(exclude_none=True) if body else {}


@router.get("/matches", dependencies=_READER)
async def list_matches(
    client: AppClient,
    queue: str | None = None,
    status: MatchStatus | None = None,
    kind: Literal["human", "bot"] | None = None,
    flagged: bool = False,
    limit: Limit = 20,
    offset: Offset = 0,
) -> list[Match]:
    """The latest matches that pass the filters, newest first, live and ended alike."""
    return await client.list_matches(
        queue=queue, status=status, kind=kind, flagged=flagged, limit=limit, offset=offset
    )


@router.post("/matches", dependencies=[require(Role.PLATFORM)])
async def create_match(client: AppClient, body: Challenge) -> Match:
    """Start an unrated private challenge. Players may be given by id. With a `match_id`, a repeat is safe."""
    return await client.create_match(**dict(body))


@router.get("/matches/{match_id}", dependencies=[require(Role.READ_ONLY, Role.GAME_SERVER)])
async def get_match(client: AppClient, match_id: PathId) -> Match:
    """The match as it stands."""
    return await client.get_match(match_id)


@router.post("/matches/{match_id}/assign", dependencies=_GAME_SERVER)
async def assign(client: AppClient, match_id: PathId, body: Assignment) -> Match:
    """Say where the match is played, which makes it ready. The first assignment stands."""
    return await client.assign(match_id, body.assignment)


@router.post("/matches/{match_id}/fail_placement", dependencies=_GAME_SERVER)
async def fail_placement(client: AppClient, match_id: PathId, body: Reason | None = None) -> Match:
    """Give up on placing the match. Its tickets wait again at their original age."""
    return await client.fail_placement(match_id, **_given(body))


@router.post("/matches/{match_id}/begin_play", dependencies=_GAME_SERVER)
async def begin_play(client: AppClient, match_id: PathId) -> Match:
    """Mark the start of real play. From now on, a team that is gone forfeits."""
    return await client.begin_play(match_id)


@router.post("/matches/{match_id}/leave", dependencies=_DEPARTURE)
async def leave(client: AppClient, match_id: PathId, body: OfPlayer) -> Match:
    """A player quits for good."""
    return await client.leave(match_id, body.player_id)


@router.post("/matches/{match_id}/disconnect", dependencies=_DEPARTURE)
async def disconnect(client: AppClient, match_id: PathId, body: OfPlayer) -> ReconnectToken:
    """Start the player's grace period. The token lets them reconnect once."""
    return ReconnectToken(token=await client.disconnect(match_id, body.player_id))


@router.post("/reconnect", dependencies=_PRESENCE)
async def reconnect(client: AppClient, body: Reconnection) -> Match:
    """Seat the token's player again. Give `player_id` to refuse anyone else."""
    return await client.reconnect(body.token, body.player_id)


@router.post("/matches/{match_id}/set_backfill", dependencies=_GAME_SERVER)
async def set_backfill(client: AppClient, match_id: PathId, body: Backfill) -> Match:
    """Open or close the match to backfill."""
    return await client.set_backfill(match_id, body.open)


@router.post("/matches/{match_id}/flag", dependencies=[require(Role.GAME_SERVER, Role.MODERATOR)])
async def flag(client: AppClient, match_id: PathId, body: Suspicion) -> Match:
    """Put a suspicion on the match's timeline, for a moderator."""
    return await client.flag(match_id, body.player_id, body.kind, body.detail)


@router.post("/matches/{match_id}/report", dependencies=_GAME_SERVER)
async def report(client: AppClient, match_id: PathId, body: Report) -> Match:
    """Apply the result once: one rank a team, lower wins, equal draws. Repeating it is safe."""
    return await client.report(match_id, body.ranks, body.key)


@router.post("/matches/{match_id}/void", dependencies=[require(Role.GAME_SERVER, Role.MODERATOR)])
async def void(
    request: Request, client: AppClient, match_id: PathId, body: Reason | None = None, by: By = ""
) -> Match:
    """End the match without a result. No rating changes. An operator's void is audited."""
    return await client.void(match_id, **_given(body), by=by or key_name(request))


@router.post("/matches/{match_id}/invalidate", dependencies=[require(Role.MODERATOR)])
async def invalidate(client: AppClient, match_id: PathId, body: Invalidation) -> Match:
    """Reverse a result's rating and XP changes, once, and record that in the audit trail."""
    return await client.invalidate(match_id, body.by, body.reason)
