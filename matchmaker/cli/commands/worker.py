"""`matchmaker worker`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import click

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.gc_tuning import spare_the_collector
from matchmaker.cli.signals import stoppable, wait_for_stop
from matchmaker.errors import Invalid
from matchmaker_workers import game_servers
from matchmaker_workers.logs import log_to_stderr
from matchmaker_workers.worker import DEFAULT_CONCURRENCY, Worker, worker_name

_MOST_CONCURRENCY = 1_000

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _setting(flag: str, **details: Any) -> Callable[[_Command], _Command]:
    variable = "MATCHMAKER_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, **{"envvar": variable, "show_envvar": True, "show_default": True, **details})


@click.command()
@_setting("--game-server", metavar="MODULE:OBJECT|URL", help="Where matches are placed, with [delivery].")
@_setting("--agones", type=click.Path(path_type=Path), metavar="FILE", help="Place matches on Agones fleets.")
@_setting(
    "--concurrency",
    type=click.IntRange(1, _MOST_CONCURRENCY),
    default=DEFAULT_CONCURRENCY,
    metavar="N",
    help="Calls to the game server at once.",
)
@_setting("--rq-redis", envvar="MATCHMAKER_RQ_URL", metavar="URL", help="Another Redis for RQ's jobs.")
@_setting(
    "--alive-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Touched every few seconds while the worker is well, for a liveness probe.",
)
@_setting("--metrics-port", type=click.IntRange(1, 65535), metavar="PORT", help="Serve Prometheus metrics.")
@_setting(
    "--metrics-host", default="127.0.0.1", metavar="HOST", help="Where to serve them. They need no key."
)
@_setting(
    "--log-level",
    type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
    default="info",
    help="The least that is logged.",
)
@pass_context
def worker(
    context: Context,
    game_server: str | None,
    agones: Path | None,
    concurrency: int,
    rq_redis: str | None,
    alive_file: Path | None,
    metrics_port: int | None,
    metrics_host: str,
    log_level: str,
) -> None:
    """Do all background work: match, expire, archive, purge and deliver.

    Run any number; none is special. It logs JSON lines to standard error, follows `apply`, and waits
    for Redis when that is away. SIGTERM or Ctrl-C lets calls under way finish; a second one does not.

    \b
      matchmaker worker
      matchmaker worker --game-server mygame.fleet:server
      matchmaker worker --game-server https://fleet.example/matches
      matchmaker worker --agones agones.toml
    """
    if game_server and agones:
        raise click.UsageError("give --game-server or --agones, not both")
    name = worker_name()
    log_to_stderr(log_level, worker=name, realm=context.realm)
    server = _game_server(game_server) if game_server else _agones(agones) if agones else None
    options: dict[str, Any] = {"rq_url": rq_redis, "concurrency": concurrency, "alive_file": alive_file}
    spare_the_collector()
    working = Worker(context.url, context.realm, server, name=name, history=context.history, **options)
    with stoppable(), _metrics(metrics_host, metrics_port, context.realm, working), working:
        wait_for_stop()


def _metrics(host: str, port: int | None, realm: str, working: Worker) -> AbstractContextManager[None]:
    if port is None:
        return nullcontext()
    with _http_extra("--metrics-port"):
        from matchmaker.http.own_metrics import serving_metrics
    return serving_metrics(host, port, realm, working.vitals)


def _game_server(name: str) -> object:
    if not name.lower().startswith(("http://", "https://")):
        return game_servers.load(name)
    with _http_extra("a game server's URL"):
        from matchmaker.http.webhooks import WebhookGameServer
    return WebhookGameServer(name)


def _agones(path: Path) -> object:
    with _http_extra("--agones"):
        from matchmaker.fleets.agones import AgonesGameServer
    return AgonesGameServer(path)


@contextmanager
def _http_extra(user: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        raise Invalid(f"{user} needs the http extra: pip install 'redis-matchmaker[http]'") from None
