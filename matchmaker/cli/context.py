"""The options that every command takes, before or after its name."""

from functools import cached_property
from typing import Any, TypeVar

import click

from matchmaker.cli.output import json_line, plain
from matchmaker.client import Client
from matchmaker.history.archive import HISTORY_VARIABLE
from matchmaker.store.redis.connection import URL_VARIABLE, default_url

REALM_VARIABLE = "MATCHMAKER_REALM"

_Command = TypeVar("_Command", bound=click.Command)


class Context:
    """`redis` and `history` are None unless they were given, by option or by environment."""

    redis: str | None = None
    history: str | None = None
    realm: str = "default"
    json: bool = False

    @property
    def url(self) -> str:
        return self.redis or default_url()

    @cached_property
    def client(self) -> Client:
        return Client(self.url, self.realm, history=self.history)

    def say(self, text: str) -> None:
        """Narration, which JSON output leaves out."""
        if not self.json:
            click.echo(text)

    def tell(self, sentence: str, **fields: object) -> None:
        """What a command has done: the sentence, or else the fields as JSON."""
        if self.json:
            json_line(fields)
        else:
            click.echo(plain(sentence))


pass_context = click.make_pass_decorator(Context, ensure=True)


def _remember(ctx: click.Context, option: click.Parameter, value: Any) -> None:
    # The environment is read at every level, and must not undo an option that came before the subcommand.
    typed = ctx.get_parameter_source(str(option.name)) == click.ParameterSource.COMMANDLINE
    if typed or (value and ctx.parent is None):
        setattr(ctx.ensure_object(Context), str(option.name), value)


def shared_options(command: _Command) -> _Command:
    if any(parameter.name == "realm" for parameter in command.params):
        return command
    shared: dict[str, Any] = {"expose_value": False, "callback": _remember, "show_envvar": True}
    command.params += [
        click.Option(["--redis"], metavar="URL", envvar=URL_VARIABLE, help="The Redis to use.", **shared),
        click.Option(["--realm"], metavar="NAME", envvar=REALM_VARIABLE, help="The realm to use.", **shared),
        click.Option(
            ["--history"], metavar="URL", envvar=HISTORY_VARIABLE, help="The SQL history.", **shared
        ),
        click.Option(["--json"], is_flag=True, help="Print JSON lines.", **shared),
    ]
    for subcommand in getattr(command, "commands", {}).values():
        shared_options(subcommand)
    return command
