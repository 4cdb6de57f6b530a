"""Routes for running the realm."""

from fastapi import APIRouter
from pydantic import BaseModel

from matchmaker.config import Config
from matchmaker.http.routing import AppClient, PathId, Role, require
from matchmaker.models.realm import Audit, Status

router = APIRouter(prefix="/v1", tags=["realm"])
_READER = [require(Role.READ_ONLY)]
_ADMIN = [require(Role.ADMIN)]


class Changes(BaseModel):
    changes: list[str]


class Ticked(BaseModel):
    worked: bool


@router.get("/status", dependencies=_READER)
async def status(client: AppClient) -> Status:
    """Queues, workers, consumer groups and totals."""
    return await client.status()


@router.get("/config", dependencies=_READER)
async def get_config(client: AppClient) -> Config:
    """The applied configuration; an empty one if there is none."""
    return await client.get_config()


@router.put("/config", dependencies=_ADMIN)
async def apply(client: AppClient, config: Config, dry_run: bool = False) -> Changes:
    """Replace the whole configuration, at once. The reply has a line for each change."""
    return Changes(changes=await client.apply(config, dry_run=dry_run))


@router.post("/queues/{queue}/pause", dependencies=_ADMIN, status_code=204)
async def pause(client: AppClient, queue: PathId) -> None:
    """Take tickets but make no matches."""
    await client.pause(queue)


@router.post("/queues/{queue}/drain", dependencies=_ADMIN, status_code=204)
async def drain(client: AppClient, queue: PathId) -> None:
    """Refuse new tickets, and go on matching those that wait."""
    await client.drain(queue)


@router.post("/queues/{queue}/resume", dependencies=_ADMIN, status_code=204)
async def resume(client: AppClient, queue: PathId) -> None:
    """Undo `pause` or `drain`."""
    await client.resume(queue)


@router.post("/tick", dependencies=_ADMIN)
async def tick(client: AppClient) -> Ticked:
    """Do a bounded piece of the work that is due. For tests: a deployment runs `matchmaker worker`."""
    return Ticked(worked=await client.tick())


@router.get("/check", dependencies=_ADMIN)
async def check(client: AppClient) -> Audit:
    """Audit every record against the others, and the server's settings. It reads the whole realm."""
    return await client.check()
