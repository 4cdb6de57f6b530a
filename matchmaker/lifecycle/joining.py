"""Who may ask for a seat in one particular match, with a ticket's `join`."""

from matchmaker.errors import Conflict, Invalid, shorten
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.tickets import Ticket


def expect(work: UnitOfWork, record: MatchRecord, ticket: Ticket) -> None:
    """From now on, each change to the match wakes the tickets that wait for it."""
    match, queue = record.match, work.queue(record)
    if match.queue != ticket.queue:
        raise Invalid(f"join: match {match.id} is in queue {match.queue!r}; submit the ticket there")
    record.require("be joined", "proposed", "placing", "ready")
    given = queue.defaults | ticket.attributes
    for name in queue.split_by:
        if name in given and match.attributes.get(name, given[name]) != given[name]:
            raise Conflict(f"attributes.{name}: match {match.id} has another; its players must all agree")
    unwelcome = barred(record)
    for player in ticket.players:
        if player.id in unwelcome:
            why = (
                "has left it, and it is rated" if _has_left(record, player.id) else "already has a seat there"
            )
            raise Conflict(f"player {shorten(player.id)} cannot join match {match.id}: the player {why}")
        if player.guest and match.rated:
            raise Conflict(f"player {shorten(player.id)} is a guest, and match {match.id} is rated")
    if not record.books.awaited:
        record.books.awaited = True
        work.touch(record)


def barred(record: MatchRecord) -> frozenset[str]:
    """A leaver may return only to an unrated match, where that cannot undo a loss."""
    reserved = [seat for teams in record.books.reserved.values() for team in teams for seat in team.players]
    seats = [*record.match.seats, *reserved]
    return frozenset(seat.id for seat in seats if record.match.rated or seat.state != "left")


def _has_left(record: MatchRecord, player_id: str) -> bool:
    return any(seat.id == player_id and seat.state == "left" for seat in record.match.seats)
