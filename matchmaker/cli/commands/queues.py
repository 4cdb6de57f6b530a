"""`matchmaker queue`."""

from collections.abc import Sequence

import click

from matchmaker.cli.arguments import audit_options
from matchmaker.cli.asking import confirm, on_terminal, yes_option
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, table
from matchmaker.cli.wording import counted, duration, waiting
from matchmaker.models.realm import QueueState, QueueStatus


def show_queues(queues: Sequence[QueueStatus]) -> None:
    if not queues:
        return click.echo("The realm has no queue; run `matchmaker apply FILE`.")
    totals = ["Human matches", "Bot matches", "Expired", "Cancelled"]
    rows = [
        (
            one.name,
            one.state,
            waiting(one),
            f"{one.held:,}",
            duration(one.oldest_wait),
            *[f"{count:,}" for count in (one.human_matches, one.bot_matches, one.expired, one.cancelled)],
        )
        for one in queues
    ]
    console().print(table(["Queue", "State", "Waiting", "Held", "Oldest wait", *totals], rows))
    click.echo(
        "Matches, expiries and cancellations are totals. Held tickets have a match that is not yet ready."
    )
    for one in queues:
        if one.visiting:
            click.echo(f"{one.name}: other queues' tickets are {one.visiting:,} of those that wait.")
        if one.target_p90:
            aim = f"for a p90 wait of {one.target_p90:g} s"
            click.echo(f"{one.name}: patience is scaled by {one.window_scale:g}, {aim}.")


@click.group()
def queue() -> None:
    """List, pause, drain, resume and clear queues.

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
@audit_options(required=False)
@yes_option
@pass_context
def clear(context: Context, name: str, by: str, reason: str, yes: bool) -> None:
    """Cancel every ticket that waits in the queue. Those that are held for a match keep it."""
    if on_terminal() and not yes:
        for one in context.client.status().queues:
            if one.name == name:
                others = ", ".join(context.client.internal.sharing(name).others)
                also = f" Some also search {others}, and leave there too." if others else ""
                confirm(f"Cancel the {counted(one.waiting, 'waiting ticket')} of queue {name}?{also}")
    cancelled = context.client.clear_queue(name, by=by, reason=reason)
    if context.json:
        return json_line({"name": name, "cancelled": cancelled})
    click.echo(f"Cancelled {counted(cancelled, 'ticket')} in queue {name}.")


def _add_switch(verb: str, state: QueueState, meaning: str) -> None:
    @queue.command(verb, help=f"The queue {meaning}.")
    @click.argument("name")
    @audit_options(required=False)
    @pass_context
    def switch(context: Context, name: str, by: str, reason: str) -> None:
        getattr(context.client, verb)(name, by=by, reason=reason)
        if context.json:
            json_line({"name": name, "state": state})
        else:
            click.echo(f"Queue {name} is {state}: it {meaning}.")


_add_switch("pause", "paused", "takes tickets, and makes no matches")
_add_switch("drain", "draining", "refuses new tickets, and matches those that wait")
_add_switch("resume", "open", "takes tickets, and makes matches")
