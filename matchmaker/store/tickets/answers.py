"""Turns a line of `join.lua`'s reply into a ticket's state or an error."""

from typing import Any, TypeAlias

from matchmaker.errors import (
    AlreadyQueued,
    Conflict,
    Invalid,
    LockedOut,
    MatchmakerError,
    NotFound,
    QueueClosed,
    RateLimited,
    Unavailable,
    shorten,
)
from matchmaker.models.fields import MAX_POOLS
from matchmaker.models.tickets import Ticket, TicketState
from matchmaker.store.format.records import parse_state

Outcome: TypeAlias = TicketState | MatchmakerError

_STATE_FIELDS = set(TicketState.model_fields)
_POOL_RETRY_SECONDS = 5.0


def outcome_of(ticket: Ticket, line: str, replaces: str) -> Outcome:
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
        state.queue = state.queue or ticket.queue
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


def locked_out(player_id: str, wait_ms: int) -> LockedOut:
    wait, why = wait_ms / 1000, "is locked out for declining or leaving matches"
    return LockedOut(f"player {player_id!r} {why}; try again in {wait:.10g} s", wait, player_id)


def already_queued(detail: str) -> AlreadyQueued:
    """From a script's `player holder`."""
    player_id, holder = detail.split("\t")
    undo = "leave that ladder" if holder.startswith("ladder:") else "cancel that"
    return AlreadyQueued(f"player {player_id!r} is already queued as {holder!r}; {undo} first", holder)


def still_playing(detail: str) -> Conflict:
    """From a script's `player match`."""
    player_id, match_id = detail.split("\t")
    return Conflict(f"player {player_id!r} is in live match {match_id!r}; finish or leave it first")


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
        case "locked_out":
            player_id, wait_ms = detail.split("\t")
            return locked_out(player_id, int(wait_ms))
        case "playing":
            return still_playing(detail)
        case "queue_closed":
            return QueueClosed(f"queue {detail!r} is draining and takes no new tickets until it is resumed")
        case "too_many_pools":
            return RateLimited(
                f"queue {detail!r} has its limit of {MAX_POOLS:,} pools, so it takes no new split_by"
                " value until one empties; check the values that are sent",
                _POOL_RETRY_SECONDS,
            )
        case "party_spread":
            spread, most, queue = detail.split("\t")
            return _InvalidInScript(
                f"the party's ratings span {spread} points, but queue {queue!r} has a "
                f"max_party_spread of {most}; split the party, or choose another queue"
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
