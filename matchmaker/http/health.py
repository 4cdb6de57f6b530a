"""Probes. They need no key."""

import asyncio
import logging

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from matchmaker.client import AsyncClient
from matchmaker.errors import Unavailable
from matchmaker.http.problems import refusal
from matchmaker.http.routing import notes
from matchmaker.store.monitoring.vitals import MEANINGS, PROBE_EVERY_SECONDS, Finding, RedisState, Vitals

_ANSWER_WITHIN_SECONDS = 2.0
# A full Redis still takes the cancels and results that make room in it, so requests must keep coming.
_READY = ("ok", "full")

router = APIRouter(tags=["health"])


class Watch:
    """Probes Redis when asked, and by itself, so that the log tells of a fault even if nobody asks."""

    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._vitals = Vitals(logging.getLogger(__name__))

    async def probe(self) -> RedisState:
        try:
            finding = await asyncio.wait_for(self._client.internal.probe(), _ANSWER_WITHIN_SECONDS)
        except TimeoutError:
            finding = Finding("unreachable", f"no answer within {_ANSWER_WITHIN_SECONDS:g} s")
        self._vitals.record(finding)
        return finding.state

    async def run(self) -> None:
        while True:
            await self.probe()
            await asyncio.sleep(PROBE_EVERY_SECONDS)


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
async def healthz() -> dict[str, str]:
    """The process is alive, whatever the state of Redis."""
    return {"status": "ok"}


@router.head("/readyz", include_in_schema=False)
@router.get(
    "/readyz", response_model=dict[str, str], openapi_extra=notes(unavailable="the realm cannot be used")
)
async def readyz(request: Request) -> Response:
    """Redis takes reads and writes, and has not lost the realm. At its `maxmemory`, the status is `full`."""
    state = await request.app.state.watch.probe()
    if state in _READY:
        return JSONResponse({"status": state})
    return refusal(Unavailable(f"{MEANINGS[state]}; the server's log has more"))
