"""Calls the busiest routes' functions without FastAPI's machinery, which costs more than they do.

It stands behind the entrance, and takes only a plain request that passes the route's own checks. Anything
else goes the ordinary way, which words the refusal.
"""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from fastapi import Request
from fastapi.routing import APIRoute
from pydantic import BaseModel
from pydantic_core import from_json
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from matchmaker.client import AsyncClient
from matchmaker.errors import MatchmakerError
from matchmaker.http.bodies import replaying
from matchmaker.http.players.routes import CallingPlayer
from matchmaker.http.problems import refused
from matchmaker.http.routing import AppClient, PathId, Requirement
from matchmaker.http.visibility.replies import json_for
from matchmaker.http.visibility.viewers import VIEWER

_ROUTES = ("get_ticket", "heartbeat", "submit", "accept", "report")
# A larger body seldom comes in one piece.
_MOST_BODY_BYTES = 2_048
_JSON = b"application/json"


class _Lane:
    """A route, and where each argument of its function comes from."""

    def __init__(self, route: APIRoute, client: AsyncClient) -> None:
        self.route = route
        self.function = inspect.unwrap(route.endpoint)
        self.requirements: list[Requirement] = []
        for one in route.dependencies:
            if not isinstance(one.dependency, Requirement):
                raise TypeError(f"route {route.name} has a dependency that only FastAPI can run")
            self.requirements.append(one.dependency)
        self.body: tuple[str, type[BaseModel]] | None = None
        self.sources: dict[str, Callable[[Scope], object]] = {}
        for name, parameter in inspect.signature(route.endpoint).parameters.items():
            kind = parameter.annotation
            if kind is AppClient:
                self.sources[name] = lambda scope: client
            elif kind is CallingPlayer:
                self.sources[name] = lambda scope: scope.get("player")
            elif kind is Request:
                self.sources[name] = Request
            elif route.body_field and route.body_field.name == name:
                self.body = name, kind
            elif kind is not PathId:
                raise TypeError(f"route {route.name} has a parameter, {name}, that only FastAPI can fill")


class Express:
    def __init__(self, app: ASGIApp, client: AsyncClient, routes: Iterable[BaseRoute]) -> None:
        self._app = app
        by_name = {route.name: route for route in routes if isinstance(route, APIRoute)}
        self._lanes = [_Lane(by_name[name], client) for name in _ROUTES]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (found := scope["type"] == "http" and self._find(scope)):
            return await self._app(scope, receive, send)
        lane, arguments = found
        if lane.body:
            name, model = lane.body
            message = await receive()
            try:
                arguments[name] = model.model_validate(from_json(_whole(message)))
            except ValueError:
                return await self._app(scope, replaying(message, receive), send)
        for name, source in lane.sources.items():
            arguments[name] = source(scope)
        scope["route"] = lane.route
        try:
            answer: BaseModel = await lane.function(**arguments)
        except MatchmakerError as error:
            return await (await refused(Request(scope), error))(scope, receive, send)
        body = json_for(VIEWER.get(), answer)
        headers = [(b"content-length", b"%d" % len(body)), (b"content-type", _JSON)]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    def _find(self, scope: Scope) -> tuple[_Lane, dict[str, Any]] | None:
        """The lane, and the arguments that the path gives."""
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        if scope["query_string"] or "%" in path:
            return None
        for lane in self._lanes:
            if scope["method"] in (lane.route.methods or ()) and (ids := lane.route.path_regex.match(path)):
                allowed = all(one.admits(scope["auth"]) for one in lane.requirements)
                return (
                    (lane, ids.groupdict()) if allowed and (not lane.body or _is_small_json(scope)) else None
                )
        return None


def _is_small_json(scope: Scope) -> bool:
    headers = dict(scope["headers"])
    kind = headers.get(b"content-type", b"").partition(b";")[0]
    return kind == _JSON and 0 < int(headers.get(b"content-length", 0)) <= _MOST_BODY_BYTES


def _whole(message: Message) -> bytes:
    """Nothing, unless the body has come in one piece."""
    return b"" if message.get("more_body") else message.get("body", b"")
