"""`matchmaker up`."""

import itertools
import random
import socket
import time
from contextlib import suppress
from importlib.util import find_spec

import click

from matchmaker.cli.context import REALM_VARIABLE, Context, pass_context
from matchmaker.cli.devstack.lives import MadeUpPlayers
from matchmaker.cli.devstack.stack import LOOPBACK, STAND_IN, Stack, free_port, local_stack
from matchmaker.cli.output import json_line
from matchmaker.cli.wording import show_facts
from matchmaker.config import Config
from matchmaker.errors import Conflict
from matchmaker.history.archive import HISTORY_VARIABLE
from matchmaker.store.redis.connection import URL_VARIABLE
from matchmaker.store.redis.urls import redact
from matchmaker_workers.logs import without_secrets

_WORKERS = 2
_REDIS_PORT = 6379
_HTTP_PORT = 8000
_TURN_SECONDS = 0.2
_MOST_TRAFFIC = 5_000
_HTTP_EXTRA = ("fastapi", "fastapi_swagger", "httpx", "prometheus_client", "standardwebhooks", "uvicorn")
_PORT = click.IntRange(0, 65535)
_WINDOW = {0: 50, 10: 100, 30: 300, 60: 400}
_DEFAULT = Config.model_validate(
    {
        "ratings": {"ranked": {}},
        "queues": {"duel": {"rating": "ranked", "window": _WINDOW}},
        "delivery": {"mode": "direct"},
    }
)


@click.command()
@click.option("--config", "file", metavar="FILE", help="Instead of one rated queue, `duel`.")
@click.option("--port", type=_PORT, metavar="PORT", help=f"For HTTP.  [default: {_HTTP_PORT} if it is free]")
@click.option("--redis-port", type=_PORT, metavar="PORT", help=f"[default: {_REDIS_PORT} if it is free]")
@click.option("--game-server", metavar="MODULE:OBJECT|URL", help="Instead of a stand-in that starts no game.")
@click.option(
    "--traffic",
    type=click.IntRange(0, _MOST_TRAFFIC),
    default=0,
    metavar="N",
    help="Send N made-up tickets a second, whose players accept, play and return. Otherwise there are none.",
)
@pass_context
def up(
    context: Context,
    file: str | None,
    port: int | None,
    redis_port: int | None,
    game_server: str | None,
    traffic: int,
) -> None:
    """Run Redis, two workers, the API and the dashboard until Ctrl-C.

    For development: all is on loopback, and the data goes when it stops. With --redis it uses that server
    instead, and keeps any configuration that the realm has.
    """
    wanted = _DEFAULT if file is None else Config.load(file)
    redis_port = _REDIS_PORT if context.redis else _port("--redis-port", redis_port, _REDIS_PORT)
    starting = local_stack(context.realm, url=context.redis, port=redis_port, history=context.history)
    with suppress(KeyboardInterrupt), starting as stack:
        serving = all(find_spec(name) for name in _HTTP_EXTRA)
        port = _port("--port", port, _HTTP_PORT) if serving else None
        ours = _configure(stack, wanted, file)
        # In a realm that others use, the stand-in would take their real matches.
        game_server = game_server or (STAND_IN if ours else None)
        if not context.json:
            click.echo(f"Starting {_WORKERS} workers on {stack.description}.\n")
        if port:
            stack.start_command("serve", "--host", LOOPBACK, "--port", str(port))
        placing = ["--game-server", game_server] if game_server else []
        stack.start_workers(_WORKERS, "--log-level", "warning", *placing, quiet=False)
        if port:
            stack.wait_until(lambda: _listens(port))
        _announce(context, stack, port and f"http://{LOOPBACK}:{port}", game_server, traffic)
        _keep_running(stack, traffic)


def _port(option: str, given: int | None, usual: int) -> int:
    port = free_port(usual if given is None else given)
    if given and port != given:
        raise Conflict(f"{option}: port {given} is in use or not allowed; choose another")
    return port


def _configure(stack: Stack, wanted: Config, file: str | None) -> bool:
    """Says whether the realm is one that `up` has set up."""
    was_empty = stack.client.get_config() == Config()
    applied = stack.client.internal.apply_if_empty(wanted, scratch=True)
    if file is not None and not applied:
        raise Conflict(
            f"the realm has another configuration; replace it with `matchmaker apply {file}`, or use --realm"
        )
    return applied and (was_empty or file is None)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def _announce(context: Context, stack: Stack, http: object, game_server: str | None, traffic: int) -> None:
    url, queues = redact(stack.url), [*stack.client.get_config().queues]
    history = without_secrets(stack.history) or None
    if context.json:
        return json_line(
            {"history": history, "redis": url, "realm": context.realm, "http": http, "queues": queues}
        )
    servers = {
        STAND_IN: "a stand-in, which starts no game",
        None: "none; give --game-server to place matches",
    }
    show_facts(
        [
            ("Redis", f"{url}, {stack.description}"),
            ("History", history or "none; it needs the history extra and, with --redis, --history"),
            ("Queues", ", ".join(queues)),
            ("Workers", _WORKERS),
            ("Game server", servers.get(game_server) or without_secrets(game_server or "")),
            ("Dashboard", http or "not installed; for it and the API: pip install 'redis-matchmaker[http]'"),
            ("API", http and f"{http}/docs"),
            ("Traffic", f"{traffic} made-up tickets a second" if traffic else None),
        ]
    )
    choice = f" --queue {queues[0]}" if len(queues) > 1 else ""
    steps = [
        *([] if url == f"redis://{LOOPBACK}:{_REDIS_PORT}/0" else [f"export {URL_VARIABLE}='{url}'"]),
        *([] if context.realm == "default" else [f"export {REALM_VARIABLE}={context.realm}"]),
        *([f"export {HISTORY_VARIABLE}='{history}'"] if history else []),
        f"matchmaker enqueue ann 1500{choice}",
        f"matchmaker enqueue bob 1520{choice}",
        "matchmaker events --follow",
    ]
    click.echo("\nIn another terminal:\n" + "".join(f"  {step}\n" for step in steps))
    click.echo("Ctrl-C stops it." if context.redis else "Ctrl-C stops it, and discards the data.")


def _keep_running(stack: Stack, per_second: int) -> None:
    players = MadeUpPlayers(stack.client, random.Random(), time.monotonic)
    for turn in itertools.count():
        stack.require_running()
        time.sleep(_TURN_SECONDS)
        due = int((turn + 1) * _TURN_SECONDS * per_second) - int(turn * _TURN_SECONDS * per_second)
        if per_second:
            players.take_turn(due)
