"""`matchmaker status` and `matchmaker check`."""

import click

from matchmaker.cli.commands.queues import show_queues
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import json_line, plain
from matchmaker.cli.wording import counted, duration, held_back, live_matches, realm_fault, show_facts
from matchmaker.models.realm import HistoryStatus
from matchmaker.store.redis.urls import redact


@click.command()
@pass_context
def status(context: Context) -> None:
    """Show queues, workers, consumer groups and totals."""
    now = context.client.status()
    if context.json:
        return json_line(now)
    if fault := realm_fault(now):
        click.secho(f"{fault}\n", fg="red")
    show_queues(now.queues)
    click.echo()
    workers = [("Worker", f"{one.name}, up {duration(now.at - one.started_at)}") for one in now.workers]
    groups = [
        ("Consumers", f"{one.name}: {one.pending:,} unacknowledged, {plain(one.lag)} unread")
        for one in now.consumers
    ]
    advice = (
        ""
        if now.redis in ("full", "read_only", "refusing_writes")
        else "; start one with `matchmaker worker`"
    )
    dropped = f", {now.events_dropped:,} dropped at max_events" if now.events_dropped else ""
    refused = ", ".join(f"{code} {count:,}" for code, count in sorted(now.refusals.items()))
    show_facts(
        [
            ("Realm", f"{now.realm} on {redact(context.url)}"),
            *(workers or [("Worker", f"none is running{advice}")]),
            ("Last tick", "never" if now.last_tick_age is None else f"{duration(now.last_tick_age)} ago"),
            ("Matches", live_matches(now)),
            *[("Held back", plain(held_back(one, now.at))) for one in now.waiting_for_game_servers],
            ("Events", f"{now.events:,} kept{dropped}"),
            ("History", now.history and _backlog(now.history)),
            *groups,
            ("Refusals", refused and f"{refused} (in total)"),
        ]
    )


def _backlog(history: HistoryStatus) -> str:
    dropped = f", {history.dropped:,} dropped at max_unarchived" if history.dropped else ""
    matches = (
        f"{history.unarchived:,} matches to archive, {history.overdue:,} of them past retention{dropped}"
    )
    starting = "; its starting record is unfinished" if history.starting else ""
    return f"{matches}; {counted(history.changes, 'change')} for the ledger{starting}"


@click.command()
@pass_context
def check(context: Context) -> None:
    """Audit the realm's records and the server's settings.

    Safe under traffic. A violation is a broken guarantee, and exits with 1; a warning is a risk.
    """
    audit = context.client.check()
    if context.json:
        json_line(audit)
    else:
        for kind, problems in (("violation", audit.violations), ("warning", audit.warnings)):
            for problem in problems:
                click.echo(f"{kind}: {plain(problem)}")
        found = counted(len(audit.violations), "violation") if audit.violations else "no violations"
        matches = counted(audit.matches, "match", "matches")
        click.echo(f"Checked {counted(audit.tickets, 'ticket')} and {matches}: {found}.")
    if audit.violations:
        raise click.exceptions.Exit(1)
