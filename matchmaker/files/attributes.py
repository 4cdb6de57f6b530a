"""Attributes that were typed as text, in a cell or an option, as the queue's rules read them."""

from collections.abc import Mapping
from typing import Any

from matchmaker.config.queues import QueueConfig
from matchmaker.errors import Invalid, shorten
from matchmaker.files.numbers import read_number
from matchmaker.models.tickets import Ticket
from matchmaker.rules.attributes import LIST, NUMBER, TEXT, AttributeType


def typed_for_its_queues(ticket: Ticket, queues: Mapping[str, QueueConfig]) -> Ticket:
    for name in (ticket.queue, *ticket.also):
        ticket = _typed_for(ticket, queues.get(name))
    return ticket


def _typed_for(ticket: Ticket, queue: QueueConfig | None) -> Ticket:
    """Text stays text wherever a rule takes it, or no rule reads it."""
    if queue is None or not ticket.attributes or not (queue.rules or queue.rating_from):
        return ticket
    needs = [need for rule in queue.rules.values() for need in rule.reads().items()]
    needs += [(queue.rating_from, NUMBER)] if queue.rating_from else []
    attributes = dict(ticket.attributes)
    for name, wanted in needs:
        if isinstance(text := attributes.get(name), str) and TEXT not in wanted:
            attributes[name] = _as(wanted, name, text)
    return ticket.model_copy(update={"attributes": attributes})


def _as(wanted: AttributeType, name: str, text: str) -> Any:
    if NUMBER not in wanted:
        return [text] if LIST in wanted else text
    try:
        number = read_number(text)
    except ValueError as error:
        raise Invalid(f"attributes.{name}: {shorten(text)} {error}") from None
    if not abs(number) < 1e308:
        raise Invalid(f"attributes.{name}: {shorten(text)} is too large")
    return int(number) if number.is_integer() else number
