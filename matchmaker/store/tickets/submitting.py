"""Submitting tickets."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, TypeAlias

from pydantic import ValidationError

from matchmaker.errors import (
    AlreadyQueued,
    Conflict,
    Invalid,
    MatchmakerError,
    NotFound,
    QueueClosed,
    RateLimited,
    Unavailable,
    shorten,
)
from matchmaker.models.fields import ID, MAX_POOLS, checked
from matchmaker.models.tickets import Ticket, TicketState
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import parse_state
from matchmaker.store.realm import Realm, Stale, configured
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.repeats import earlier_answers
from matchmaker.store.tickets.rows import pack

# Bounds on one script, which holds up every other client while it runs.
TICKETS_PER_SCRIPT = 100
_PLAYERS_PER_SCRIPT = 400
_BYTES_PER_SCRIPT = 200_000

TicketLike: TypeAlias = Ticket | Mapping[str, Any]
Outcome: TypeAlias = TicketState | MatchmakerError

_STATE_FIELDS = set(TicketState.model_fields)


def submit(realm: Realm, ticket: TicketLike) -> Op[TicketState]:
    """Enter a queue, and match at once where possible. Repeating a ticket returns its current state."""
    settings = realm.settings
    # One well-formed ticket needs none of a batch's bookkeeping. Whatever goes wrong is `_join`'s to answer.
    if type(ticket) is Ticket and (queue := settings.queues.get(ticket.queue)):
        try:
            pool, row, plain = pack(queue, ticket)
            _, line = yield from realm.run(
                "join",
                b"{%b}" % queue.for_lua,
                row,
                realm.match_ids(),
                queue.for_shortcut if plain else b"",
                keys=("pool:" + pool, *queue.keys),
                version=settings.version,
            )
        except (Invalid, Stale):
            pass
        else:
            return _or_raise(_outcome(ticket, line, ""))
    return _or_raise((yield from _join(realm, [_ticket(ticket)], ""))[0])


def submit_many(realm: Realm, tickets: Iterable[TicketLike]) -> Op[list[Outcome]]:
    """Submit in order, with the result of submitting one by one: a state or an error object for each.

    If Redis fails before any ticket is answered, this raises; after that the rest get the error object.
    """
    outcomes: list[Outcome] = []
    remaining = map(_ticket, tickets)
    while batch := list(islice(remaining, TICKETS_PER_SCRIPT)):
        while batch:
            try:
                answered = yield from _join(realm, batch, "")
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
    return _or_raise((yield from _join(realm, [_ticket(ticket)], ticket_id))[0])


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
def _join(realm: Realm, tickets: Sequence[Ticket | Invalid], replaces: str) -> Op[list[Outcome]]:
    """The outcomes of the first tickets, as many as one script takes: at least one."""
    settings = realm.settings
    taken: list[Ticket | Invalid] = []
    rows: list[str] = []
    pools: dict[str, Queue] = {}
    size = players = 0
    all_plain, malformed = not replaces, 0
    for ticket in tickets:
        if isinstance(ticket, Invalid):
            malformed += 1
        else:
            try:
                queue = settings.queue(ticket.queue)
                pool, row, plain = pack(queue, ticket, replaces)
            except Invalid as error:
                ticket = error
            else:
                rows.append(row)
                pools[pool] = queue
                all_plain = all_plain and plain
                size += len(row)
                players += len(ticket.players)
        taken.append(ticket)
        if size > _BYTES_PER_SCRIPT or players > _PLAYERS_PER_SCRIPT:
            break

    answer = ""
    # Sent even with no rows: a refusal from stale settings would be wrong, and the script would say so.
    if malformed < len(taken):
        rules, keys = _rules_and_keys(pools)
        shortcut = queue.for_shortcut if all_plain and len(pools) == 1 else b""
        match_ids = realm.match_ids(len(rows))
        _, answer = yield from realm.run(
            "join", rules, "".join(rows), match_ids, shortcut, keys=keys, version=settings.version
        )
    lines = iter(answer.split("\n"))
    outcomes: list[Outcome] = []
    for ticket in taken:
        if isinstance(ticket, Invalid):
            outcomes.append(ticket)
        elif line := next(lines, None):
            outcomes.append(_outcome(ticket, line, replaces))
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


def _outcome(ticket: Ticket, line: str, replaces: str) -> Outcome:
    if line.startswith("joined"):
        _, status, match_id, estimate = line.split("\t")
        return _new_state(
            {
                "id": ticket.id,
                "queue": ticket.queue,
                "status": status,
                "reason": None,
                "match_id": match_id or None,
                "assignment": None,
                "waited": 0.0,
                "estimated_wait": int(estimate) / 1000 if estimate else None,
            }
        )
    word, _, detail = line.partition("\t")
    if word == "known":
        state = parse_state(ticket.id, detail)
        state.queue = ticket.queue
        return state
    return _refusal(ticket, word, detail, replaces)


def _new_state(fields: dict[str, Any]) -> TicketState:
    """What `model_construct` does, without its slow search for defaults and aliases."""
    state = object.__new__(TicketState)
    object.__setattr__(state, "__dict__", fields)
    object.__setattr__(state, "__pydantic_fields_set__", _STATE_FIELDS)
    object.__setattr__(state, "__pydantic_extra__", None)
    object.__setattr__(state, "__pydantic_private__", None)
    return state


def already_queued(detail: str) -> AlreadyQueued:
    """From a script's `player holder`."""
    player_id, holder = detail.split("\t")
    undo = "leave that ladder" if holder.startswith("ladder:") else "cancel that"
    return AlreadyQueued(f"player {player_id!r} is already queued as {holder!r}; {undo} first", holder)


class _InvalidInScript(Invalid):
    """Found by join.lua, and not before it."""


def counted_by_script(error: MatchmakerError) -> bool:
    """Whether this refusal of a submit or a replace is already in the realm's totals."""
    return isinstance(error, _InvalidInScript) or not isinstance(error, Invalid | Unavailable)


def _refusal(ticket: Ticket, word: str, detail: str, replaces: str) -> MatchmakerError:
    match word:
        case "already_queued":
            return already_queued(detail)
        case "rate_limited":
            player_id, wait_ms = detail.split("\t")
            wait = int(wait_ms) / 1000
            return RateLimited(f"player {player_id!r} joins too often; try again in {wait:g} s", wait)
        case "queue_closed":
            return QueueClosed(
                f"queue {ticket.queue!r} is draining and takes no new tickets until it is resumed"
            )
        case "too_many_pools":
            return _InvalidInScript(
                f"the realm has its limit of {MAX_POOLS:,} pools; use fewer split_by values"
            )
        case "not_found":
            return NotFound(f"there is no ticket {shorten(replaces)} to replace; submit a new one")
        case "not_waiting":
            return Conflict(f"ticket {shorten(replaces)} is {detail}; only a waiting ticket can be replaced")
        case "unrelated":
            return _InvalidInScript(
                f"a ticket that replaces {shorten(replaces)} must share its queue and a player"
            )
    return Conflict(f"ticket {shorten(ticket.id)} exists with other content; give the new ticket a new id")
