"""The API on a loopback port, in a thread, and a reader of its event streams."""

import json
import threading
from contextlib import contextmanager

import httpx
from fastapi import routing

from matchmaker import AsyncClient
from matchmaker.http.app import create_app
from matchmaker.http.keys import Keys
from matchmaker.http.server import Server, listen

CONFIG = {
    "ratings": {"ranked": {"model": "elo"}},
    "queues": {
        "q": {"window": 10, "rating": "ranked", "reconnect_grace": 20},
        "check": {"accept_within": 15},
        "slow": {"joins_per_minute": 1},
    },
}


@contextmanager
def serving(redis_url, keys=None, clock=None):
    """An httpx client of a running server, whose application is its `app`."""
    keys = Keys(keys)
    app = create_app(AsyncClient(redis_url, clock=clock), keys)
    server = Server(app)
    with listen("127.0.0.1", 0, keys) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=30, trust_env=False) as http:
                http.app = app
                http.get("/healthz").raise_for_status()
                yield http
        finally:
            server.should_exit = True
            thread.join()


def body(ticket):
    return ticket.model_dump(mode="json", exclude_defaults=True)


def frames(response):
    """Each frame of an event stream, as a dict of its fields."""
    fields = {}
    for line in response.iter_lines():
        name, _, value = line.partition(": ")
        if line:
            fields[name] = json.loads(value) if name == "data" else value
        else:
            yield fields
            fields = {}


def named(response):
    """The frames that a browser would hand to its page."""
    return (frame for frame in frames(response) if "data" in frame)


def operations(app):
    """The method, path and name of every /v1 route, in the OpenAPI document or not."""
    # The oldest FastAPI that we allow keeps its routes in a flat list.
    flattened = getattr(routing, "iter_route_contexts", iter)
    routes = [route for route in flattened(app.routes) if (route.path or "").startswith("/v1")]
    return [(method, route.path, route.name) for route in routes for method in route.methods]
