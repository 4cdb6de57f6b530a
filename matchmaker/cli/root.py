"""The list of commands, and the one place where an error becomes a line and an exit code."""

import json
from importlib import import_module
from typing import Any

import click

from matchmaker.cli.context import Context, shared_options
from matchmaker.cli.output import plain
from matchmaker.errors import MatchmakerError

# Name to `module:attribute` under matchmaker.cli. Loaded on use, so that a command pays only for itself.
_COMMANDS: dict[str, str] = {
    "apply": "configuration:apply",
    "config": "configuration:config",
    "top": "top:top",
    "worker": "worker:worker",
    "serve": "serve:serve",
    "ladder": "ladder:ladder",
    "simulate": "simulate:simulate",
}


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, attribute = _COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"matchmaker.cli.{module}"), attribute)
        return shared_options(command)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MatchmakerError as error:
            if ctx.ensure_object(Context).json:
                click.echo(json.dumps(error.as_dict()), err=True)
            else:
                click.echo(f"error: {error.code}: {plain(error)}", err=True)
            ctx.exit(1)


@shared_options
@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="redis-matchmaker")
def main() -> None:
    """A matchmaker for online games, on Redis. Start with `matchmaker demo`."""
