"""A batch of tickets, taken a few at a time so that it costs no more than its largest ticket."""

import asyncio
import json
from collections.abc import Callable, Coroutine, Iterator, Sequence
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from matchmaker.client import AsyncClient
from matchmaker.errors import Invalid, MatchmakerError, Unavailable
from matchmaker.http.bodies.counting import MAX_VALUES, limit_values, marks, most_values
from matchmaker.http.bodies.screening import FEW_VALUES, screen, sieve_for, values_in
from matchmaker.http.routing import MAX_BATCH
from matchmaker.models.tickets import Ticket, TicketState

# About this much is done before other callers get a turn.
_VALUES_AT_ONCE = 4_000
_TICKET = sieve_for(Ticket)
# White space, and the mark with which some programs start UTF-8.
_BEFORE = b" \t\r\n\xef\xbb\xbf"


class BatchRoute(APIRoute):
    """Its body is a list. If that has too many values to parse at once, each item is left as bytes."""

    screens_its_items = True

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def piecemeal(plain: Request) -> Response:
            request = _BatchRequest(plain.scope, plain.receive)
            body = await request.body()
            if most_values(body) > MAX_VALUES:
                request.pieces = await _split(body)
                if request.pieces is None:
                    limit_values(body)
            return await handle(request)

        return piecemeal


class _BatchRequest(Request):
    pieces: list[bytes] | None = None

    async def json(self) -> Any:
        return self.pieces or await super().json()


async def _split(body: bytes) -> list[bytes] | None:
    """The items of a JSON list, or None if the body is anything else."""
    if not body.lstrip(_BEFORE).startswith(b"["):
        return None
    pieces: list[bytes] = []
    depth = start = 0
    for number, mark in enumerate(marks(body), 1):
        if number % _VALUES_AT_ONCE == 0:
            await asyncio.sleep(0)
        if mark[1] in b"[{":
            depth += 1
            start = mark.end() if depth == 1 else start
            continue
        if depth == 1:
            piece, start = body[start : mark.start()], mark.end()
            limit_values(piece, f"body: ticket {len(pieces)}")
            try:
                # Now, since a body that is not JSON must enqueue nothing.
                json.loads(piece)
            except (ValueError, RecursionError):
                raise Invalid(f"body: is not JSON, in ticket {len(pieces)}") from None
            pieces.append(piece)
            if len(pieces) > MAX_BATCH:
                raise Invalid(f"body: a batch has at most {MAX_BATCH:,} tickets; send fewer at a time")
        if mark[1] != b",":
            depth -= 1
            if depth == 0:
                return pieces if body[mark.start() :].rstrip() == b"]" else None
    return None


async def submit_batch(client: AsyncClient, given: Sequence[Any]) -> list[TicketState | MatchmakerError]:
    """`submit_many`, for tickets that are parsed or are still bytes."""
    outcomes: list[TicketState | MatchmakerError] = []
    for portion in _portions(given):
        try:
            answers = iter(await client.submit_many(one for one in portion if not isinstance(one, Invalid)))
        except Unavailable as error:
            if not outcomes:
                raise
            return outcomes + [error] * (len(given) - len(outcomes))
        for one in portion:
            outcome = one if isinstance(one, Invalid) else next(answers)
            if isinstance(outcome, MatchmakerError):
                # These would keep the parsed ticket until the batch ends.
                outcome.__traceback__ = outcome.__context__ = None
            outcomes.append(outcome)
        # A portion of nothing but refusals has not waited for Redis.
        await asyncio.sleep(0)
    return outcomes


def _portions(given: Sequence[Any]) -> Iterator[list[Any]]:
    portion, values = [], 0
    for one in given:
        ticket = json.loads(one) if isinstance(one, bytes) else one
        count = values_in(ticket, _VALUES_AT_ONCE)
        if count > FEW_VALUES:
            try:
                screen(_TICKET, ticket, "ticket")
            except Invalid as error:
                ticket = error
        portion.append(ticket)
        values += count
        if values >= _VALUES_AT_ONCE:
            yield portion
            portion, values = [], 0
    if portion:
        yield portion
