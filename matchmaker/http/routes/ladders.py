"""A ladder's routes."""

from typing import Annotated

from fastapi import APIRouter, Body, Request
from pydantic import Field

from matchmaker.http.routing import AppClient, PathId, Role, notes, require
from matchmaker.models.fields import Id, Input
from matchmaker.models.ladders import Arena, LadderPlace, LadderState, Round

router = APIRouter(prefix="/v1/ladders/{name}", tags=["ladders"])

# Players usually come and go by connecting to the ladder's own game server.
_MOVES_PLAYERS = [require(Role.PLATFORM, Role.GAME_SERVER)]
_RUNS_ROUNDS = [require(Role.GAME_SERVER)]


class LadderPlayer(Input):
    player_id: Id = Field(description="The player's id, as your platform gave it.")


class LadderReport(Input):
    round: Round = Field(description="The round's number, from 1.")
    winner_id: Id = Field(description="The player who won the duel, and moves up.")


class LadderAdvance(Input):
    round: Round | None = Field(default=None, description="The round to end, which makes a repeat safe.")


@router.get("", dependencies=[require(Role.READ_ONLY, Role.GAME_SERVER)])
async def ladder_state(client: AppClient, name: PathId) -> LadderState:
    """The round, its arenas from the top, and the line."""
    return await client.ladder(name).state()


@router.post(
    "/join",
    dependencies=_MOVES_PLAYERS,
    openapi_extra=notes(
        example={"player_id": "ann"},
        already_queued="the player has an active ticket",
        conflict="the player is on another ladder, is in a live rated match, or the line is full",
        locked_out="the player has a penalty",
    ),
)
async def ladder_join(client: AppClient, name: PathId, body: LadderPlayer) -> LadderPlace:
    """Get in line for the next round that has room. A player who is on the ladder keeps their place."""
    return await client.ladder(name).join(body.player_id)


@router.post(
    "/heartbeat",
    dependencies=_MOVES_PLAYERS,
    openapi_extra=notes(example={"player_id": "ann"}, not_found="the player is not on the ladder"),
)
async def ladder_heartbeat(client: AppClient, name: PathId, body: LadderPlayer) -> LadderPlace:
    """Keep a player for another `heartbeat_ttl`, and say where they are."""
    return await client.ladder(name).heartbeat(body.player_id)


@router.post(
    "/leave",
    dependencies=_MOVES_PLAYERS,
    openapi_extra=notes(example={"player_id": "ann"}, not_found="the player is not on the ladder"),
)
async def ladder_leave(request: Request, client: AppClient, name: PathId, body: LadderPlayer) -> LadderPlace:
    """Leave the line or the arena. An opponent moves up, and on the game server's word wins by forfeit."""
    forfeit = Role.GAME_SERVER in request.auth or (await client.get_config()).platform_forfeits
    return await client.ladder(name).leave(body.player_id, forfeit=forfeit)


@router.post(
    "/report",
    dependencies=_RUNS_ROUNDS,
    openapi_extra=notes(
        example={"round": 1, "winner_id": "ann"},
        not_found="the player is not on the ladder",
        conflict="the round is over, or the duel has another winner",
    ),
)
async def ladder_report(client: AppClient, name: PathId, body: LadderReport) -> Arena:
    """Decide the winner's duel in the current round. A repeat changes nothing."""
    return await client.ladder(name).report(body.round, body.winner_id)


@router.post(
    "/advance",
    dependencies=_RUNS_ROUNDS,
    openapi_extra=notes(example={"round": 1}, conflict="that round has not begun"),
)
async def ladder_advance(
    client: AppClient, name: PathId, body: Annotated[LadderAdvance | None, Body()] = None
) -> LadderState:
    """Start the next round now, unless the ladder is empty. With the `round` to end, a repeat is safe."""
    return await client.ladder(name).advance(body.round if body else None)
