"""`matchmaker serve`."""

import click

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.gc_tuning import spare_the_collector
from matchmaker.cli.output import json_line
from matchmaker.client import AsyncClient
from matchmaker.errors import Invalid


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a key.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0: any free one."
)
@click.option("--access-log", is_flag=True, help="Log every request.")
@pass_context
def serve(context: Context, host: str, port: int, access_log: bool) -> None:
    """Serve the HTTP API, the dashboard and the metrics.

    \b
    Bearer keys come from the environment, several to a variable with commas between:
      MATCHMAKER_API_KEY          everything
      MATCHMAKER_PLATFORM_KEY     tickets, ready-checks and reading
      MATCHMAKER_GAME_SERVER_KEY  assignments, play and results
      MATCHMAKER_MODERATOR_KEY    invalidation, ratings and reading
      MATCHMAKER_READ_ONLY_KEY    reading, the dashboard and /metrics

    MATCHMAKER_ALLOWED_ORIGINS lists the web origins whose pages may call with a player token.

    Run `matchmaker worker` beside it: this process does no background work.
    """
    try:
        from matchmaker.http.app import create_app
        from matchmaker.http.keys import Keys
        from matchmaker.http.server import Server, listen

        keys = Keys.from_environment()
        app = create_app(AsyncClient(context.url, context.realm, history=context.history), keys)
    except ModuleNotFoundError as error:
        raise Invalid(f"serve needs {error.name}; run: pip install 'redis-matchmaker[http]'") from None
    spare_the_collector()
    with listen(host, port, keys) as listener:
        server = Server(app, access_log=access_log)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        with server.capture_signals():
            if context.json:
                json_line({"url": url, "realm": context.realm, "keys": bool(keys)})
            else:
                click.echo(
                    f"Serving realm {context.realm} at {url}{'' if keys else ' (no key: local use only)'}"
                )
            server.run([listener])
