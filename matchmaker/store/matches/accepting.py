"""Answering a ready-check."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, TypeAdapter

from matchmaker.errors import Conflict, MatchmakerError, NotFound, shorten
from matchmaker.lifecycle import starting
from matchmaker.models.fields import ID, Id, checked, few_keys
from matchmaker.models.matches import Match
from matchmaker.store.format.records import StoredTicket
from matchmaker.store.format.versions import FORMAT
from matchmaker.store.matches.amending import Step, perform, try_all
from matchmaker.store.matches.operations import match_after
from matchmaker.store.matches.snapshots import Snapshot, parse_match
from matchmaker.store.realm import ANY_VERSION, Realm, configured
from matchmaker.store.redis.requests import Confirm, Op, pairs
from matchmaker.store.sharing.batches import each, shared


class Yes(NamedTuple):
    ticket_id: Id
    player_id: Id


_YES: TypeAdapter[Yes] = TypeAdapter(Annotated[Yes, BeforeValidator(few_keys)])


def accept(realm: Realm, ticket_id: str, player_id: str) -> Op[Match]:
    """Answer a ready-check with yes. The match goes on when every player has."""
    checked(ID, player_id, "player_id")
    return (yield from shared(realm, _accept, Yes(checked(ID, ticket_id, "ticket_id"), player_id)))


def accept_many(
    realm: Realm, accepts: Iterable[tuple[str, str] | Mapping[str, Any]]
) -> Op[list[Match | MatchmakerError]]:
    """`accept` for each `(ticket_id, player_id)`, or mapping of those names: a match or an error object."""
    return (yield from each(realm, _accept, "accepts", accepts, partial(checked, _YES, name="accept")))


def decline(realm: Realm, ticket_id: str, player_id: str) -> Op[Match]:
    """Answer a ready-check with no. Their ticket is cancelled; the others wait again at their age."""
    checked(ID, player_id, "player_id")
    _, (record,) = yield from realm.read(("HGET", "tickets", checked(ID, ticket_id, "ticket_id")))
    if not record:
        raise _no_proposal(ticket_id, "")
    stored = StoredTicket.parse(record)
    if not stored.match:
        raise _no_proposal(ticket_id, stored.status)
    step = match_after(stored.match, "itself", starting.decline, ticket_id, player_id)
    return (yield from perform(realm, step, [stored.match]))


def _no_proposal(ticket_id: str, status: str) -> MatchmakerError:
    if not status:
        return NotFound(f"there is no ticket {shorten(ticket_id)}")
    return Conflict(f"ticket {shorten(ticket_id)} is {status}, and has no proposal to answer")


@configured
def _accept(realm: Realm, answers: list[Yes]) -> Op[list[Match | MatchmakerError]]:
    rows = "".join([f"{ticket_id}\t{player_id}\n" for ticket_id, player_id in answers])
    seen = Snapshot()
    seen.now_ms, (lines, records) = yield from realm.run("accept", rows, str(FORMAT), version=ANY_VERSION)
    seen.matches = pairs(records)
    outcomes: dict[int, Match | MatchmakerError] = {}
    steps: dict[int, Step[Match]] = {}
    match_ids = []
    for place, (yes, line) in enumerate(zip(answers, lines.split("\n"))):
        status, match_id, count = line.split("\t") if line else ("", "", "")
        if not match_id:
            outcomes[place] = _no_proposal(yes.ticket_id, status)
        elif count and (match := _still_open(seen.matches[match_id], int(count))):
            outcomes[place] = match
        else:
            steps[place] = match_after(match_id, "itself", starting.confirm_accepted, *yes)
            match_ids.append(match_id)
    outcomes.update(zip(steps, (yield from try_all(realm, list(steps.values()), match_ids, seen))))
    yield Confirm()
    return [outcomes[place] for place in range(len(answers))]


def _still_open(stored: str, count: int) -> Match | None:
    """The match as it was when `count` had accepted, if there is nothing more to decide then."""
    match = parse_match(stored).match
    # A backfill falls with its parent, which may be past a deadline.
    if count == len(match.player_ids) or match.backfill_of:
        return None
    if later := len(match.accepted) - count:
        del match.accepted[-later:], match.timeline[-later:]
    return match
