"""Submits many tickets, and accounts for every one of them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

import click

from matchmaker.cli.context import Context
from matchmaker.cli.output import Interrupted, json_line, progress, show_error
from matchmaker.cli.signals import stoppable
from matchmaker.cli.wording import counted
from matchmaker.config import Config
from matchmaker.errors import Invalid, MatchmakerError, Unavailable
from matchmaker.files.tickets import TicketFile
from matchmaker.models.tickets import Ticket
from matchmaker.store.realm import Settings
from matchmaker.store.tickets.submitting import TICKETS_PER_SCRIPT, pack

Numbered = tuple[int, Ticket]


def count_valid(file: TicketFile, config: Config) -> int:
    """Raises for the first ticket that its queue could never take."""
    settings, count = Settings(config=config), 0
    with nothing_done("enqueued"):
        for row in file:
            try:
                pack(settings, row.ticket)
            except Invalid as error:
                raise Invalid(f"{file.name}, line {row.line}: {error}") from None
            count += 1
    return count


@contextmanager
def nothing_done(verb: str) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise Invalid(f"{error} (nothing was {verb})") from None
    except KeyboardInterrupt:
        raise Interrupted(f"nothing was {verb}") from None


@dataclass
class _Tally:
    enqueued: int = 0
    refused: int = 0
    matches: set[str] = field(default_factory=set)
    # Sent, with no answer: Redis may have taken them.
    unsure: list[int] = field(default_factory=list)


def submit_all(context: Context, tickets: Iterable[Numbered], total: int, source: str = "") -> None:
    """Goes on past a refusal, and exits with 1. Numbers are lines of `source`, if there is one."""
    tally, unit = _Tally(), "line" if source else "ticket"
    failure: MatchmakerError | None = None
    try:
        with stoppable(), progress("Enqueuing", total) as advance:
            remaining = iter(tickets)
            while batch := list(islice(remaining, TICKETS_PER_SCRIPT)):
                _submit(context, batch, tally, f"{source}, line" if source else unit)
                advance(len(batch))
    except MatchmakerError as error:
        failure = error
    except KeyboardInterrupt:
        failure = Interrupted("stopped before the end")
    _summarise(context, tally, total, unit)
    if failure:
        raise failure
    if tally.refused:
        raise click.exceptions.Exit(1)


def _submit(context: Context, batch: list[Numbered], tally: _Tally, where: str) -> None:
    tally.unsure = [number for number, _ in batch]
    for (number, _), outcome in zip(batch, context.client.submit_many([ticket for _, ticket in batch])):
        if isinstance(outcome, Unavailable):
            raise outcome
        del tally.unsure[0]
        if isinstance(outcome, MatchmakerError):
            tally.refused += 1
            fields = outcome.as_dict() | {"message": f"{where} {number}: {outcome}", "line": number}
            show_error(fields, as_json=context.json)
        else:
            tally.enqueued += 1
            if outcome.match_id:
                tally.matches.add(outcome.match_id)


def _summarise(context: Context, tally: _Tally, total: int, unit: str) -> None:
    unsent = total - tally.enqueued - tally.refused - len(tally.unsure)
    if context.json:
        counts = {"enqueued": tally.enqueued, "refused": tally.refused, "not_sent": unsent}
        return json_line({**counts, "unsure_lines": tally.unsure, "matches": len(tally.matches)})
    made = counted(len(tally.matches), "match", "matches")
    click.echo(f"Enqueued {tally.enqueued:,} of {counted(total, 'ticket')}; {made} made on arrival.")
    if tally.refused:
        click.echo(f"Refused and not enqueued: {tally.refused:,}, each named in an error above.")
    if tally.unsure:
        click.echo(
            f"Sent with no answer, so perhaps enqueued: {unit}s {tally.unsure[0]} to {tally.unsure[-1]}."
        )
    if unsent:
        click.echo(f"Not sent: the last {counted(unsent, 'ticket')}.")
