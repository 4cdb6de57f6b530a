"""Finds the user's game server by name, and calls it in whichever form it has."""

import asyncio
import inspect
import os
import sys
from importlib import import_module
from operator import attrgetter
from typing import Any

from matchmaker.errors import Invalid, shorten
from matchmaker.models.matches import Match
from matchmaker.models.servers import GameServer
from matchmaker_workers.logs import without_secrets


def describe(error: BaseException) -> str:
    return without_secrets(f"{type(error).__name__}: {error}".removesuffix(": "))


def load(name: str) -> object:
    """The object that `pkg.mod:obj` names. A class is called with no arguments; `pkg.mod` is the module."""
    where = f"game server {shorten(without_secrets(name))}"
    module, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in f"{module}.{attribute or '_'}".split(".")):
        raise Invalid(f"{where}: write it as package.module:object, or as an http(s) URL")
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    try:
        found = import_module(module)
        found = attrgetter(attribute)(found) if attribute else found
        server = found() if inspect.isclass(found) else found
    except Exception as error:
        raise Invalid(f"{where}: cannot be loaded from {os.getcwd()}: {describe(error)}") from None
    if not (_has(server, "start_match") or _has(server, "start_game")):
        raise Invalid(f"{where}: has neither start_match(match) nor start_game(*player_ids); add one")
    return server


def start(server: Any, match: Match) -> object:
    """The assignment, or `PENDING`."""
    if not _has(server, "start_match"):
        _result(server.start_game(*match.player_ids))
        return {}
    assignment = _result(server.start_match(match))
    return {} if assignment is None else assignment


def abort(server: Any, match: Match) -> None:
    if _has(server, "abort_match"):
        _result(server.abort_match(match))


def _has(server: object, name: str) -> bool:
    method = getattr(server, name, None)
    return callable(method) and getattr(method, "__func__", None) is not getattr(GameServer, name)


def _result(returned: object) -> object:
    return asyncio.run(returned) if inspect.iscoroutine(returned) else returned
