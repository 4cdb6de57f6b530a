"""Writes a ticket as the line that `join.lua` reads."""

from typing import Any

from pydantic import BaseModel

from matchmaker.errors import Invalid, shorten
from matchmaker.models.fields import MAX_TICKET_BYTES
from matchmaker.models.tickets import Ticket
from matchmaker.store.configuration.arrival import lua_can_judge
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import FILING, ITEM, canonical_json
from matchmaker.store.planning.candidates import SEAT_EXTRAS
from matchmaker.store.tickets.filing import Filing

# In place of the id that a ticket replaces, on its line for a queue in its `also`.
FURTHER_QUEUE = ITEM

# In place of the facts of a ticket that `join.lua` must neither match nor pass over.
_FOR_PLANNER = "?"
_BARE_TICKET = frozenset({"id", "queue", "players"})
_BARE_PLAYER = frozenset({"id", "rating"})
_TABS_IN_A_ROW = 11


def bare_row(queue: Queue, ticket: Ticket, replaces: str) -> str | None:
    """The line of a solo ticket that gives only an id and a rating, and so needs no checks or filing."""
    players = ticket.players
    if (
        queue.takes_bare_tickets
        and len(players) == 1
        and (rating := players[0].rating) is not None
        and ticket.__pydantic_fields_set__ <= _BARE_TICKET
        and players[0].__pydantic_fields_set__ <= _BARE_PLAYER
    ):
        row = f"{ticket.id}\t{replaces}\t{rating:d}\t{queue.name}\t1\t\t\t\t{players[0].id}\t\t\t"
        return _line(ticket, row)
    return None


def full_row(queue: Queue, ticket: Ticket, filing: Filing, replaces: str) -> str:
    """The line of any ticket."""
    players = ticket.players
    content = _given(ticket, "id", "queue")
    content["players"] = [_given(player, "id") for player in players]
    if ticket.also:
        # The record's own `pool` will be that of whichever queue matches it.
        content["queue"] = ticket.queue
    body = _body(queue, content)

    # Lua never parses the body, so what it needs to match a ticket on arrival is repeated beside it.
    on_arrival = queue.shape is not None and len(players) == 1
    facts = _facts(ticket, filing.split_values) if on_arrival else ""
    if on_arrival and not lua_can_judge(content, content["players"][0]):
        facts = _FOR_PLANNER
    extras = {name: value for name, value in content["players"][0].items() if name in SEAT_EXTRAS}
    seat = "," + canonical_json(extras)[1:-1] if on_arrival and extras else ""

    connection = ticket.connection_id or ""
    skills = "" if filing.skills == [filing.rating] else ";".join(filing.skills)
    names = ITEM.join([player.id for player in players])
    place = (filing.rating, filing.pool, str(len(players)), filing.kind)
    row = "\t".join((ticket.id, replaces, *place, connection, skills, names, facts, seat, body))
    return _line(ticket, row)


def _given(model: BaseModel, *left_out: str) -> dict[str, Any]:
    """The fields that differ from their defaults, all of which are empty, None or False."""
    return {
        name: value
        for name, value in model.__dict__.items()
        if (value or type(value) in (int, float)) and name not in left_out
    }


def _body(queue: Queue, content: dict[str, Any]) -> str:
    # A bare ticket that spells out its defaults must give the same line as one that does not.
    only_a_rating = len(content) == 1 and [list(player) for player in content["players"]] == [["rating"]]
    if only_a_rating and queue.takes_bare_tickets:
        return ""
    body = canonical_json(content)
    # It is stored once for each of its queues.
    queues = 1 + len(content.get("also", ()))
    most = MAX_TICKET_BYTES // queues
    if len(body) * 4 > most and (size := len(body.encode())) > most:
        where = f" for a ticket in {queues} queues" if queues > 1 else ""
        raise Invalid(f"the ticket is {size:,} bytes, over the limit of {most:,}{where}; trim its attributes")
    return body


def _facts(ticket: Ticket, split_values: str) -> str:
    """What `include/pairing.lua` needs to know of a solo ticket."""
    player = ticket.players[0]
    facts = (
        "" if ticket.max_gap is None else str(ticket.max_gap),
        "guest" if player.guest else "",
        ticket.region or "",
        ITEM.join([f"{region}{ITEM}{ping!r}" for region, ping in player.rtt.items()]),
        split_values,
        ITEM + ITEM.join(player.blocked) + ITEM if player.blocked else "",
    )
    return "\x1e".join(facts) if any(facts) else ""


def _line(ticket: Ticket, row: str) -> str:
    # `model_copy` and `model_construct` skip validation, and a stray separator would corrupt the record.
    if row.count("\t") != _TABS_IN_A_ROW or "\n" in row or FILING in row:
        raise Invalid(f"ticket {shorten(ticket.id)}: ids and names must not contain control characters")
    return row + "\n"
