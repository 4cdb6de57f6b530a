"""Puts a placeholder in a player's place, and leaves everyone else's part as it was."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from matchmaker.lifecycle.record import Bookkeeping
from matchmaker.models.assignments import without_entry
from matchmaker.models.matches import Match, TimelineEntry
from matchmaker.models.realm import AuditEntry


@dataclass(frozen=True, slots=True)
class Alias:
    player_id: str
    placeholder: str

    def name(self, player_id: str) -> str:
        return self.placeholder if player_id == self.player_id else player_id

    def json(self, value: Any) -> Any:
        """Only whole keys and values: a part that looks like the id may be an address that a match needs."""
        if isinstance(value, dict):
            return {self.name(key): self.json(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.json(item) for item in value]
        return self.name(value) if isinstance(value, str) else value

    def prose(self, text: str) -> str:
        return as_word(self.player_id).sub(self.placeholder, text)

    def signed(self, by: str, reason: str) -> tuple[str, str]:
        return self.name(by), self.prose(reason)

    def in_reasons(self, match: Match, now: float) -> bool:
        """Rewrite what operators wrote of a match that the player was not in. False if it lacks the id."""
        before = match.model_dump()
        self._in_reasons(match)
        if changed := match.model_dump() != before:
            self._note(match, now)
        return changed

    def in_lists(self, match: Match, avoid_lists: Collection[str], now: float) -> bool:
        """Rewrite the attributes by which others name a player who was not in the match. False if none does.

        A lone text may equal the id by chance, so it counts only under an `avoid` rule.
        """
        changed = False
        for attributes in (match.attributes, *[seat.attributes for seat in match.seats]):
            for name, value in attributes.items():
                if (name in avoid_lists or not isinstance(value, str)) and self.json(value) != value:
                    attributes[name], changed = self.json(value), True
        if changed:
            self._note(match, now)
        return changed

    def in_backfill(self, match: Match, now: float) -> bool:
        """Rewrite what a backfill took over from the player's match. False if that lacks the id."""
        before = match.attributes, match.assignment
        self._in_settings(match)
        if changed := (match.attributes, match.assignment) != before:
            self._note(match, now)
        return changed

    def in_match(self, match: Match, books: Bookkeeping, now: float) -> None:
        (seat,) = [seat for seat in match.seats if seat.id == self.player_id]
        # A party's ticket stays, for its other members.
        if seat.ticket_id and sum(other.ticket_id == seat.ticket_id for other in match.seats) == 1:
            ticket = Alias(seat.ticket_id, self.placeholder)
            seat.ticket_id, match.ticket_ids = self.placeholder, ticket.json(match.ticket_ids)
            books.tickets = {ticket.name(name): stored for name, stored in books.tickets.items()}
        seat.id, seat.attributes, seat.loadout = self.placeholder, {}, None
        for other in match.seats:
            other.attributes = self.json(other.attributes)
        match.player_ids, match.accepted = self.json(match.player_ids), self.json(match.accepted)
        self._in_settings(match)
        self._in_reasons(match)
        if result := match.result:
            result.stats.pop(self.player_id, None)
            result.scores, result.stats = self.json(result.scores), self.json(result.stats)
            for made in result.changes:
                made.player_id = self.name(made.player_id)
        for entry in match.timeline:
            self._in_timeline(entry)
        self._note(match, now)
        books.nonces.pop(self.player_id, None)
        books.departures = self.json(books.departures)

    def _note(self, match: Match, now: float) -> None:
        match.timeline.append(TimelineEntry(at=now, type="player_erased", player_id=self.placeholder))

    def _in_settings(self, match: Match) -> None:
        match.attributes = self.json(match.attributes)
        match.assignment = self.json(without_entry(match.assignment, self.player_id))

    def _in_reasons(self, match: Match) -> None:
        match.reason = match.reason and self.prose(match.reason)
        for entry in match.timeline:
            if entry.type in ("invalidated", "corrected"):
                entry.detail |= {name: self.prose(entry.detail[name]) for name in ("by", "reason")}

    def _in_timeline(self, entry: TimelineEntry) -> None:
        if entry.player_id == self.player_id:
            entry.player_id = self.placeholder
            entry.detail |= {"evidence": {}} if entry.type == "flagged" else {}
        if entry.type != "player_left":
            entry.detail = {name: self.json(value) for name, value in entry.detail.items()}

    def in_audit(self, entry: AuditEntry) -> None:
        if is_about(entry, self.player_id):
            entry.subject = self.placeholder
        entry.by, entry.reason = self.signed(entry.by, entry.reason)
        entry.details = {name: self.json(value) for name, value in entry.details.items()}
        for made in entry.changes:
            made["player_id"] = self.name(made["player_id"])


def as_word(player_id: str) -> re.Pattern[str]:
    """Finds `ann` in a sentence, but not in `joanna`, `ann-marie` or `mary.ann`, who are other players."""
    return re.compile(rf"(?<!\w)(?<!\w[-.]){re.escape(player_id)}(?![-.]?\w)")


def is_about(entry: AuditEntry, player_id: str) -> bool:
    """A match, a board or another's ticket may have the same name as a player."""
    if entry.action == "cancel":
        return cancelled_players(entry) == [player_id]
    return entry.subject == player_id and player_id not in (entry.match_id, entry.board)


def cancelled_players(entry: AuditEntry) -> list[JsonValue]:
    players = entry.details.get("players") if entry.action == "cancel" else None
    return players if isinstance(players, list) else []
