"""Submits tickets, singly or in batches. The package's docstring lists the steps."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, TypeAlias

from pydantic import ValidationError

from matchmaker.errors import Invalid, MatchmakerError, Unavailable, shorten
from matchmaker.models.fields import ID, checked
from matchmaker.models.tickets import Ticket, TicketState
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.history.access import refuse_if_lost
from matchmaker.store.realm import Realm, Settings, Stale, configured
from matchmaker.store.redis.requests import Op
from matchmaker.store.sharing.batches import shared
from matchmaker.store.tickets.answers import Outcome, outcome_of
from matchmaker.store.tickets.filing import file_ticket
from matchmaker.store.tickets.joining import Checked, with_joins_checked
from matchmaker.store.tickets.repeats import earlier_answers
from matchmaker.store.tickets.rows import FURTHER_QUEUE, bare_row, full_row
from matchmaker.store.tickets.validation import check_hope, check_ticket

# Bounds on one script, which holds up every other client while it runs.
TICKETS_PER_SCRIPT = 100
_PLAYERS_PER_SCRIPT = 400
_BYTES_PER_SCRIPT = 200_000

TicketLike: TypeAlias = Ticket | Mapping[str, Any]


def submit(realm: Realm, ticket: TicketLike) -> Op[TicketState]:
    """Enter a queue, and match at once where possible. Repeating a ticket returns its current state."""
    return (yield from shared(realm, _submit_together, ticket))


def _submit_together(realm: Realm, tickets: list[TicketLike]) -> Op[list[Outcome]]:
    settings, ticket = realm.settings, tickets[0]
    # A fast path without a batch's bookkeeping. If it fails, `_join` tries again and gives the reason.
    alone = len(tickets) == 1
    if (
        alone
        and type(ticket) is Ticket
        and not (ticket.also or ticket.join)
        and (queue := settings.queues.get(ticket.queue))
    ):
        try:
            pool, row = _pack_for(queue, ticket, "")
            _, line = yield from realm.run(
                "join",
                b"{%b}" % queue.for_lua,
                row,
                realm.match_ids(),
                keys=("pool:" + pool, *queue.keys),
                version=settings.version,
            )
        except (Invalid, Stale):
            pass
        else:
            return [outcome_of(ticket, line, "")]
    return (yield from submit_many(realm, tickets))


def submit_many(realm: Realm, tickets: Iterable[TicketLike]) -> Op[list[Outcome]]:
    """Submit in order, with the result of submitting one by one: a state or an error object for each.

    If Redis fails before any ticket is answered, this raises; after that the rest get the error object.
    """
    outcomes: list[Outcome] = []
    remaining = map(_ticket, tickets)
    while batch := list(islice(remaining, TICKETS_PER_SCRIPT)):
        while batch:
            try:
                answered = yield from _join(realm, (yield from with_joins_checked(realm, batch)), "")
            except Unavailable as error:
                if not outcomes:
                    raise
                return outcomes + [error for _ in (*batch, *remaining)]
            outcomes += answered
            del batch[: len(answered)]
    return outcomes


def replace(realm: Realm, ticket_id: str, ticket: TicketLike) -> Op[TicketState]:
    """Swap a waiting ticket for a new one that shares its queue and a player, and keep its wait."""
    checked(ID, ticket_id, "ticket_id")
    return (yield from submit_through(realm, realm, ticket, ticket_id))


def submit_through(realm: Realm, writer: Realm, ticket: TicketLike, replaces: str = "") -> Op[TicketState]:
    """One ticket, whose script is run by `writer`."""
    tickets = yield from with_joins_checked(realm, [_ticket(ticket)])
    return _or_raise((yield from _join(writer, tickets, replaces))[0])


def pack(settings: Settings, ticket: Ticket, replaces: str = "") -> tuple[dict[str, Queue], str]:
    """Its pools, and its lines for `join.lua`. Raises `Invalid`."""
    queue = settings.queue(ticket.queue)
    pool, lines = _pack_for(queue, ticket, replaces)
    pools = {pool: queue}
    for name in ticket.also:
        try:
            if any(name == known.name for known in pools.values()):
                raise Invalid("the ticket searches that queue already; name each queue once")
            queue = settings.queue(name)
            pool, line = _pack_for(queue, ticket, FURTHER_QUEUE)
        except Invalid as error:
            raise Invalid(f"also {shorten(name)}: {error}") from None
        pools[pool] = queue
        lines += line
    if ticket.also:
        check_hope([*pools.values()], ticket)
    return pools, lines


def _pack_for(queue: Queue, ticket: Ticket, replaces: str) -> tuple[str, str]:
    if row := bare_row(queue, ticket, replaces):
        return queue.name, row
    check_ticket(queue, ticket)
    filing = file_ticket(queue, ticket)
    return filing.pool, full_row(queue, ticket, filing, replaces)


def _or_raise(outcome: Outcome) -> TicketState:
    if isinstance(outcome, MatchmakerError):
        raise outcome
    return outcome


def _ticket(given: TicketLike) -> Ticket | Invalid:
    if type(given) is Ticket:
        return given
    try:
        return Ticket.model_validate(given)
    except ValidationError as error:
        return Invalid.from_validation(error, "ticket")


@configured
def _join(realm: Realm, tickets: Sequence[Checked], replaces: str) -> Op[list[Outcome]]:
    """The outcomes of the first tickets, as many as one script takes: at least one."""
    yield from refuse_if_lost(realm)
    settings = realm.settings
    taken: list[Checked] = []
    rows: list[str] = []
    pools: dict[str, Queue] = {}
    size = players = malformed = 0
    for ticket in tickets:
        if isinstance(ticket, MatchmakerError):
            malformed += 1
        else:
            try:
                its_pools, row = pack(settings, ticket, replaces)
            except Invalid as error:
                ticket = error
            else:
                rows.append(row)
                pools |= its_pools
                size += len(row)
                players += len(ticket.players) * len(its_pools)
        taken.append(ticket)
        if size > _BYTES_PER_SCRIPT or players > _PLAYERS_PER_SCRIPT:
            break

    answer = ""
    # The script runs even if every ticket was refused here, to confirm that our configuration is current.
    if malformed < len(taken):
        rules, keys = _rules_and_keys(pools)
        match_ids = realm.match_ids(len(rows))
        _, answer = yield from realm.run(
            "join", rules, "".join(rows), match_ids, keys=keys, version=settings.version
        )
    lines = iter(answer.split("\n"))
    outcomes: list[Outcome] = []
    for ticket in taken:
        if isinstance(ticket, MatchmakerError):
            outcomes.append(ticket)
        elif line := next(lines, None):
            outcomes.append(outcome_of(ticket, line, replaces))
        else:
            break
    if len(rows) + malformed < len(taken):
        refused = {
            place: given
            for place, (given, packed, _) in enumerate(zip(tickets, taken, outcomes))
            if isinstance(given, Ticket) and isinstance(packed, Invalid)
        }
        for place, state in (yield from earlier_answers(realm, refused)).items():
            outcomes[place] = state
    return outcomes


def _rules_and_keys(pools: Mapping[str, Queue]) -> tuple[bytes, tuple[str, ...]]:
    queues = {queue.name: queue for queue in pools.values()}.values()
    keys = (*["pool:" + pool for pool in pools], *[key for queue in queues for key in queue.keys])
    return b"{%b}" % b",".join([queue.for_lua for queue in queues]), keys
