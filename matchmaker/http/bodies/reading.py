"""Holds a body to its limits before any route sees it."""

import asyncio

from starlette.types import Message, Receive, Scope

from matchmaker.http.bodies.counting import limit_values, most_values
from matchmaker.http.problems import TooLarge

# Fewer values than this take a few milliseconds at most.
_HEAVY = 16_384
_GAP_SECONDS = 0.005
# batches.py parses this one a ticket at a time, and so limits each ticket instead.
_PIECEMEAL = "/v1/tickets/batch"


class BodyReader:
    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._turnstile = asyncio.Lock()

    async def admit(self, scope: Scope, headers: dict[bytes, bytes], receive: Receive) -> Receive:
        """What the route receives the body from. Raises `TooLarge`."""
        if b"transfer-encoding" not in headers:
            size = int(headers.get(b"content-length", 0))
            self._limit(size)
            if size <= _HEAVY:
                return receive
        whole = await self._gathered(receive)
        if most_values(whole["body"]) > _HEAVY:
            # Heavy bodies that arrive together start one by one, and other callers are served between.
            async with self._turnstile:
                await asyncio.sleep(_GAP_SECONDS)
            if scope["path"].removeprefix(scope.get("root_path", "")) != _PIECEMEAL:
                limit_values(whole["body"])
        unread = [whole]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        return again

    def _limit(self, size: int) -> None:
        if size > self._most_bytes:
            raise TooLarge(f"body: is over the limit of {self._most_bytes:,} bytes; send less at a time")

    async def _gathered(self, receive: Receive) -> Message:
        body = bytearray()
        while True:
            message = await receive()
            body += message.get("body", b"")
            self._limit(len(body))
            if not message.get("more_body"):
                return {**message, "body": bytes(body)}
