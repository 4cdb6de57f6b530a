"""Probes. They need no key."""

import asyncio

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from matchmaker.errors import MatchmakerError, Unavailable
from matchmaker.http.problems import refusal
from matchmaker.http.routing import AppClient

_READY_WITHIN_SECONDS = 2.0

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    """The process is alive, whatever the state of Redis."""
    return {"status": "ok"}


@router.get("/readyz", response_model=dict[str, str])
async def readyz(client: AppClient) -> Response:
    """Redis answers, and this release can read the realm."""
    try:
        await asyncio.wait_for(client.get_config(), _READY_WITHIN_SECONDS)
    except (MatchmakerError, TimeoutError):
        # The cause would show Redis's address to a caller with no key.
        return refusal(Unavailable("the realm cannot be read from Redis; GET /v1/status says why"))
    return JSONResponse({"status": "ok"})
