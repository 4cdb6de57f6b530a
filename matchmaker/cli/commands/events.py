"""`matchmaker events` and `matchmaker consumers`."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

import click
from pydantic_core import to_json

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, plain, table
from matchmaker.cli.signals import stoppable
from matchmaker.cli.wording import compact, line_up, moment
from matchmaker.client import Client
from matchmaker.errors import NotFound
from matchmaker.files.tickets import ticket_line
from matchmaker.models.matches import Match
from matchmaker.models.realm import Event
from matchmaker.models.tickets import TicketRecord
from matchmaker.store.events.stream import LONGEST_BLOCK_SECONDS
from matchmaker.store.realm import unknown


@click.command()
@click.option("--follow", "-f", is_flag=True, help="Then wait for more, until Ctrl-C.")
@click.option("--type", "types", multiple=True, metavar="TYPE", help="Such as match.ready, or all of: match.")
@click.option("--after", default="0", metavar="ID", help="Start after this event, or from `now`.")
@click.option("--tickets", is_flag=True, help="Print the kept tickets instead, as a file to replay.")
@pass_context
def events(context: Context, follow: bool, types: tuple[str, ...], after: str, tickets: bool) -> None:
    """Print all the events that are kept, oldest first.

    \b
      matchmaker events --follow --type match.ready
      matchmaker events --tickets > traffic.jsonl    # for `matchmaker simulate`
    """
    if tickets and (follow or types or after != "0"):
        raise click.UsageError("--tickets goes with none of --follow, --type and --after")
    if tickets:
        return _export_tickets(context.client)
    patterns = [pattern for one in types for pattern in (one, f"{one}.*")] or ["*"]
    show = _as_json if context.json else _as_text
    with stoppable(), suppress(*([KeyboardInterrupt] if follow else [])):
        for page in _pages(context.client, after, follow):
            if lines := [show(e) for e in page if any(fnmatchcase(e.type, one) for one in patterns)]:
                click.echo("\n".join(lines))


def _pages(client: Client, after: str, follow: bool) -> Iterator[list[Event]]:
    _, newest = client.internal.event_range() or ("", "0-0")
    after = newest if after == "now" else after
    while True:
        page = client.read_events(after, block=LONGEST_BLOCK_SECONDS if follow else 0)
        yield page
        after = page[-1].id if page else after
        # In a busy realm there is always another page.
        if not follow and (not page or _position(after) >= _position(newest)):
            return


def _position(event_id: str) -> list[int]:
    return [int(part) for part in event_id.split("-")]


def _as_json(event: Event) -> str:
    return to_json(event).decode()


def _as_text(event: Event) -> str:
    if "teams" in event.data and "player_ids" in event.data and "created_at" in event.data:
        match = Match.model_validate(event.data)
        detail = f"{match.id}  {match.queue}  {line_up(match)}  {compact(match.assignment) or ''}"
    else:
        detail = " ".join(
            f"{name}={value if isinstance(value, str) else to_json(value).decode()}"
            for name, value in event.data.items()
        )
    return plain(f"{moment(event.at)}  {event.type:<17} {detail}".rstrip())


def _export_tickets(client: Client) -> None:
    queues = client.get_config().queues
    by_percentile = {name for name, queue in queues.items() if queue.match_by == "percentile"}
    lines: dict[str, tuple[float, int, str]] = {}
    cursor: str | None = "0"
    while cursor is not None:
        cursor, records = client.scan_tickets(cursor)
        # A replacement carries the first ticket's arrival, so together they are one wait.
        for record in (record for record in records if record.state.reason != "replaced"):
            line = _replayable(record, keep_rating=record.ticket.queue not in by_percentile)
            lines[record.ticket.id] = (record.created_at, record.arrival, line)
    for *_, line in sorted(lines.values()):
        click.echo(line)


def _replayable(record: TicketRecord, keep_rating: bool) -> str:
    """A replay has no board, so a player who used their stored rating gets the one that the ticket had."""
    players = [
        player.model_copy(update={"rating": record.rating})
        if keep_rating and player.rating is None and player.mu is None
        else player
        for player in record.ticket.players
    ]
    patience = record.state.waited if record.state.status == "cancelled" else None
    return ticket_line(record.ticket.model_copy(update={"players": players}), record.created_at, patience)


@click.group()
def consumers() -> None:
    """List and drop the consumer groups that read events."""


@consumers.command("list")
@pass_context
def list_groups(context: Context) -> None:
    """Show each group, and how far behind it is."""
    groups = context.client.status().consumers
    if context.json:
        for group in groups:
            json_line(group)
    elif groups:
        console().print(
            table(["Group", "Unacknowledged", "Unread"], [(g.name, g.pending, g.lag) for g in groups])
        )
    else:
        click.echo("No consumer group reads this realm's events.")


@consumers.command()
@click.argument("group")
@pass_context
def drop(context: Context, group: str) -> None:
    """Remove an abandoned group, so that events no longer wait for it."""
    if not context.client.drop_group(group):
        known = [one.name for one in context.client.status().consumers]
        raise NotFound(
            unknown("consumer group", group, known) if known else "the realm has no consumer group"
        )
    if context.json:
        json_line({"group": group, "dropped": True})
    else:
        click.echo(f"Dropped consumer group {plain(group)}.")
