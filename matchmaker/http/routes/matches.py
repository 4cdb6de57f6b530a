"""Routes for a match, from its assignment to its result. A body's fields are the operation's arguments."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field, StrictBool, StrictFloat, StrictInt, field_validator

from matchmaker.http.problems import Forbidden
from matchmaker.http.routes.acting import KEY_MEANING, By, KeyHeader, key_name, one_key
from matchmaker.http.routes.tickets import OfPlayer
from matchmaker.http.routing import AppClient, Limit, Offset, PathId, Role, notes, require
from matchmaker.models.fields import MAX_MATCH_SIZE, Id, Input, Items, JsonObject, Table, Text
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
            "only a game server's key takes a player out of a rated match, unless platform_forfeits = true"
        )


_DEPARTURE = [*_PRESENCE, Depends(_may_forfeit)]


class Challenge(Input):
    queue: Id = Field(description="The queue's name.")
    teams: Items[Items[Player | Id]] = Field(description="Each team's players, or just their ids.")
    key: Id | None = Field(default=None, description=KEY_MEANING)
    match_id: Id | None = Field(
        default=None, description="Your own id for the match, which makes a repeat safe."
    )
    region: Id | None = Field(default=None, description="Where it should be hosted.")
    attributes: Table[Id, Text] | None = Field(default=None, description="Passed on to the game server.")
    rated: StrictBool = Field(default=False, description="Whether its result counts on the queue's board.")

    @field_validator("teams", mode="before")
    @classmethod
    def _fit_a_match(cls, teams: object) -> object:
        if isinstance(teams, list):
            seats = sum(len(team) if isinstance(team, list) else 1 for team in teams)
            if max(seats, len(teams)) > MAX_MATCH_SIZE:
                raise ValueError(f"a match has at most {MAX_MATCH_SIZE} players")
        return teams


class Assignment(Input):
    assignment: JsonObject = Field(
        description="Where the match is played, such as a host and a port: any JSON object, up to 64 KiB."
    )


class Reason(Input):
    reason: Text | None = Field(default=None, description="Why it happened.")


class ReconnectToken(BaseModel):
    token: str = Field(description="Lets the player reconnect once, within their grace.")


class Reconnection(Input):
    token: str = Field(description="From `disconnect`.")
    player_id: Id | None = Field(default=None, description="The player's id, as your platform gave it.")


class Backfill(Input):
    open: StrictBool = Field(description="Whether waiting tickets may take the match's open seats.")
    attributes: Table[Id, Text] | None = Field(
        default=None,
        description="Changes to the match's own, such as a new map, which newcomers must accept.",
    )
    replace_bots: StrictBool | None = Field(
        default=None, description="Whether its bots' seats count as open. Left out, that stays as it is."
    )


class Suspicion(OfPlayer):
    kind: Id = Field(description="Your name for what was seen, such as `speed`.")
    detail: JsonObject | None = Field(default=None, description="The evidence, for a moderator.")


class Outcome(Input):
    ranks: Items[StrictInt] | Table[str, StrictInt] = Field(
        description="Each team's place, in the match's order or by its name: lower wins, equal draws."
    )
    scores: Table[Id, StrictFloat] | None = Field(
        default=None, max_length=MAX_MATCH_SIZE, description="A number for each player; higher is better."
    )
    stats: JsonObject | None = Field(
        default=None, description="Any JSON for each player, by their id, up to 64 KiB in all."
    )


class Report(Outcome):
    key: Id | None = Field(
        default=None, description="The game server's own name for the result. A repeat must bring the same."
    )


class Invalidation(Input):
    by: Text = Field(description="Who did it, for the audit trail.")
    reason: Text = Field(description="Why it happened.")


class Correction(Outcome, Invalidation):
    """The true result. `scores` and `stats` stay as they were unless they are given."""


def _given(body: Reason | None) -> dict[str, str]:
    """So that the default reason is the client's."""
    return body.model_dump(exclude_none=True) if body else {}


@router.get("/matches", dependencies=_READER)
async def list_matches(
    client: AppClient,
    queue: Annotated[str | None, Query(description="Only matches of this queue.")] = None,
    status: Annotated[MatchStatus | None, Query(description="Only matches with this status.")] = None,
    kind: Annotated[
        Literal["human", "bot"] | None, Query(description="Only matches without bots, or with them.")
    ] = None,
    flagged: Annotated[bool, Query(description="Only matches with a flag.")] = False,
    limit: Limit = 20,
    offset: Offset = 0,
) -> list[Match]:
    """The latest matches that pass the filters, newest first, live and ended alike."""
    return await client.list_matches(
        queue=queue, status=status, kind=kind, flagged=flagged, limit=limit, offset=offset
    )


@router.post(
    "/matches",
    dependencies=[require(Role.PLATFORM)],
    openapi_extra=notes(
        example={"queue": "duel", "teams": [["ann"], ["bob"]], "match_id": "final"},
        already_queued="a player has an active ticket",
        conflict="the id belongs to a different match, or a player of a rated match is in another",
    ),
)
async def create_match(client: AppClient, body: Challenge, header: KeyHeader = None) -> Match:
    """Start a private match. Players may be given by id. With a `key`, a repeat is safe."""
    return await client.create_match(**dict(body.model_copy(update={"key": one_key(body.key, header)})))


@router.get("/matches/{match_id}", dependencies=[require(Role.READ_ONLY, Role.GAME_SERVER)])
async def get_match(client: AppClient, match_id: PathId) -> Match:
    """The match as it stands."""
    return await client.get_match(match_id)


