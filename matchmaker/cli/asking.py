"""Asks before a step that cannot be undone, if there is anybody to ask."""

import sys

import click

from matchmaker.cli.output import Interrupted, plain

yes_option = click.option("--yes", "-y", is_flag=True, help="On a terminal, go ahead without asking.")


def on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str, *facts: str) -> None:
    """Raises unless the answer is yes. All goes to standard error, so that output can still be piped."""
    for fact in facts:
        click.echo(plain(fact), err=True)
    try:
        agreed = click.confirm(question, err=True)
    except click.Abort:
        agreed = False
    if not agreed:
        raise Interrupted("nothing was changed; --yes goes ahead without asking")
