"""Holds a body to its limits before it is parsed. The models then stop at their first faults."""

import asyncio

from starlette.types import Message, Receive, Scope

from matchmaker.errors import Invalid
from matchmaker.http.problems import TooLarge

MAX_BODY_BYTES = 1_048_576
# Parsed, the three bytes of `{},` take seventy. No ticket or assignment has room for more marks than this.
MAX_MARKS = 65_536

# A thousand tickets, or a thousand queues, may have more commas.
_BULKY = ("/v1/tickets/batch", "/v1/config")
# A smaller body takes a few milliseconds at most.
_HEAVY_BYTES = 32_768
_GAP_SECONDS = 0.005


class BodyLimits:
    def __init__(self) -> None:
        self._turnstile = asyncio.Lock()

    async def admit(self, scope: Scope, headers: dict[bytes, bytes], receive: Receive) -> Receive:
        """What the route receives the body from. Raises `TooLarge` or `Invalid`."""
        if b"transfer-encoding" not in headers:
            size = int(headers.get(b"content-length", 0))
            _limit_bytes(size)
            if size <= _HEAVY_BYTES:
                return receive
        whole = await _gathered(receive)
        marks = b"[{" if scope["path"].removeprefix(scope.get("root_path", "")) in _BULKY else b"[{,"
        if sum(map(whole["body"].count, marks)) > MAX_MARKS:
            raise Invalid(
                f"body: has over {MAX_MARKS:,} of the marks {marks.decode()} in all; send less at a time"
            )
        if len(whole["body"]) > _HEAVY_BYTES:
            # Heavy bodies that arrive together start one by one, and other callers are served between.
            async with self._turnstile:
                await asyncio.sleep(_GAP_SECONDS)
        return replaying(whole, receive)


def replaying(message: Message, receive: Receive) -> Receive:
    """Gives a message that has been taken once more, and then the rest."""
    unread = [message]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again


def _limit_bytes(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise TooLarge(f"body: is over the limit of {MAX_BODY_BYTES:,} bytes; send less at a time")


async def _gathered(receive: Receive) -> Message:
    body = bytearray()
    while True:
        message = await receive()
        body += message.get("body", b"")
        _limit_bytes(len(body))
        if not message.get("more_body"):
            return {**message, "body": bytes(body)}
