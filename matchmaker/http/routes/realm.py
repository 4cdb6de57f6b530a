"""Routes for running the realm."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, BeforeValidator, Field

from matchmaker.config import Config
from matchmaker.config.realm import MAX_QUEUES
from matchmaker.errors import shorten
from matchmaker.http.routes.acting import KEY_MEANING, Acting, KeyHeader, one_key
from matchmaker.http.routing import AppClient, DryRun, PathId, Role, notes, require
from matchmaker.models.fields import Id
from matchmaker.models.realm import Audit, Status
from matchmaker.models.versions import ConfigVersion

router = APIRouter(prefix="/v1", tags=["realm"])
_READER = [require(Role.READ_ONLY)]
_ADMIN = [require(Role.ADMIN)]
_Force = Annotated[bool, Query(description="Allow a change that destroys records or ends tickets.")]


class Changes(BaseModel):
    changes: list[str] = Field(
        description="A line for each change. Those that start with `warning:` tell of what is lost."
    )


class Cleared(BaseModel):
    cancelled: int = Field(description="How many tickets were cancelled.")


class Ticked(BaseModel):
    worked: bool = Field(description="Whether there was anything to do.")


def _counted(config: object) -> object:
    """pydantic counts a table's entries only after it has built them all."""
    for name, table in config.items() if isinstance(config, dict) else ():
        if isinstance(table, dict) and len(table) > MAX_QUEUES:
            raise ValueError(f"{shorten(name)} has over {MAX_QUEUES:,} entries")
    return config


@router.get("/status", dependencies=_READER)
async def status(client: AppClient) -> Status:
    """Queues, workers, consumer groups and totals."""
    return await client.status()


@router.get("/config", dependencies=_READER)
async def get_config(client: AppClient) -> Config:
    """The applied configuration; an empty one if there is none."""
    return await client.get_config()


@router.put(
    "/config",
    dependencies=_ADMIN,
    openapi_extra=notes(
        example={
            "ratings": {"ranked": {"model": "elo"}},
            "queues": {"duel": {"rating": "ranked", "window": 200}},
        },
        conflict="the change would strand active tickets, a ladder's players or a board's ratings, or it"
        " destroys records without `force`",
    ),
)
async def apply(
    client: AppClient,
    actor: Acting,
    config: Annotated[Config, BeforeValidator(_counted)],
    dry_run: DryRun = False,
    force: _Force = False,
) -> Changes:
    """Replace the whole configuration, at once. The reply has a line for each change."""
    return Changes(changes=await client.apply(config, dry_run=dry_run, force=force, **actor._asdict()))


@router.get("/config/history", dependencies=_READER)
async def config_history(client: AppClient) -> list[ConfigVersion]:
    """The last 50 configurations, newest first. The first is the one in force."""
    return await client.config_history()


@router.post(
    "/config/rollback",
    dependencies=_ADMIN,
    openapi_extra=notes(
        not_found="the history has no such version",
        conflict="there is no earlier version, the key was used for another call, or it would strand"
        " tickets, undo a season or destroy records without `force`",
    ),
)
async def rollback(
    client: AppClient,
    actor: Acting,
    version: Annotated[
        int | None, Query(description="From `config_history`; by default the one before the present.")
    ] = None,
    dry_run: DryRun = False,
    force: _Force = False,
    key: Annotated[Id | None, Query(description=KEY_MEANING)] = None,
    header: KeyHeader = None,
) -> Changes:
    """Apply an earlier configuration again: by default the one before. With a `key`, a repeat is safe."""
    return Changes(
        changes=await client.rollback(
            version, dry_run=dry_run, force=force, key=one_key(key, header), **actor._asdict()
        )
    )


@router.post("/queues/{queue}/pause", dependencies=_ADMIN, status_code=204)
async def pause(client: AppClient, actor: Acting, queue: PathId) -> None:
    """Take tickets but make no matches."""
    await client.pause(queue, **actor._asdict())


@router.post("/queues/{queue}/drain", dependencies=_ADMIN, status_code=204)
async def drain(client: AppClient, actor: Acting, queue: PathId) -> None:
    """Refuse new tickets, and go on matching those that wait."""
    await client.drain(queue, **actor._asdict())


@router.post("/queues/{queue}/resume", dependencies=_ADMIN, status_code=204)
async def resume(client: AppClient, actor: Acting, queue: PathId) -> None:
    """Undo `pause` or `drain`."""
    await client.resume(queue, **actor._asdict())


@router.post("/queues/{queue}/clear", dependencies=_ADMIN)
async def clear_queue(client: AppClient, actor: Acting, queue: PathId) -> Cleared:
    """Cancel every ticket that waits in the queue. Those that are held for a match keep it."""
    return Cleared(cancelled=await client.clear_queue(queue, **actor._asdict()))


@router.post("/tick", dependencies=_ADMIN)
async def tick(client: AppClient) -> Ticked:
    """Do a bounded piece of the work that is due. For tests: a deployment runs `matchmaker worker`."""
    return Ticked(worked=await client.tick())


@router.get("/check", dependencies=_ADMIN)
async def check(client: AppClient) -> Audit:
    """Audit every record against the others, and the server's settings. It reads the whole realm."""
    return await client.check()
