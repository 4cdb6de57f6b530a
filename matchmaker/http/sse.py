"""The wire format of server-sent events, and a response that can be ended from outside."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress

from fastapi import Response
from pydantic_core import to_json
from starlette.types import Receive, Scope, Send

from matchmaker.errors import MatchmakerError, RateLimited, Unavailable
from matchmaker.http.cancelling import cancel_all
from matchmaker.http.visibility.in_part import refusal_for
from matchmaker.http.visibility.viewers import VIEWER
from matchmaker.models.realm import Event

_LAST_WRITE_SECONDS = 1.0
_RECONNECT_SECONDS = 2.0
_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-store"),
    (b"x-accel-buffering", b"no"),  # nginx would hold events back.
]


def frame(name: str, data: object, event_id: str | None = None) -> bytes:
    """`data` that is bytes is JSON already."""
    head = f"event: {name}\n" if event_id is None else f"id: {event_id}\nevent: {name}\n"
    return b"%bdata: %b\n\n" % (head.encode(), data if isinstance(data, bytes) else to_json(data))


def is_event_source(scope: Scope) -> bool:
    """Every EventSource sends this header, and a program that reads the lines itself seldom does."""
    return b"text/event-stream" in dict(scope["headers"]).get(b"accept", b"")


def bookmark(event_id: str, *, with_data: bool) -> bytes:
    """Moves the listener's Last-Event-ID. npm's `eventsource` takes an id only from a frame with data."""
    if not with_data:
        return f"id: {event_id}\n\n".encode()
    event = Event(id=event_id, v=1, type="stream.position", at=time.time(), data={})
    return frame(event.type, event, event_id)


def come_back_later(scope: Scope, error: MatchmakerError) -> Response | None:
    """A passing refusal as a stream that ends at once: any status but 200 stops an EventSource for good."""
    resumed = b"last-event-id" in dict(scope["headers"])
    if not isinstance(error, Unavailable | RateLimited) or not (resumed or is_event_source(scope)):
        return None
    seconds = max(getattr(error, "retry_after", 0), _RECONNECT_SECONDS)
    # A comment, which no listener takes for an event.
    why = json.dumps(refusal_for(VIEWER.get(), error))
    return Response(
        f"retry: {seconds * 1000:.0f}\n: {why}\n\n", headers={k.decode(): v.decode() for k, v in _HEADERS}
    )


KEEP_ALIVE = b":\n\n"


class EventStream(Response):
    """Sends `frames` until they end, the listener leaves or is `dropped`, or the server stops.

    `meanwhile` runs for at most as long. If it fails the stream ends, and the listener reconnects.
    """

    media_type = "text/event-stream"

    def __init__(
        self,
        frames: AsyncGenerator[bytes],
        dropped: asyncio.Event,
        meanwhile: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        super().__init__()
        self._frames = frames
        self._dropped = dropped
        self._meanwhile = meanwhile

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._frames):
            try:
                # Before the status line, so that an unknown ticket is an ordinary refusal.
                first = await anext(self._frames)
            except Unavailable as error:
                if (later := come_back_later(scope, error)) is None:
                    raise
                scope["app"].state.refusals.add(error)
                return await later(scope, receive, send)
            await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            await send({"type": "http.response.body", "body": first, "more_body": True})
            sending = asyncio.create_task(self._send(send))
            ends = (
                _hang_up(receive),
                self._dropped.wait(),
                self._failure(),
                scope["app"].state.stopping.wait(),
            )
            tasks = [sending, *map(asyncio.create_task, ends)]
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                await cancel_all(*tasks)
        if not sending.cancelled():
            sending.result()
        # A listener that has stopped reading never takes this; returning without it closes the connection.
        with suppress(TimeoutError):
            await asyncio.wait_for(send({"type": "http.response.body"}), _LAST_WRITE_SECONDS)

    async def _failure(self) -> None:
        with suppress(MatchmakerError):
            if self._meanwhile:
                await self._meanwhile()
            await asyncio.Future()

    async def _send(self, send: Send) -> None:
        # It is too late for a status. The listener reconnects, and resumes or is told what is wrong.
        with suppress(MatchmakerError):
            async for chunk in self._frames:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})


async def _hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
