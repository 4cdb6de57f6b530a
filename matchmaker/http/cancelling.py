"""Ends tasks that may be in the middle of a call to Redis."""

import asyncio
from typing import Any

_AGAIN_SECONDS = 0.05


async def cancel_all(*tasks: asyncio.Task[Any]) -> None:
    """Cancels until they end: on Python 3.11, redis-py loses a cancel that comes as a write completes."""
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=_AGAIN_SECONDS)
