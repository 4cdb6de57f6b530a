"""Passes what every route returns through the allow-list, so that no route can forget to."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic_core import to_json
from starlette.routing import BaseRoute

from matchmaker.http.visibility.showing import shown
from matchmaker.http.visibility.viewers import VIEWER, Viewer


def json_for(viewer: Viewer, answer: object) -> bytes:
    return to_json(shown(answer, viewer), inf_nan_mode="null")


def screen_replies(routes: Iterable[BaseRoute]) -> None:
    """Call it before the routes are included. Each keeps its own function as `endpoint.__wrapped__`."""
    for route in routes:
        if isinstance(route, APIRoute) and not hasattr(route.endpoint, "screened"):
            route.endpoint = _screened(route.endpoint, route.status_code or 200)


def _screened(endpoint: Callable[..., Any], status: int) -> Callable[..., Any]:
    blocks = not inspect.iscoroutinefunction(endpoint)

    @wraps(endpoint)
    async def screened(**arguments: Any) -> Any:
        answer = await (run_in_threadpool(endpoint, **arguments) if blocks else endpoint(**arguments))
        if answer is None or isinstance(answer, Response):
            return answer
        return Response(json_for(VIEWER.get(), answer), status, media_type="application/json")

    vars(screened)["screened"] = True
    return screened
