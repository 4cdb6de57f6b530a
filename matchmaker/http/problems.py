"""Turns every refusal into a status and a JSON body with its `code` at the top."""

import json
import math
from typing import Any, cast

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException

from matchmaker.errors import Invalid, MatchmakerError, NotFound, RateLimited, shorten
from matchmaker.http.visibility.in_part import refusal_for
from matchmaker.http.visibility.viewers import VIEWER


class Unauthorized(MatchmakerError):
    code = "unauthorized"


class Forbidden(MatchmakerError):
    code = "forbidden"


class TooLarge(MatchmakerError):
    code = "too_large"


class WrongMethod(MatchmakerError):
    code = "method_not_allowed"


class Problem(BaseModel):
    """A refusal. Branch on `code`.

    `already_queued` has `ticket_id`, `rate_limited` has `retry_after`, and `locked_out` also has `player_id`.
    """

    code: str = Field(description="The kind of refusal. It never changes, so branch on it.")
    message: str = Field(description="What was wrong and what to do, for people.")
    ticket_id: str | None = Field(
        default=None, description="With `already_queued`: the ticket that the player holds."
    )
    player_id: str | None = Field(
        default=None, description="With `locked_out`: the member who is locked out."
    )
    retry_after: float | None = Field(
        default=None,
        description="With `rate_limited` and `locked_out`: seconds until it is worth trying again.",
    )


STATUSES = {
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "conflict": 409,
    "already_queued": 409,
    "queue_closed": 409,
    "too_large": 413,
    "invalid": 422,
    "rate_limited": 429,
    "locked_out": 429,
    "unavailable": 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


def refusal(error: MatchmakerError) -> Response:
    status = STATUSES.get(error.code, 500)
    headers = _HEADERS.get(status)
    if isinstance(error, RateLimited):
        headers = {"Retry-After": str(max(math.ceil(error.retry_after), 1))}
    # As ASCII, since a message may quote text that has no UTF-8 form.
    return Response(json.dumps(refusal_for(VIEWER.get(), error)), status, headers, "application/json")


def answer_problems(app: FastAPI) -> None:
    app.exception_handler(MatchmakerError)(refused)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_unrouted)


async def refused(request: Request, error: MatchmakerError) -> Response:
    request.app.state.refusals.add(error, of_join=getattr(request.state, "joining", False))
    return refusal(error)


class _Findings:
    """FastAPI's list of validation errors, in the shape that `Invalid.from_validation` reads."""

    def __init__(self, error: RequestValidationError) -> None:
        self._found = [{**found, "loc": found["loc"][1:] or found["loc"]} for found in error.errors()]

    def errors(self, include_url: bool) -> list[dict[str, Any]]:
        return self._found

    def error_count(self) -> int:
        return len(self._found)


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        invalid = Invalid(f"body: is not JSON: {first['ctx']['error']}, at character {first['loc'][-1]}")
    elif isinstance(error.body, bytes):
        invalid = Invalid("body: send JSON, with the header Content-Type: application/json")
    else:
        invalid = Invalid.from_validation(cast(ValidationError, _Findings(error)))
    return await refused(request, invalid)


async def _unrouted(request: Request, error: HTTPException) -> Response:
    if error.status_code == 400:  # FastAPI's answer to whatever else stops its JSON parser.
        return await refused(
            request, Invalid("body: is not UTF-8, is nested too deeply or has a huge number")
        )
    route = f"{request.method} {shorten(request.scope['path'])}"
    kind = WrongMethod if error.status_code == 405 else NotFound
    response = refusal(
        kind(f"there is no route {route}; /openapi.json lists them, and ids are percent-encoded")
    )
    response.status_code = error.status_code
    response.headers.update(error.headers or {})
    return response
