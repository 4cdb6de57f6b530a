"""`matchmaker ticket`, `token`, `tickets`, `cancel` and `explain`."""

from collections.abc import Mapping, Sequence

import click

from matchmaker.cli.arguments import LIMIT, OFFSET, audit_options
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, plain, table
from matchmaker.cli.wording import counted, duration, estimate, moment, show_facts, show_ticket, with_reason
from matchmaker.errors import Conflict, Unavailable, shorten
from matchmaker.models.tickets import Explanation, TicketRecord
from matchmaker.store.tickets.player_tokens import DEFAULT_TTL


@click.command()
@click.argument("ticket_id", metavar="ID")
@click.option("--wait", type=float, metavar="SECONDS", help="First wait this long for it to be matched.")
@pass_context
def ticket(context: Context, ticket_id: str, wait: float | None) -> None:
    """Show where a ticket stands."""
    state = context.client.get_ticket(ticket_id) if wait is None else context.client.wait(ticket_id, wait)
    (json_line if context.json else show_ticket)(state)


@click.command()
@click.argument("ticket_id", metavar="TICKET")
@click.argument("player_id", metavar="PLAYER")
@click.option("--ttl", type=float, default=DEFAULT_TTL, show_default=True, help="Seconds until it expires.")
@pass_context
def token(context: Context, ticket_id: str, player_id: str, ttl: float) -> None:
    """Print a token for a player's own client."""
    issued = context.client.issue_token(ticket_id, player_id, ttl=ttl)
    if context.json:
        return json_line(issued)
    click.echo(issued.token)


@click.command()
@click.option("--queue", "-q", metavar="NAME", help="Only this queue.")
@click.option("--limit", type=LIMIT, default=50, show_default=True, help="The most from each queue.")
@click.option("--offset", type=OFFSET, default=0, metavar="N", help="Skip the first N of each queue.")
@pass_context
def tickets(context: Context, queue: str | None, limit: int, offset: int) -> None:
    """List waiting tickets, longest wait first."""
    # Among all queues, a ticket with `also` is shown and counted once.
    waiting = {
        one.name: one.waiting - (0 if queue else one.visiting) for one in context.client.status().queues
    }
    names = [*waiting] if queue is None else [queue]
    pages = [context.client.list_tickets(name, limit=limit, offset=offset) for name in names]
    records = [r for name, page in zip(names, pages) for r in page if queue or r.ticket.queue == name]
    if context.json:
        for record in records:
            json_line(record)
        return
    rows = [
        (
            record.state.id,
            ", ".join([record.ticket.queue, *record.ticket.also]),
            ", ".join(player.id for player in record.ticket.players),
            record.rating,
            duration(record.state.waited),
            None if record.state.estimated_wait is None else f"about {duration(record.state.estimated_wait)}",
        )
        for record in records
    ]
    if rows:
        console().print(table(["Ticket", "Queue", "Players", "Rating", "Waited", "Estimated wait"], rows))
    total = sum(waiting.get(name, 0) for name in names)
    shown = f"; {len(rows):,} shown (see --limit and --offset)" if len(rows) < total else ""
    click.echo(f"{counted(max(total, len(rows)), 'ticket')} waiting{shown}.")


@click.command()
@click.argument("ticket_id", metavar="ID")
@audit_options(required=False)
@pass_context
def cancel(context: Context, ticket_id: str, by: str, reason: str) -> None:
    """Cancel a ticket.

    Exits with 1 if its match came first. An id that has not arrived is blocked, so that a slow submit
    cannot revive it.
    """
    state = context.client.cancel(ticket_id, by=by, reason=reason)
    (json_line if context.json else show_ticket)(state)
    if state.status == "matched":
        raise Conflict(f"ticket {shorten(ticket_id)} was matched first, so it was not cancelled")
    if state.status == "placing":
        raise Conflict(f"ticket {shorten(ticket_id)} is being placed; it is cancelled only if that fails")
    if state.reason == "before_arrival" and not context.json:
        click.echo("No ticket had this id. It is now blocked, in case its submit is on the way.")


@click.command()
@click.argument("ticket_id", metavar="[TICKET]", required=False)
@click.option(
    "--player", metavar="ID", help="This player's ladder position or latest ticket, and any lock-out."
)
@pass_context
def explain(context: Context, ticket_id: str | None, player: str | None) -> None:
    """Say why a ticket waits, or how its wait ended.

    Shows the limits in force, when they next relax, and what rules out the nearest candidates. For a player,
    it also lists the last tickets that the history has.
    """
    if (ticket_id is None) == (player is None):
        raise click.UsageError("give either TICKET or --player ID")
    said = (
        context.client.explain(ticket_id or "") if player is None else context.client.explain_player(player)
    )
    told = said if isinstance(said, Explanation) else said.ticket
    past = _past_tickets(context, player) if player is not None and context.history else []
    if context.json:
        # A player's is flattened, so that it has the fields of a ticket's.
        fields = (told.model_dump() if told else {}) | said.model_dump(exclude={"ticket"})
        return json_line(fields | ({"past_tickets": past} if past else {}))
    for sentence in said.sentences:
        click.echo(plain(sentence.text + (f"  [{', '.join(sentence.rules)}]" if sentence.rules else "")))
    if told:
        click.echo()
        _show_details(told)
    if past:
        click.echo()
        show_past_tickets(past)


def _past_tickets(context: Context, player_id: str) -> list[TicketRecord]:
    try:
        return context.client.ticket_history(player_id)
    except Unavailable as error:
        click.echo(f"note: their past tickets are left out, since {plain(error)}", err=True)
        return []


def show_past_tickets(past: Sequence[TicketRecord]) -> None:
    rows = [
        (
            one.ticket.id,
            one.state.queue,
            moment(one.created_at),
            duration(one.state.waited),
            with_reason(one.state.status, one.state.reason),
            one.requeues or None,
        )
        for one in past
    ]
    console().print(table(["Ticket", "Queue", "Came", "Waited", "Outcome", "Requeues"], rows))


def _show_details(told: Explanation) -> None:
    waiting = told.status == "waiting"
    show_facts(
        [
            ("Ticket", told.ticket_id),
            ("Queue", told.queue),
            ("Status", with_reason(told.status, told.reason)),
            ("Waited", duration(told.waited)),
            ("Expected", estimate(told.estimated_wait) if waiting else None),
            ("Match", told.match_id),
            ("Requeues", told.requeues or None),
            *_in_queue(told),
            *[fact for there in told.also for fact in [("Also in", there.queue), *_in_queue(there)]],
        ]
    )


def _in_queue(told: Explanation) -> list[tuple[str, str | None]]:
    relaxing = f"in {duration(told.relaxes_in)}: {_limits(told.next_limits)}"
    return [
        ("Limits", _limits(told.limits)),
        ("Relaxes", None if told.relaxes_in is None else relaxing),
        ("Candidates", f"{told.candidates}, the nearest by rating" if told.status == "waiting" else None),
        *[("Ruled out", f"{one.rule}: {one.message}") for one in told.ruled_out],
        *[("Needs", need.removeprefix("needs ")) for need in told.needs],
    ]


def _limits(limits: Mapping[str, float | None]) -> str:
    return ", ".join(f"{name} {'lifted' if v is None else f'{v:.12g}'}" for name, v in limits.items())
