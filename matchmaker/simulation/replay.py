"""Traffic from a file of tickets."""

import math
from collections.abc import Container, Sequence
from itertools import islice
from pathlib import Path

from matchmaker.errors import Invalid
from matchmaker.files.tickets import TicketFile, TicketRow
from matchmaker.models.tickets import Player, Ticket
from matchmaker.rating.models import model_of
from matchmaker.rating.skill import points
from matchmaker.rules.attributes import attributes_of
from matchmaker.simulation.population import read_ratings
from matchmaker.simulation.traffic import (
    DEFAULT_PATIENCE,
    MAX_DURATION,
    MAX_TICKETS,
    Arrival,
    Demand,
    Traffic,
    arrival_times,
    describe_arrivals,
    describe_patience,
    patiences,
)
from matchmaker.simulation.variants import Variant


def replay(path: str, demand: Demand, variants: Sequence[Variant]) -> Traffic:
    """A file without arrival times gets generated ones, and then generated patience too."""
    queue, queues = variants[0].queue_name, variants[0].queues
    file = TicketFile(path, queue, queues)
    rows = list(islice((row for row in file if searched(row.ticket, queues)), MAX_TICKETS + 1))
    if not rows:
        raise Invalid(f"{file.name}: has no ticket for queue {queue!r}; choose its queue with --queue")
    if len(rows) > MAX_TICKETS:
        raise Invalid(f"{file.name}: has over {MAX_TICKETS:,} tickets for the queue; replay a part of it")
    return of_rows(rows, file.name, f"those of {Path(file.name).name}", demand, variants)


def of_rows(
    rows: Sequence[TicketRow],
    source: str,
    whose: str,
    demand: Demand,
    variants: Sequence[Variant],
    duration: float | None = None,
) -> Traffic:
    """`source` names them in an error, and `whose` in the notes. `duration` is by default to the last."""
    queues = variants[0].queues
    notes = [f"Tickets: {whose} for {'these queues' if len(queues) > 1 else 'this queue'}."]
    cut = [row._replace(ticket=_within(row.ticket, queues)) for row in rows]
    if shared := sum(before.ticket is not after.ticket for before, after in zip(rows, cut)):
        notes.append(
            f"Other queues: {shared:,} tickets searched several, not all of them here; see --queues."
        )
    rows = cut
    if any(row.at is not None for row in rows):
        if (demand.rate, demand.daily, demand.start_hour) != (Demand.rate, Demand.daily, Demand.start_hour):
            raise Invalid(f"{source}: has its own arrival times; leave out --rate, --daily and --start-hour")
        timed = _recorded(source, rows)
        median = demand.patience or math.inf
    else:
        timed = list(zip(arrival_times(demand, MAX_DURATION), rows))
        median = demand.patience or DEFAULT_PATIENCE
        notes.append(describe_arrivals(demand))
    duration = demand.duration or duration or (math.floor(timed[-1][0]) + 1 if timed else MAX_DURATION)
    if duration > MAX_DURATION:
        raise Invalid(f"{source}: spans over a week; check that `at` is in seconds, or give --duration")
    timed = [(at, row) for at, row in timed if at < duration]
    if len(timed) < len(rows):
        notes.append(f"Left out: {len(rows) - len(timed):,} tickets that arrive after the end.")
    recorded = any(row.patience is not None for _, row in timed)
    notes.append(describe_patience(median).replace(":", ": the file's, or else" if recorded else ":"))

    # A queue with `rating_from` ignores a player's rating, so it is for any other queue to say.
    rating_part = min(variants[0].parts, key=lambda part: part.queue.rating_from is not None)
    tickets = _rated([row.ticket for _, row in timed], demand, rating_part, notes)
    arrivals = [
        # The file's missing ids are random, and a run must be repeatable.
        Arrival(at, ticket.model_copy(update={"id": f"line-{row.line}"}), _or(row.patience, patience))
        for (at, row), ticket, patience in zip(timed, tickets, patiences(demand, median))
    ]
    return Traffic(
        arrivals, duration, notes + _gaps(tickets, [part for one in variants for part in one.parts])
    )


def searched(ticket: Ticket, queues: Container[str]) -> list[str]:
    return [name for name in (ticket.queue, *ticket.also) if name in queues]


def _within(ticket: Ticket, queues: Container[str]) -> Ticket:
    own, *also = searched(ticket, queues)
    return ticket if len(also) == len(ticket.also) else ticket.model_copy(update={"queue": own, "also": also})


def _or(given: float | None, otherwise: float) -> float:
    return otherwise if given is None else given


def _recorded(name: str, rows: Sequence[TicketRow]) -> list[tuple[float, TicketRow]]:
    timed = []
    for row in rows:
        if row.at is None:
            raise Invalid(f"{name}, line {row.line}: has no `at`; give every ticket an arrival time, or none")
        timed.append((row.at, row))
    timed.sort(key=lambda pair: pair[0])
    return [(at - timed[0][0], row) for at, row in timed]


def _rated(tickets: list[Ticket], demand: Demand, variant: Variant, notes: list[str]) -> list[Ticket]:
    """The tickets with the ratings that a live realm would have looked up."""
    stored = dict(read_ratings(demand.ratings)) if demand.ratings else {}
    unknown: set[str] = set()

    def rated(ticket: Ticket, player: Player) -> Player:
        if (name := variant.queue.rating_from) is not None:
            value = attributes_of(player.attributes, ticket.attributes, variant.queue.defaults).get(
                name or ""
            )
            return player.model_copy(
                update={"rating": points(value) if isinstance(value, int | float) else 0}
            )
        if player.rating is not None or player.mu is not None:
            return player
        if player.id in stored:
            return player.model_copy(update=stored[player.id])
        if variant.board is None:
            raise Invalid(f"player {player.id!r} has no rating; add it to the file, or give --ratings")
        unknown.add(player.id)
        return player.model_copy(update={"rating": points(model_of(variant.board).initial().rating)})

    tickets = [
        ticket.model_copy(update={"players": [rated(ticket, p) for p in ticket.players]})
        for ticket in tickets
    ]
    if unknown:
        notes.append(f"Ratings: {len(unknown):,} players have none and count as newcomers; see --ratings.")
    return tickets


def _gaps(tickets: Sequence[Ticket], variants: Sequence[Variant]) -> list[str]:
    """Rules that the file gives nothing to work on."""
    players = [player for ticket in tickets for player in ticket.players]
    gaps = {
        "Regions: the file has none, so max_rtt holds nobody back.": any(v.queue.max_rtt for v in variants)
        and not (any(player.rtt for player in players) or any(ticket.region for ticket in tickets)),
        "Roles: the file has none, so everyone takes any.": any(v.rules.seats.has_roles for v in variants)
        and not any(player.roles for player in players),
        "Bots: no ticket allows them.": any(v.queue.bots_after is not None for v in variants)
        and not any(ticket.allow_bots for ticket in tickets),
        "Sigma: the file has none, so everyone has a newcomer's.": any(v.needs_sigma for v in variants)
        and not any(player.sigma for player in players),
    }
    return [note for note, applies in gaps.items() if applies]
