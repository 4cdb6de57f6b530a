"""Keeps the record of a match bounded, however many players pass through its seats."""

from matchmaker.lifecycle.closing import close
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.matches import Match
from matchmaker.rating.lineups import as_played

# So many seats of players who came by backfill and left again stay in the match.
LEAVERS_KEPT = 32


def forget_early_leavers(work: UnitOfWork, parent: MatchRecord) -> None:
    """End the oldest backfills whose players have all left. Each keeps its own record of them."""
    match = parent.match
    if parent.books.rejoined:
        _forget_earlier_visits(work, parent)
    gone = {seat.id for seat in match.seats if seat.backfilled and seat.state == "left"}
    if len(gone) <= LEAVERS_KEPT:
        return
    gone -= _needed(match)
    for backfill in work.load_matches(parent.books.backfills):
        if backfill and len(gone) > LEAVERS_KEPT and gone.issuperset(backfill.match.player_ids):
            gone.difference_update(backfill.match.player_ids)
            _forget(parent, backfill.match, set(backfill.match.player_ids))
            if not backfill.match.final:
                close(work, backfill, "finished", "players_left")


def _forget_earlier_visits(work: UnitOfWork, parent: MatchRecord) -> None:
    """End the backfills whose players have all returned since, on other tickets."""
    seated = {seat.ticket_id for seat in parent.match.seats}
    for backfill in work.load_matches(parent.books.backfills):
        if backfill and seated.isdisjoint(backfill.match.ticket_ids):
            _forget(parent, backfill.match, set())
            if not backfill.match.final:
                close(work, backfill, "finished", "players_left")


def _needed(match: Match) -> set[str]:
    """Those who are rated or flagged, a player of each team, and a guest, who keeps the match unrated."""
    seats = [seat for team in as_played(match) for seat in team]
    seats += [team.players[0] for team in match.teams]
    seats += [seat for seat in match.seats if seat.guest][:1]
    flagged = {entry.player_id for entry in match.timeline if entry.type == "flagged" and entry.player_id}
    return {seat.id for seat in seats} | flagged


def _forget(parent: MatchRecord, backfill: Match, players: set[str]) -> None:
    match, books = parent.match, parent.books
    for team in match.teams:
        team.players = [seat for seat in team.players if seat.id not in players]
    match.player_ids = [player_id for player_id in match.player_ids if player_id not in players]
    match.ticket_ids = [ticket_id for ticket_id in match.ticket_ids if ticket_id not in backfill.ticket_ids]
    match.timeline = [
        entry
        for entry in match.timeline
        if entry.player_id not in players and entry.detail.get("backfill") != backfill.id
    ]
    books.backfills.remove(backfill.id)
    for player_id in players:
        del books.departures[player_id]
    for ticket_id in backfill.ticket_ids:
        books.tickets.pop(ticket_id, None)
