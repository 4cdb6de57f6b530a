"""A ladder's routes."""

from typing import Annotated

from fastapi import APIRouter, Body

from matchmaker.http.routing import AppClient, PathId, Role, require
from matchmaker.models.fields import Id, Input
from matchmaker.models.ladders import Arena, LadderPlace, LadderState, Round

router = APIRouter(prefix="/v1/ladders/{name}", tags=["ladders"])

# Players usually come and go by connecting to the ladder's own game server.
_MOVES_PLAYERS = [require(Role.PLATFORM, Role.GAME_SERVER)]
_RUNS_ROUNDS = [require(Role.GAME_SERVER)]


class LadderPlayer(Input):
    player_id: Id


class LadderReport(Input):
    round: Round
    winner_id: Id


class LadderAdvance(Input):
    round: Round | None = None


@router.get("", dependencies=[require(Role.READ_ONLY, Role.GAME_SERVER)])
async def ladder_state(client: AppClient, name: PathId) -> LadderState:
    """The round, its arenas from the top, and the line."""
    return await client.ladder(name).state()


@router.post("/join", dependencies=_MOVES_PLAYERS)
async def ladder_join(client: AppClient, name: PathId, body: LadderPlayer) -> LadderPlace:
    """Get in line for the next round that has room. A player who is on the ladder keeps their place."""
    return await client.ladder(name).join(body.player_id)


@router.post("/heartbeat", dependencies=_MOVES_PLAYERS)
async def ladder_heartbeat(client: AppClient, name: PathId, body: LadderPlayer) -> LadderPlace:
    """Keep a player for another `heartbeat_ttl`, and say where they are."""
    return await client.ladder(name).heartbeat(body.player_id)


@router.post("/leave", dependencies=_MOVES_PLAYERS)
async def ladder_leave(client: AppClient, name: PathId, body: LadderPlayer) -> LadderPlace:
    """Leave the line or the arena. An opponent moves up."""
    return await client.ladder(name).leave(body.player_id)


@router.post("/report", dependencies=_RUNS_ROUNDS)
async def ladder_report(client: AppClient, name: PathId, body: LadderReport) -> Arena:
    """Decide the winner's duel in the current round. A repeat changes nothing."""
    return await client.ladder(name).report(body.round, body.winner_id)


@router.post("/advance", dependencies=_RUNS_ROUNDS)
async def ladder_advance(
    client: AppClient, name: PathId, body: Annotated[LadderAdvance | None, Body()] = None
) -> LadderState:
    """Start the next round now, unless the ladder is empty. With the `round` to end, a repeat is safe."""
    return await client.ladder(name).advance(body.round if body else None)
