"""The web application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module

from fastapi import Depends, FastAPI

from matchmaker.client import AsyncClient
from matchmaker.http.cancelling import cancel_all
from matchmaker.http.entrance import Entrance
from matchmaker.http.express import Express
from matchmaker.http.feed import Feed
from matchmaker.http.health import Watch
from matchmaker.http.keys import Keys
from matchmaker.http.long_polls import LongPolls
from matchmaker.http.openapi.document import DescribedApp
from matchmaker.http.parameters import known_parameters
from matchmaker.http.players.door import PlayerDoor
from matchmaker.http.players.origins import allowed_origins
from matchmaker.http.problems import answer_problems
from matchmaker.http.refusals import Refusals
from matchmaker.http.ticket_index import TicketIndex
from matchmaker.http.visibility.replies import screen_replies
from matchmaker.version import __version__

# Modules of this package, each with a `router`. routing.py shows how to write one and require a role.
_ROUTERS = [
    "routes.tickets",
    "routes.matches",
    "routes.batches",
    "routes.ratings",
    "routes.moderation",
    "routes.events",
    "routes.realm",
    "health",
    "players.routes",
    "openapi.page",
    "metrics",
    "dashboard",
    "routes.ladders",
    "routes.lobbies",
]

_LAST_FLUSH_SECONDS = 1.0


def create_app(client: AsyncClient, keys: Keys | None = None) -> FastAPI:
    """The API of the client's realm. The caller closes the client.

    `keys` are those of the environment unless given. With none, only a loopback `Host` is served.
    """
    app = DescribedApp(
        title="Matchmaker",
        version=__version__,
        lifespan=_lifespan,
        separate_input_output_schemas=False,
        dependencies=[Depends(known_parameters)],
        generate_unique_id_function=lambda route: route.name,
        # A redirect would turn a request with an empty id into one for the whole collection.
        redirect_slashes=False,
        # FastAPI's own pages would run a CDN's scripts on the origin where the dashboard keeps its key.
        docs_url=None,
        redoc_url=None,
    )
    app.state.client = client
    app.state.refusals = Refusals(client)
    app.state.watch = Watch(client)
    app.state.feed = Feed(client)
    app.state.ticket_index = TicketIndex(client)
    app.state.long_polls = LongPolls(client)
    app.state.named_groups = set()
    app.state.stopping = asyncio.Event()
    keys = Keys.from_environment() if keys is None else keys
    routers = [import_module(f"matchmaker.http.{name}").router for name in _ROUTERS]
    routes = [route for one in routers for route in one.routes]
    screen_replies(routes)
    app.add_middleware(Express, client=client, routes=routes)
    app.add_middleware(Entrance, client=client, keys=keys, refusals=app.state.refusals)
    # Added last, so that a request meets it first.
    app.add_middleware(
        PlayerDoor, client=client, keys=keys, origins=allowed_origins(), refusals=app.state.refusals
    )
    answer_problems(app)
    for router in routers:
        app.include_router(router)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    chores = [asyncio.create_task(one.run()) for one in (app.state.refusals, app.state.watch)]
    try:
        yield
    finally:
        await app.state.feed.close()
        await app.state.long_polls.close()
        await cancel_all(*chores)
        with suppress(TimeoutError):
            await asyncio.wait_for(app.state.refusals.flush(), _LAST_FLUSH_SECONDS)
