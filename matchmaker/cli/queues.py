"""`matchmaker queue`."""

from collections.abc import Sequence

import click

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, table
from matchmaker.cli.wording import duration
from matchmaker.models.realm import QueueState, QueueStatus


def show_queues(queues: Sequence[QueueStatus]) -> None:
    if not queues:
        return click.echo("The realm has no queue; run `matchmaker apply FILE`.")
    columns = ["Queue", "State", "Waiting", "Held", "Oldest wait", "Human matches", "Bot matches", "Expired"]
    rows = [
        (
            one.name,
            one.state,
            f"{one.waiting:,}",
            f"{one.held:,}",
            duration(one.oldest_wait),
            *[f"{count:,}" for count in (one.human_matches, one.bot_matches, one.expired)],
        )
        for one in queues
    ]
    console().print(table(columns, rows))


@click.group()
def queue() -> None:
    """List, pause, drain and resume queues.

    A queue's state is kept beside the configuration, so `apply` never reopens it.
    """


@queue.command("list")
@pass_context
def list_queues(context: Context) -> None:
    """Show each queue's state and totals."""
    queues = context.client.status().queues
    if not context.json:
        return show_queues(queues)
    for one in queues:
        json_line(one)


@queue.command()
@click.argument("name")
@pass_context
def pause(context: Context, name: str) -> None:
    """Take tickets, but make no matches."""
    context.client.pause(name)
    _say(context, name, "paused", "it takes tickets, and makes no matches")


@queue.command()
@click.argument("name")
@pass_context
def drain(context: Context, name: str) -> None:
    """Refuse new tickets, and go on matching those that wait."""
    context.client.drain(name)
    _say(context, name, "draining", "it refuses new tickets, and matches those that wait")


@queue.command()
@click.argument("name")
@pass_context
def resume(context: Context, name: str) -> None:
    """Undo pause or drain."""
    context.client.resume(name)
    _say(context, name, "open", "it takes tickets, and makes matches")


def _say(context: Context, name: str, state: QueueState, meaning: str) -> None:
    if context.json:
        json_line({"name": name, "state": state})
    else:
        click.echo(f"Queue {name} is {state}: {meaning}.")
