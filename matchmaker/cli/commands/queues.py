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


def _add_switch(verb: str, state: QueueState, meaning: str) -> None:
    @queue.command(verb, help=f"The queue {meaning}.")
    @click.argument("name")
    @pass_context
    def switch(context: Context, name: str) -> None:
        getattr(context.client, verb)(name)
        if context.json:
            json_line({"name": name, "state": state})
        else:
            click.echo(f"Queue {name} is {state}: it {meaning}.")


_add_switch("pause", "paused", "takes tickets, and makes no matches")
_add_switch("drain", "draining", "refuses new tickets, and matches those that wait")
_add_switch("resume", "open", "takes tickets, and makes matches")