@router.post(
    "/matches/{match_id}/assign",
    dependencies=_GAME_SERVER,
    openapi_extra=notes(
        example={"assignment": {"host": "203.0.113.7", "port": 7777}},
        conflict="the match has another assignment, awaits its ready-check, or has ended",
    ),
)
async def assign(client: AppClient, match_id: PathId, body: Assignment) -> Match:
    """Say where the match is played, which makes it ready. The first assignment stands."""
    return await client.assign(match_id, body.assignment)


@router.post(
    "/matches/{match_id}/fail_placement",
    dependencies=_GAME_SERVER,
    openapi_extra=notes(example={"reason": "no server is free"}, conflict="the match is not being placed"),
)
async def fail_placement(client: AppClient, match_id: PathId, body: Reason | None = None) -> Match:
    """Give up on placing the match. Its tickets wait again at their original age."""
    return await client.fail_placement(match_id, **_given(body))


@router.post(
    "/matches/{match_id}/begin_play",
    dependencies=_GAME_SERVER,
    openapi_extra=notes(conflict="the match is not ready"),
)
async def begin_play(client: AppClient, match_id: PathId) -> Match:
    """Mark the start of real play: a team that is gone now forfeits. A repeat renews `match_ttl`."""
    return await client.begin_play(match_id)


@router.post(
    "/matches/{match_id}/leave",
    dependencies=_DEPARTURE,
    openapi_extra=notes(example={"player_id": "ann"}, conflict="the match is not ready"),
)
async def leave(client: AppClient, match_id: PathId, body: OfPlayer) -> Match:
    """A player quits for good."""
    return await client.leave(match_id, body.player_id)


@router.post(
    "/matches/{match_id}/eliminate",
    dependencies=_GAME_SERVER,
    openapi_extra=notes(example={"player_id": "ann"}, conflict="the match is not ready"),
)
async def eliminate(client: AppClient, match_id: PathId, body: OfPlayer) -> Match:
    """A player is knocked out, and free to queue. It is no offence, and their team's place rates them."""
    return await client.eliminate(match_id, body.player_id)


@router.post(
    "/matches/{match_id}/disconnect",
    dependencies=_DEPARTURE,
    openapi_extra=notes(
        example={"player_id": "ann"}, conflict="the match is not ready, or the player has left"
    ),
)
async def disconnect(client: AppClient, match_id: PathId, body: OfPlayer) -> ReconnectToken:
    """Start the player's grace period. The token lets them reconnect once."""
    return ReconnectToken(token=await client.disconnect(match_id, body.player_id))


@router.post(
    "/reconnect",
    dependencies=_PRESENCE,
    openapi_extra=notes(
        example={"token": "from disconnect", "player_id": "ann"},
        not_found="the token's match is no longer kept",
        conflict="the token was used or has run out, or the match has ended",
    ),
)
async def reconnect(client: AppClient, body: Reconnection) -> Match:
    """Seat the token's player again. Give `player_id` to refuse anyone else."""
    return await client.reconnect(body.token, body.player_id)


@router.post(
    "/matches/{match_id}/set_backfill",
    dependencies=_GAME_SERVER,
    openapi_extra=notes(example={"open": False}, conflict="the match is not ready, or cannot take backfill"),
)
async def set_backfill(client: AppClient, match_id: PathId, body: Backfill) -> Match:
    """Open or close the match to strangers, and say what it offers now."""
    return await client.set_backfill(match_id, **dict(body))


@router.post(
    "/matches/{match_id}/flag",
    dependencies=[require(Role.GAME_SERVER, Role.MODERATOR)],
    openapi_extra=notes(
        example={"player_id": "ann", "kind": "speed", "detail": {"metres_per_second": 31}},
        conflict="the match can take no more flags",
    ),
)
async def flag(client: AppClient, match_id: PathId, body: Suspicion) -> Match:
    """Put a suspicion on the match's timeline, for a moderator."""
    return await client.flag(match_id, body.player_id, body.kind, body.detail)


@router.post(
    "/matches/{match_id}/report",
    dependencies=_GAME_SERVER,
    openapi_extra=notes(example={"ranks": [1, 2]}, conflict="the match has another result, or is not ready"),
)
async def report(client: AppClient, match_id: PathId, body: Report) -> Match:
    """Apply the result once: each team's place, where lower wins and equal draws. A repeat is safe."""
    return await client.report(match_id, body.ranks, body.key, body.scores, body.stats)


@router.post(
    "/matches/{match_id}/void",
    dependencies=[require(Role.GAME_SERVER, Role.MODERATOR)],
    openapi_extra=notes(
        example={"reason": "the server crashed"}, conflict="the match has a result, or is not ready"
    ),
)
async def void(
    request: Request, client: AppClient, match_id: PathId, body: Reason | None = None, by: By = ""
) -> Match:
    """End the match without a result. No rating changes. An operator's void is audited."""
    return await client.void(match_id, **_given(body), by=by or key_name(request))


@router.post(
    "/matches/{match_id}/invalidate",
    dependencies=[require(Role.MODERATOR)],
    openapi_extra=notes(
        example={"by": "moderator-7", "reason": "win trading"}, conflict="the match has no result"
    ),
)
async def invalidate(client: AppClient, match_id: PathId, body: Invalidation) -> Match:
    """Reverse a result's rating and XP changes, once, and record that in the audit trail."""
    return await client.invalidate(match_id, body.by, body.reason)


@router.post(
    "/matches/{match_id}/correct",
    dependencies=[require(Role.MODERATOR)],
    openapi_extra=notes(
        example={"ranks": [2, 1], "by": "moderator-7", "reason": "reported the wrong way round"},
        conflict="the match has no result, or its board has left the configuration",
    ),
)
async def correct(client: AppClient, match_id: PathId, body: Correction) -> Match:
    """Take a result back and enter the true one, in one audited step. A repeat changes nothing."""
    return await client.correct(match_id, **dict(body))
