"""The list of commands, and the one place where an error becomes a line and an exit code."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

from matchmaker.cli.context import Context, shared_options
from matchmaker.cli.output import Interrupted, show_error
from matchmaker.errors import MatchmakerError
from matchmaker.version import __version__

# Name to `module:attribute` under matchmaker.cli.commands. Loaded on use, so each pays only for itself.
_COMMANDS: dict[str, str] = {
    "demo": "demo:demo",
    "up": "up:up",
    "init": "init:init",
    "apply": "configuration:apply",
    "config": "configuration:config",
    "import": "importing:import_",
    "top": "top:top",
    "queue": "queues:queue",
    "enqueue": "enqueue:enqueue",
    "ticket": "tickets:ticket",
    "tickets": "tickets:tickets",
    "cancel": "tickets:cancel",
    "token": "tickets:token",
    "explain": "tickets:explain",
    "events": "events:events",
    "consumers": "events:consumers",
    "status": "status:status",
    "check": "status:check",
    "match": "matches:match",
    "player": "players:player",
    "history": "players:history",
    "ratings": "ratings:ratings",
    "worker": "worker:worker",
    "serve": "serve:serve",
    "lobby": "lobbies:lobby",
    "ladder": "ladder:ladder",
    "simulate": "simulate:simulate",
    "tune": "tune:tune",
}


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, attribute = _COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"matchmaker.cli.commands.{module}"), attribute)
        return shared_options(command)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _one_line_errors(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # A player's name that the terminal cannot show is not worth a crash.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        with _one_line_errors(ctx):
            return super().invoke(ctx)


@contextmanager
def _one_line_errors(ctx: click.Context) -> Iterator[None]:
    exit_code = 1
    try:
        yield
        return
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        problem, path = " ".join(error.format_message().split()).rstrip("."), (error.ctx or ctx).command_path
        fields, exit_code = {"code": "usage", "message": f"{problem}; see `{path} --help`"}, 2
    except MatchmakerError as error:
        fields = error.as_dict()
    except KeyboardInterrupt:
        fields = Interrupted("stopped before the end").as_dict()
    except BrokenPipeError:
        # The reader has had enough, as `head` does.
        _abandon_output()
        ctx.exit(exit_code)
    except OSError as error:
        fields = {"code": "io", "message": str(error)}
        _abandon_output()
    with suppress(OSError):
        show_error(fields, as_json=ctx.ensure_object(Context).json)
    ctx.exit(exit_code)


def _abandon_output() -> None:
    """Python would try to write the rest as it exits, and complain again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@shared_options
@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """A matchmaker for online games, on Redis. Start with `matchmaker demo`."""
